"""JVMs without DWARF: the same answers, from layouts that libjvm's own code confirms."""

import re
import subprocess
import sys
from collections import Counter

import pytest

import lab
import without_dwarf as sweep
from conformance.programs import programs
from helpers.debugging import EXITS, PENDING, debug, plain_trace
from helpers.marks import long, long_except
from lab import arm64, conda

# C2 compiles its stubs first, and they have no loop.
IN_MATCHING = "incI_rRegNode::Expand"
AFTER_MATCHING = "jmpLoopEndNode::short_branch_version"


@pytest.fixture(scope="module")
def without_dwarf(tmp_path_factory):
    """Run a command on a core with no way to its DWARF, and no cache that has seen it."""
    cache = {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}
    return lambda command, core, *rest, **options: lab.c2scope(command, core, *rest, env=cache, **options).stdout


def answer(text):
    return [line for line in text.splitlines() if not line.startswith("# no DWARF")]


@pytest.mark.parametrize("command", ["graph", "dump-loop --nodes", "inline", "verify"])
def test_the_answer_is_the_one_that_dwarf_gives(nest, without_dwarf, command):
    name, *options = command.split()
    without = without_dwarf(name, nest.core, *options)
    assert "# no DWARF (build id " in without
    assert answer(without) == answer(lab.c2scope(name, nest, *options).stdout)


@pytest.mark.parametrize("version", long_except([25], [11, 17, 21, 25, 27]))
@pytest.mark.parametrize("at", [IN_MATCHING, AFTER_MATCHING])
def test_the_graph_is_read_during_and_after_matching(version, at, without_dwarf):
    recording = lab.record(lab.product(version), lab.NEST, at)
    for command in ["graph", *["blocks"] * (at == AFTER_MATCHING)]:
        ours, whole = answer(without_dwarf(command, recording.core)), answer(lab.c2scope(command, recording).stdout)
        assert len(ours) == len(whole) > 100
        verdicts = Counter(map(sweep.verdict, ours, whole))
        assert not verdicts["false"] and verdicts["equal"] > 0.97 * len(whole)
    assert answer(without_dwarf("verify", recording.core)) == answer(lab.c2scope("verify", recording).stdout)


def test_an_answer_does_not_depend_on_what_was_opened_before(nest25, cold):
    matching = lab.record(lab.product(25), lab.NEST, IN_MATCHING).core
    script = (
        "import c2scope, sys\nfor core in sys.argv[1:]: nodes = list(map(str, c2scope.open(core).compilation().nodes))"
    )
    alone, after = (
        lab.run([sys.executable, "-c", f"{script}\nprint(*nodes, sep='\\n')", *cores], env=cold)
        for cores in ([matching], [nest25.core, matching])
    )
    assert alone.stdout == after.stdout and len(lab.node_lines(alone.stdout)) > 300, alone.stderr


@pytest.mark.parametrize("jdk", [conda.jdk("21.0.0"), *long(conda.jdk("8.0.412"), conda.jdk("11.0.8"))], ids=str)
def test_the_replay_line_has_the_flags_of_the_command_line(jdk, without_dwarf):
    flags = ["-XX:LoopUnrollLimit=77", "-XX:-SplitIfBlocks", "-XX:MaxInlineLevel=7", "-XX:+UseSerialGC"]
    recording = lab.record(jdk, lab.NEST.with_flags(*flags), crash=True)
    (line,) = [line for line in without_dwarf("explain", recording.core).splitlines() if "+ReplayCompiles" in line]
    assert set(flags) <= set(line.split())


CONSTANTS = lab.Workload(
    "Constants",
    """public class Constants {
    static double kernel(int[] a, float f) {
        long sum = 0;
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < i; j++) sum = (sum ^ 0x1234567890L) + (a[j] ^ 7919);
            f *= 2.75f;
        }
        return (sum + f) * 6.125;
    }
    public static void main(String[] args) {
        for (int i = 0; i < 20000; i++) kernel(new int[30], i);
    }
}
""",
    (lab.NO_OSR, *lab.compile_only("Constants::kernel")),
)
RELEASES = ["8.0.192", "8.0.412", "11.0.1", "11.0.8", "11.0.30", "17.0.3", "17.0.18", "20.0.2", "21.0.0", "21.0.10"]
RELEASES += ["22.0.1", "23.0.2", "24.0.2", "25.0.1"]


