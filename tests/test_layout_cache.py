"""The DWARF is read once, and neither the cache nor an earlier target changes an answer."""

import json
import random
import re
import shutil
import sys

import pytest

import lab
from helpers.marks import long_except


def frames(*target: object, **options) -> list[dict]:
    return lab.result("explain", *target, **options)["crash"]["frames"]


@pytest.mark.parametrize("version", long_except([17, 25], lab.PRODUCT_VERSIONS))
def test_lines_and_inlined_calls_all_over_libjvm_are_llvms(version, tmp_path):
    """17 has DWARF 5, and 25 has DWARF 4. The addresses stand in for the frames of a real report."""
    crash = lab.record_nest(lab.product(version))
    table = lab.run([lab.tool("nm"), "--print-size", crash.jdk.libjvm]).stdout
    functions = re.findall(r"(?m)^(\w+) (\w+) [tT] _ZN(?!K?St|K?9__gnu|K?10__cxx|K?12_GLOBAL)", table)
    dice = random.Random(version)
    offsets = [int(start, 16) + dice.randrange(int(size, 16)) for start, size in dice.sample(functions, 900)]
    symbolizer = [lab.tool("llvm-symbolizer-19"), "--output-style=JSON", "--basenames", "--obj", crash.jdk.debug_file]
    expected = [
        [(each["FileName"], each["Line"] or None) for each in answer["Symbol"]]
        for answer in json.loads(lab.run([*symbolizer, *map(hex, offsets)]).stdout)
    ]
    assert sum(len(places) > 1 for places in expected) > 200

    # Debian's JDK 11 lists no frame there.
    head, stack, rest = re.split(r"(?m)(^Stack: .*\n)(?:.+\n)*", crash.hs_err.read_text(errors="replace"), maxsplit=1)
    # A caller is listed by the address after its call.
    listed = "".join(f"V  [libjvm.so+{offset + 1:#x}]\n" for offset in [offsets[0], *offsets])
    report = tmp_path / "hs_err.log"
    report.write_text(f"{head}{stack}Native frames: (V=VM code)\n{listed}{rest}")
    found = [[]]
    for frame in frames(report, "--libjvm", crash.jdk.libjvm, *crash.jdk.options):
        found[-1].append((frame["file"], frame["line"]))
        found += [] if frame["inlined"] else [[]]
    differing = {
        hex(offset): (ours, theirs)
        for offset, ours, theirs in zip(offsets, found[1:-1], expected, strict=True)
        if theirs[0][1] and ours != theirs
    }
    assert not differing


def test_the_first_pass_leaves_all_that_a_later_crash_needs(nest11, tmp_path, cold):
    debug_file = shutil.copy(nest11.jdk.debug_file, tmp_path / "libjvm.debuginfo")
    lab.c2scope("threads", nest11.core, "--debug-file", debug_file, env=cold)
    debug_file.unlink()
    assert sum(bool(frame["line"]) for frame in frames(nest11.core, env=cold)) >= 3
    assert lab.c2scope("explain", nest11.core, env=cold).stdout == lab.c2scope("explain", nest11).stdout


def damage_the_lines_in(cache):
    [entry] = (cache / "c2scope").iterdir()
    size = entry.stat().st_size
    with open(entry, "r+b") as file:
        file.seek(size // 4)
        file.write(bytes(size // 2))


def test_a_trackers_report_tells_of_lines_that_are_lost(nest11, tmp_path, cold):
    lab.c2scope("threads", nest11, env=cold)
    damage_the_lines_in(tmp_path / "cache")
    target = ["--args", *lab.NEST.command(nest11.jdk)]
    stops = lab.gdb(target, "c2-break-new 30", "run", "kill", env=cold, cwd=tmp_path)
    assert "source lines and inlined calls are left out" in stops[1] and " in Parse::" in stops[1]


def test_damage_deep_in_the_cache_is_repaired_or_told(nest11, tmp_path, cold):
    expected = lab.c2scope("explain", nest11, env=cold).stdout
    damage_the_lines_in(tmp_path / "cache")
    assert "source lines and inlined calls are left out" in lab.c2scope("explain", nest11.core, env=cold).stdout
    assert lab.c2scope("explain", nest11, env=cold).stdout == expected
    assert lab.c2scope("explain", nest11.core, env=cold).stdout == expected


def test_a_stripped_library_and_a_whole_one_of_one_build_in_any_order(nest11, tmp_path, cold):
    stripped = tmp_path / "libjvm.so"
    assert lab.run([lab.tool("strip"), "-o", stripped, nest11.jdk.libjvm]).returncode == 0
    for _ in range(2):
        assert "has been stripped" in lab.refusal("threads", nest11.core, "--libjvm", stripped, env=cold)
        assert "Nest::kernel" in lab.c2scope("threads", nest11.core, env=cold).stdout


def test_a_script_gets_what_a_new_process_would(nest11, cold):
    script = f"""if True:
        import c2scope
        for options in ({{}}, {{"debug_dir": {str(nest11.jdk.debug_dir)!r}}}, {{}}):
            print(any("no DWARF" in each for each in c2scope.open({str(nest11.core)!r}, **options).caveats))
    """
    done = lab.run([sys.executable, "-c", script], cold)
    alone = "no DWARF" in lab.c2scope("threads", nest11.core, env=cold).stdout
    assert done.stdout.split() == ["True", "False", str(alone)], done.stderr


def test_what_a_killed_run_has_left_is_replaced(nest11, tmp_path, cold):
    lab.c2scope("threads", nest11, env=cold)
    [entry] = (tmp_path / "cache/c2scope").iterdir()
    entry.rename(f"{entry}.part")
    lab.c2scope("threads", nest11, env=cold)
    assert list(entry.parent.iterdir()) == [entry]
