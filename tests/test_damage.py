"""Cores that are cut short, compressed or corrupt; corrupt debug files and cache entries."""

import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lab
from lab import macos

COMPRESSORS = {"zstd": "-1", "lz4": "-1", "xz": "-0", "gzip": "-1"}
# How an answer marks a part that it could not read.
MARKED = re.compile(r"^ *(#|\*\*\*)|\?|unreadable|unknown")


def cut_points(size: int) -> list[int]:
    """Half of them evenly spread, and the others crowded at both ends, where the headers and libjvm are."""
    dice = random.Random(size)
    points = {size * step // 51 for step in range(1, 51)}
    while len(points) < 100:
        distance = int(size ** dice.uniform(0.2, 0.9))
        points.add(distance if dice.random() < 0.2 else size - distance)
    return sorted(points, reverse=True)


def lines_of(text: str) -> set[str]:
    """Without the gaps between a table's columns, which depend on all its rows."""
    return {re.sub(r"(?<=\S) +", " ", line) for line in text.splitlines()}


def cut_at_100_points(core: Path, options: list, command: str, folder: Path) -> list[int]:
    whole = lines_of(lab.c2scope(command, core, *options).stdout)
    copy = folder / "core"
    subprocess.run(["cp", "--sparse=always", core, copy], check=True)
    statuses = []
    for size in cut_points(core.stat().st_size):
        os.truncate(copy, size)
        done = lab.c2scope(command, copy, *options, status=None)
        statuses.append(done.returncode)
        assert done.returncode in (0, 2)
        lines = lines_of(done.stdout)
        assert "truncated" in done.stdout + done.stderr or lines == whole, (size, done.stderr)
        faulted = re.findall(r"^\*\*\* loop (N\d+/N\d+):", done.stdout, re.MULTILINE)
        changed = [line for line in lines - whole if not any(f"Loop: {loop} " in line for loop in faulted)]
        assert [line for line in changed if not MARKED.search(line)] == [], size
    return statuses


def test_a_core_cut_at_100_points(nest17, tmp_path):
    assert set(cut_at_100_points(nest17.core, nest17.jdk.options, "dump-loop", tmp_path)) == {0, 2}


@pytest.mark.long
@pytest.mark.parametrize("command", ["threads", "dump-loop", "graph", "verify"])
@pytest.mark.parametrize("kind", ["kernel", "gcore", "macos"])
def test_each_kind_of_core_cut_at_100_points(nest17, kind, command, tmp_path):
    """The constructed Mach-O core has libjvm first, so that it loses stacks and graphs instead."""
    core = macos.constructed("x86_64").crashed if kind == "macos" else nest17.gcore if kind == "gcore" else nest17.core
    assert 2 in cut_at_100_points(core, nest17.jdk.options, command, tmp_path)


def test_a_truncated_core_says_how_much_is_missing(nest17, tmp_path):
    core = nest17.copy_core(tmp_path / "core").path
    os.truncate(core, core.stat().st_size - 100_000_000)
    answers = [lab.c2scope("threads", core, *nest17.jdk.options, status=2).stderr]
    answers += lab.gdb([nest17.jdk.java, core], "c2-threads", jdk=nest17.jdk)
    assert all(re.search(r"truncated: the last (100\.0|99\.9)\d MB of", answer) for answer in answers), answers


def test_a_gcore_that_has_lost_its_notes_still_gives_the_graph(nest17, tmp_path):
    core = tmp_path / "core"
    subprocess.run(["cp", "--sparse=always", nest17.gcore, core], check=True)
    os.truncate(core, max(segment.offset + segment.size for segment in lab.CoreFile(core).segments))
    text = lab.c2scope("graph", core, *nest17.jdk.options).stdout
    assert "all registers" in text
    assert {node["idx"] for node in nest17.walk["nodes"]} <= set(map(int, re.findall(r"(?m)^ *(\d+) .*===", text)))


@pytest.fixture(scope="module")
def nest25() -> lab.Recording:
    """Its core is the smallest."""
    return lab.record(lab.product(25), lab.NEST, skip=5, crash=True)


def compressed(recording: lab.Recording, program: str) -> Path:
    def make(folder: Path) -> None:
        with open(recording.core, "rb") as core, open(folder / "packed", "wb") as packed:
            subprocess.run([lab.tool(program), COMPRESSORS[program], "-c"], stdin=core, stdout=packed, check=True)

    return lab.cached(f"compressed/{program}", recording.folder, make) / "packed"


@pytest.mark.parametrize("program", COMPRESSORS)
def test_a_compressed_core_leaves_no_copy(nest25, program, tmp_path):
    done = lab.c2scope("dump-loop", compressed(nest25, program), *nest25.jdk.options, env={"TMPDIR": str(tmp_path)})
    assert lab.loop_shape(done.stdout) == lab.loop_shape(nest25.walk["loops"])
    assert "truncated" not in done.stdout and not list(tmp_path.iterdir())


def test_the_copy_has_no_name_while_it_is_made(nest25, tmp_path):
    command = [lab.tool("c2scope"), "dump-loop", "-", *nest25.jdk.options]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    packed = compressed(nest25, "zstd").read_bytes()
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes) as reader:
        reader.stdin.write(packed[: len(packed) // 2])
        [copy] = [link for link in Path(f"/proc/{reader.pid}/fd").iterdir() if tmp_path in link.readlink().parents]
        assert copy.stat().st_nlink == 0 and not list(tmp_path.iterdir())
        text = reader.communicate(packed[len(packed) // 2 :])[0].decode()
    assert lab.loop_shape(text) == lab.loop_shape(nest25.walk["loops"])


@pytest.mark.parametrize("program", COMPRESSORS)
def test_a_compressed_core_that_is_cut_or_altered(nest25, program, tmp_path):
    packed = bytearray(compressed(nest25, program).read_bytes())
    (tmp_path / "cut").write_bytes(packed[: len(packed) // 10])
    assert "truncated" in lab.c2scope("threads", tmp_path / "cut", *nest25.jdk.options, status=2).stderr
    packed[len(packed) // 10] ^= 0x55
    (tmp_path / "altered").write_bytes(packed)
    assert "damaged" in lab.c2scope("threads", tmp_path / "altered", *nest25.jdk.options, status=2).stderr


def test_an_archive_is_called_one(tmp_path):
    (tmp_path / "inside").mkdir()
    for form, name in (("gztar", "tar archive"), ("zip", "zip archive"), ("bztar", "bzip2")):
        archive = shutil.make_archive(str(tmp_path / "core"), form, tmp_path, "inside")
        assert name in lab.c2scope("threads", archive, status=2).stderr


@pytest.mark.parametrize("count", [150, pytest.param(10_000, marks=pytest.mark.long)])
def test_corrupt_memory(count):
    done = lab.run([sys.executable, "-m", "corruption", count], cwd=Path(__file__).parent, timeout=7200)
    assert done.returncode == 0, done.stdout + done.stderr


def test_corrupt_headers_and_notes(nest17, tmp_path):
    core = nest17.copy_core(tmp_path / "core")
    dice = random.Random(0)
    with open(core.path, "r+b", buffering=0) as file:
        intact = file.read(64 + 56 * len(core.segments) + 2048)
        for _ in range(30):
            damaged = bytearray(intact)
            for _ in range(20):
                damaged[dice.randrange(16, len(intact))] = dice.choice([0, 0x7F, 0xFF])
            os.pwrite(file.fileno(), damaged, 0)
            assert lab.c2scope("dump-loop", core.path, *nest17.jdk.options, status=None).returncode in (0, 2)


def test_corrupt_debug_files(tmp_path):
    """A dSYM, because it is small and has no checksum that would catch the damage first."""
    mac = macos.constructed("x86_64")
    intact = Path(f"{mac.library}.dSYM/Contents/Resources/DWARF/libjvm.dylib").read_bytes()
    dice, statuses = random.Random(0), set()
    for number in range(8):
        damaged = bytearray(intact if number else intact[: len(intact) // 2])
        for _ in range(2**number):
            damaged[dice.randrange(len(damaged))] = dice.randrange(256)
        (tmp_path / "dwarf").write_bytes(damaged)
        cold = {"XDG_CACHE_HOME": str(tmp_path / str(number))}
        done = lab.c2scope("dump-loop", mac.crashed, "--debug-file", tmp_path / "dwarf", status=None, env=cold)
        statuses.add(done.returncode)
    assert 2 in statuses and statuses <= {0, 2}


def test_runs_at_once_and_corrupt_entries_leave_a_good_cache(tmp_path):
    mac = macos.constructed("x86_64")
    command, env = [lab.tool("c2scope"), "dump-loop", mac.crashed], os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    runs = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    answers = [run.communicate()[0] for run in runs]
    entries = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert entries
    for position in (0, -1, None):
        for entry in entries:
            damaged = bytearray(entry.read_bytes())
            damaged[len(damaged) // 2 if position is None else position] ^= 1
            entry.write_bytes(damaged)
        answers.append(lab.run(command, env=env).stdout)
    assert all(lab.loop_shape(answer) == lab.loop_shape(mac.walk["loops"]) for answer in answers)