@pytest.mark.parametrize("release", long_except(["21.0.0"], RELEASES))
def test_another_vendors_build_gives_its_stored_loops_and_its_constants(release, without_dwarf):
    """No table was made from any of these."""
    core = lab.record(conda.jdk(release), CONSTANTS).core
    stored, recomputed = without_dwarf("dump-loop", core), without_dwarf("dump-loop", core, "--recompute")
    assert "recomputed" not in stored and "lacks" not in stored and " limit_check" in stored
    assert sorted(lab.loop_shape(stored)) == sorted(lab.loop_shape(recomputed)) and len(lab.loop_shape(stored)) > 2
    graph = without_dwarf("graph", core)
    for constant in (f"#long:{0x1234567890}", "#int:7919", "#ftcon:2.750000", "#dblcon:6.125000", "[lt]", "@ bci:"):
        assert constant in graph
    assert sweep.GAP not in graph and "can't be read" not in graph
    verified = without_dwarf("verify", core)
    assert "# no errors; " in verified and "not checked" not in verified


OBJECTS = lab.Workload(
    "Objects",
    """public class Objects {
    static class Three { int a, b, c; }
    static Object any = 1;
    static void call() {}
    static int kernel(int x) {
        Three three = new Three();
        three.a = x;
        for (int i = 0; i < x; i++) call();
        return any instanceof Number ? three.a : three.b;
    }
    public static void main(String[] args) {
        for (int i = 0; i < 40000; i++) { any = i % 3 == 0 ? "" : i % 3 == 1 ? (Object) i : args; kernel(i & 7); }
    }
}
""",
    (lab.NO_OSR, *lab.compile_only("Objects::kernel"), "-XX:CompileCommand=dontinline,Objects::call"),
)


@pytest.mark.parametrize("release", long_except(["17.0.18"], ["17.0.3", "17.0.18", "21.0.10", "23.0.2", "24.0.2"]))
def test_a_replaced_object_and_a_type_check_have_their_whole_text(release, without_dwarf):
    graph = without_dwarf("graph", lab.record(conda.jdk(release), OBJECTS, "PhaseIdealLoop::build_loop_late", 1).core)
    for text in ("# fields@[0..2]", "[narrowklass]", " SubTypeCheck "):
        assert text in graph
    assert sweep.GAP not in graph


@pytest.mark.parametrize("jdk", [conda.jdk("8.0.412"), *long("Debian's")], ids=str)
def test_a_crash_of_jdk_8_is_explained_as_its_report_has_it(jdk, without_dwarf):
    recording = lab.record_nest(jdk if isinstance(jdk, lab.Jdk) else lab.product(8))
    report, text = recording.hs_err.read_text(), without_dwarf("explain", *recording.target)
    assert re.search(r"1\.8\.0_\d+", report)[0] in text
    assert "SIGSEGV" in text and "Nest::kernel" in text and "build_and_optimize" in text
    assert f"thread {recording.stop['thread']}" in without_dwarf("dump-loop", *recording.target)
    assert "Nest::weigh" in without_dwarf("inline", *recording.target)


@pytest.mark.long
def test_an_aarch64_core_gives_what_dwarf_gives(without_dwarf):
    recording = arm64.crash()
    for command in ("graph", "dump-loop"):
        ours = without_dwarf(command, recording.core, "--libjvm", recording.jdk.libjvm)
        assert "# no DWARF" in ours
        assert lab.without_context(ours) == lab.without_context(lab.c2scope(command, recording).stdout)


