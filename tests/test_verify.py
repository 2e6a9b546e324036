"""`verify` on real crashes, on healthy JVMs, and on targets that hold only a part of a graph."""

import json
import os
import re

import pytest

import healthy
import lab
from conformance import programs
from healthy.sites import BACK_END, STRICTEST
from helpers import CHECKOUT

ERROR_RECORD = ("_message", "_filename", "_detail_msg")


def tripped_over(name: str, crash: lab.Recording) -> tuple[str, int]:
    """The check that should fire, and the node by the VM's own report or by gdb's walk."""
    if name == "bad-dominance":
        return "def-dominates-use", int(re.search(r"isn't dominated by def (\d+)", crash.console)[1])
    nodes = {node["idx"]: node for node in crash.walk["nodes"]}
    if name == "is-loop":
        [head] = [loop["head"] for loop in crash.walk["loops"] if nodes[loop["head"]]["class"] == "RegionNode"]
        return "loop-head", head
    [end] = [node for node in nodes.values() if node["class"] == "OuterStripMinedLoopEndNode"]
    inner_exit = nodes[end["inputs"][0]]["inputs"][0]
    [load] = [idx for idx, node in nodes.items() if node["class"] == "LoadINode" and node["inputs"][0] == inner_exit]
    return "strip-mined-pinned", load


@pytest.mark.parametrize("build", ["slowdebug17", pytest.param("fastdebug17", marks=pytest.mark.long)])
@pytest.mark.parametrize("name", lab.KNOWN_CRASHES)
def test_it_names_the_node_that_the_vm_tripped_over_from_the_graph_alone(name, build, tmp_path):
    crash = lab.known_crash(name, lab.named(build))
    check, node = tripped_over(name, crash)
    text = lab.c2scope("verify", crash, status=1).stdout
    assert re.search(rf"^\*\*\* {check}: .*\b{node} [A-Z]", text, re.M), text
    told = lab.result("verify", crash, status=1)
    assert [finding["nodes"][0] for finding in told["findings"] if finding["severity"] == "error"] == [node]

    core = crash.copy_core(tmp_path / "core")
    for answer in lab.gdb(crash, *(f"print/x (long) &'VMError::{field}'" for field in ERROR_RECORD)):
        core.write(int(re.search(r"0x\w+", answer)[0], 16), 0)
    assert "assert(" not in lab.c2scope("explain", core.path, *crash.jdk.options, status=None).stdout
    assert lab.result("verify", core.path, *crash.jdk.options, status=1) == told
    core.path.unlink()


@pytest.mark.debug_vm
def test_bad_dominance_shows_what_the_vms_own_report_shows():
    crash = lab.known_crash("bad-dominance")
    [finding] = lab.result("verify", crash, status=1)["findings"]
    shown = {exhibit["label"]: exhibit["node"] for exhibit in finding["exhibits"]}
    for label in ("n", "early(n)", "LCA(n)"):
        assert shown[label] == int(re.search(rf"^{re.escape(label)}: +(\d+)", crash.console, re.M)[1])
    chain = [node for label, node in shown.items() if label.startswith("idom[")]
    assert chain[0] == shown["LCA(n)"] and chain[-1] == 0 and shown["early(n)"] not in chain


def test_a_snapshot_gives_the_cores_verdict(known_crash, tmp_path):
    lab.c2scope("save", known_crash, "-o", tmp_path / "saved.c2s")
    assert lab.result("verify", tmp_path / "saved.c2s", status=1) == lab.result("verify", known_crash, status=1)


@pytest.mark.debug_vm
def test_the_vms_console_gives_the_node_and_no_check_passes_or_fails_for_lack_of_text():
    crash = lab.known_crash("bad-dominance")
    verdict = lab.result("verify", crash.folder / "vm.out", status=1)
    assert [(each["check"], each["nodes"][0]) for each in verdict["findings"]] == [tripped_over("bad-dominance", crash)]
    assert verdict["passed"] == []


@pytest.mark.parametrize("kept", [slice(None), slice(0, None, 2), slice(1, None, 3), slice(-80, None), slice(80)])
def test_no_part_of_a_healthy_dump_is_broken(truth17, kept, tmp_path):
    dump = tmp_path / "dump.txt"
    dump.write_text("\n".join(truth17.truth("nodes").splitlines()[kept]) + "\n")
    assert lab.result("verify", dump, status=0)["findings"] == []