@pytest.mark.long
@pytest.mark.parametrize("version", [11, 17, 21, 25, 27])
def test_nearly_all_lines_of_the_conformance_programs_are_whole(version, cold):
    jdk, counts, differences = lab.product(version), Counter(), []
    for program in programs(jdk):
        for core in sweep.cores(jdk, program):
            more, lines = sweep.compare(jdk, core, cold)
            counts, differences = counts + more, differences + lines
    print(jdk, dict(counts), *sorted(differences)[:: len(differences) // 12 + 1], sep="\n")
    assert {verdict for kind, verdict in counts if kind == "loops"} == {"equal"}
    assert {verdict for kind, verdict in counts if kind == "nodes"} <= {"equal", "lacks"}
    assert counts["nodes", "lacks"] < 0.03 * counts["nodes", "equal"]


@pytest.mark.parametrize("what", ["ctrl", "type"])
def test_a_watch_reports_what_it_does_with_dwarf(what, cold, tmp_path):
    jdk = lab.product(25)
    idx, _ = max(plain_trace(jdk, "tables")["ctrl"].items(), key=lambda entry: len(entry[1]))
    start = {
        "ctrl": ["c2-break-phase loop-opts --round 2", "run", "delete", f"c2-watch {idx} ctrl"],
        "type": [PENDING, 'tbreak Parse::return_current if $c2_method_is("Exits::pick")', "run", "c2-watch 11 type"],
    }[what]
    commands = [*start, "continue", "continue", "kill"]
    whole = "".join(debug(lab.gdb, jdk, EXITS, *commands))
    without = "".join(lab.gdb(["--args", *EXITS.command(jdk)], *commands, env=cold, cwd=tmp_path))
    changes = re.compile(r"^(?:old|new): .*", re.M)
    assert changes.findall(without) == changes.findall(whole) != []


def test_explain_verify_and_save_work(nest, without_dwarf, tmp_path):
    explained = without_dwarf("explain", nest.core)
    assert "SIGSEGV" in explained and "Nest::kernel" in explained and "build_and_optimize" in explained
    assert "# no errors; " in without_dwarf("verify", nest.core)
    without_dwarf("save", nest.core, "--keep-constants", "-o", tmp_path / "nest.c2s")
    assert without_dwarf("graph", tmp_path / "nest.c2s") == without_dwarf("graph", nest.core)


def test_dwarf_is_used_as_soon_as_it_is_there(nest17, cold):
    assert "no DWARF" in lab.c2scope("threads", nest17.core, env=cold).stdout
    assert "no DWARF" not in lab.c2scope("threads", nest17, env=cold).stdout


@pytest.fixture(scope="module")
def damaged_core_jdk() -> lab.Jdk:
    """The VM's own tables say nothing of its C2."""
    return lab.product(25)


def test_one_broken_edge_is_found_and_spoils_no_inference(damaged_core, without_dwarf):
    victim = damaged_core.first("XorI")
    damaged_core.set_input(victim, 1, damaged_core.first("Parm").address)
    assert re.search(rf"^\*\*\* .*\b{victim}", without_dwarf("verify", damaged_core.core.path, status=1), re.MULTILINE)


def test_nodes_that_all_have_one_index_are_still_read(damaged_core, without_dwarf):
    for node in damaged_core.nodes.values():
        damaged_core.set(node.address, "Node::_idx", 0, 4)
    assert len(lab.node_indices(without_dwarf("graph", damaged_core.core.path))) >= len(damaged_core.nodes)


def with_version(damaged_core, version: int) -> None:
    symbols = subprocess.check_output([lab.tool("nm"), "-C", damaged_core.recording.jdk.libjvm], text=True)
    offset = int(re.search(r"(\w+) \w Abstract_VM_Version::_vm_major_version$", symbols, re.M)[1], 16)
    damaged_core.write(damaged_core.recording.libjvm_address + offset, version, 4)


def test_a_version_that_memory_lacks_is_taken_from_the_library(damaged_core, without_dwarf):
    intact = without_dwarf("graph", damaged_core.core.path)
    with_version(damaged_core, 0)
    assert without_dwarf("graph", damaged_core.core.path) == intact


def test_a_jdk_newer_than_any_known_gets_one_line(damaged_core, without_dwarf):
    assert "newer than" not in without_dwarf("threads", damaged_core.core.path)
    with_version(damaged_core, 35)
    assert len(re.findall(r"^# JDK 35 is newer than", without_dwarf("threads", damaged_core.core.path), re.M)) == 1


def test_a_thread_whose_compiler_is_unreadable_does_not_pass_for_another_compilers(damaged_core):
    compiler_thread = int(re.search(r"Current thread \((\w+)\)", damaged_core.recording.hs_err.read_text())[1], 16)
    (offset,) = lab.offsets(damaged_core.recording.jdk, ("CompilerThread::_compiler",)).values()
    damaged_core.write(compiler_thread + offset, 0x1000)
    assert "unreadable memory at 0x1000" in lab.refusal(
        "dump-loop", damaged_core.core.path, *damaged_core.recording.jdk.options
    )


def test_a_running_jvm_without_dwarf_is_read(without_dwarf):
    with lab.frozen(lab.product(25), lab.NEST, skip=lab.NEST_SKIP) as jvm:
        with_dwarf = lab.c2scope("graph", "--pid", jvm.pid, *lab.product(25).options).stdout
        assert answer(without_dwarf("graph", "--pid", jvm.pid)) == answer(with_dwarf) != []


def test_a_debug_dir_without_the_dwarf_gets_a_warning_that_says_where_it_was_looked_for(nest17, tmp_path, cold):
    done = lab.c2scope("threads", nest17.core, "--debug-dir", tmp_path, env=cold)
    assert f"not at {tmp_path}/.build-id/" in done.stderr and "openjdk-NN-dbg" in done.stderr
    assert "Nest::kernel" in done.stdout