def test_memory_that_a_core_lacks_is_not_a_broken_graph(nest17, tmp_path):
    """The segment of the nodes is moved to the file's end, so that the cut falls among them."""
    core = nest17.copy_core(tmp_path / "core")
    addresses = sorted(node["address"] for node in nest17.walk["nodes"])
    cut = addresses[len(addresses) * 3 // 4] & -4096
    segment = next(each for each in core.segments if 0 <= cut - each.address < each.size)
    with open(core.path, "r+b") as file:
        held = os.pread(file.fileno(), cut - segment.address, segment.offset)
        header = file.read(1 << 20).index(segment.offset.to_bytes(8, "little") + segment.address.to_bytes(8, "little"))
        end = -(-file.seek(0, os.SEEK_END) // 4096) * 4096
        os.pwrite(file.fileno(), held, end)
        os.pwrite(file.fileno(), end.to_bytes(8, "little"), header)
    done = lab.c2scope("verify", core.path, *nest17.jdk.options, status=0)
    assert "truncated" in done.stdout and "***" not in done.stdout and "; 0 checks passed" in done.stdout
    core.path.unlink()


def test_the_help_lists_every_check_and_the_manual_no_other(nest17):
    made = lab.result("verify", nest17)["passed"]
    assert re.findall(r"^  ([a-z]+-[a-z-]+)  ", lab.c2scope("verify", "--help").stdout, re.M) == made
    manual = (CHECKOUT / "docs/checks.md").read_text()
    assert {"edge-mirror"} <= set(re.findall(r"^\| `([a-z-]+)` \|", manual, re.M)) <= set(made)


def test_a_transformation_under_way_gives_notes():
    recording = lab.record(lab.product(17), lab.NEST, "PhaseIdealLoop::clone_loop_handle_data_uses", skip=3)
    text = lab.c2scope("verify", recording).stdout
    assert re.search(r"^# note: .*\(in flux: PhaseIdealLoop::\w+ is running\)$", text, re.M) and "***" not in text


def test_findings_do_not_depend_on_the_order_of_the_nodes(tmp_path):
    recording = lab.record(lab.product(17), lab.NEST, "PhaseIdealLoop::clone_loop_handle_data_uses", skip=3)
    lines = lab.node_lines(lab.c2scope("graph", recording).stdout)
    answers = []
    for order in (lines, lines[::-1]):
        (tmp_path / "dump").write_text("\n".join(order) + "\n")
        answers.append(lab.c2scope("verify", tmp_path / "dump", "--all", status=1).stdout)
    assert len(lab.fault_lines(answers[0])) > 3 and answers[0] == answers[1]


SWEEPS = {
    "nest": lambda: lab.NEST,
    "loops": lambda: programs.own("Loops", release=17),
    "heap": lambda: programs.own("Heap"),
    "irreducible": lambda: programs.own("Irreducible", tests="Tangled"),
    "javac": lambda: programs.javac("-XX:CompileThreshold=300"),
}
LONG_SWEEPS = [
    *((jdk, program) for jdk in ("product17", "product21", "product25") for program in ("loops", "heap", "javac")),
    *(("product11", program) for program in ("irreducible", "heap", "javac")),
    *(("slowdebug17", program) for program in ("nest", "irreducible")),
]


@pytest.mark.parametrize(
    ("jdk", "program", "stops"),
    [("product21", "nest", 60), *(pytest.param(*sweep, 120, marks=pytest.mark.long) for sweep in LONG_SWEEPS)],
)
def test_no_healthy_stop_gives_an_error(jdk, program, stops, tmp_path):
    answers = healthy.sweep(lab.named(jdk), SWEEPS[program](), stops, tmp_path)
    assert healthy.errors(answers) == []
    assert len(answers) == stops
    assert len({json.dumps(answer["about"]["thread"]["compilation"]["phase"]) for answer in answers}) >= 5


def test_a_crash_injected_at_a_healthy_stop_gets_no_likely_cause(tmp_path):
    answers = healthy.sweep(lab.product(21), SWEEPS["heap"](), 20, tmp_path, BACK_END, crash_every=2)
    crashed = [answer["crashed"] for answer in answers if "crashed" in answer]
    assert [each["about"]["thread"]["crashed"] for each in crashed] == [True] * 10
    assert healthy.errors(answers) == healthy.likely_causes(answers) == []


@pytest.mark.debug_vm
@pytest.mark.parametrize("program", ["heap", "irreducible"])
def test_no_error_at_the_end_of_a_phase_that_only_verifies(program, tmp_path):
    answers = healthy.sweep(lab.debug(17), SWEEPS[program](), 20, tmp_path, ["Compile::restore_major_progress"], 9)
    assert healthy.errors(answers) == []
    assert "a phase that only verifies" in json.dumps([answer["result"]["findings"] for answer in answers])


@pytest.mark.parametrize(
    ("at", "callee"), [("ciMethodData::load_data", "ensure_method_data"), ("Type::Initialize", "CompileWrapper")]
)
def test_a_compile_that_has_no_root_yet_gives_no_graph(at, callee):
    """With -Xcomp nothing else loads a profile first, and the last compilation has left its Root on the stack."""
    workload = lab.java("Idle", "-Xcomp", "-XX:-Inline", *lab.compile_only("java.lang.String::*"))
    recording = lab.record(lab.product(11), workload, at, 5)
    assert re.search(rf"{callee}.*\n.*Compile::Compile", (recording.folder / "backtrace.txt").read_text())
    assert lab.node_lines(lab.c2scope("graph", recording, status=None).stdout) == []
    assert "set-up" in lab.c2scope("threads", recording).stdout


@pytest.mark.long
@pytest.mark.parametrize("jdk", ["product11", "product17", "product21", "product25", "slowdebug17"])
def test_no_random_instant_gives_an_error(jdk, tmp_path):
    answers = healthy.at_random_instants(lab.named(jdk), SWEEPS["javac"](), 100, tmp_path)
    assert healthy.errors(answers) == [] and len(answers) == 100


@pytest.mark.long
@pytest.mark.parametrize("jdk", ["product11", "product25"])
def test_no_stop_between_loop_transformations_gives_an_error(jdk, tmp_path):
    answers = healthy.sweep(lab.named(jdk), SWEEPS["javac"](), 300, tmp_path, only=STRICTEST, eagerness=3)
    assert healthy.errors(answers) == [] and len(answers) == 300
