"""`idom` and recomputed loops, held against what C2 stored and against the VM's report of a bad graph."""

import re

import pytest

import lab
from conformance.programs import own
from conformance.sites import ROUND_START
from helpers import crashes
from helpers.damaged_core import UNMAPPED
from helpers.marks import each_product_version


def assert_recomputed_equals_stored(recording: lab.Recording) -> dict:
    stored = lab.result("dump-loop", recording, "--nodes")
    recomputed = lab.result("dump-loop", recording, "--nodes", "--recompute")
    assert (stored["provenance"], recomputed["provenance"]) == ("stored", "recomputed")

    def shape(tree: dict) -> list[tuple]:
        return sorted((loop["head"], loop["tail"], loop["nest"], loop["irreducible"]) for loop in tree["loops"])

    def homes(tree: dict) -> dict[int, int]:
        return {row["control"]["idx"]: row["loop"] for row in tree["nodes"]}

    assert shape(recomputed) == shape(stored)
    assert homes(recomputed) == homes(stored)
    text = lab.c2scope("dump-loop", recording, "--nodes", "--recompute").stdout
    idoms = {int(idx): int(idom) for idom, idx in re.findall(r"^ *C ID:(\d+) +(\d+)\s", text, re.MULTILINE)}
    controls = [row["control"] for row in stored["nodes"] if row["control"]["class"] != "Root"]
    assert idoms == {node["idx"]: node["stored"]["idom"] for node in controls}
    return stored


@each_product_version
def test_at_the_start_of_a_round_recomputed_equals_stored(version):
    tree = assert_recomputed_equals_stored(lab.record(lab.product(version), lab.NEST, ROUND_START, skip=4))
    assert len(tree["loops"]) > 4


@pytest.mark.long
def test_recomputed_equals_stored_with_irreducible_loops(product):
    workload = own("Irreducible", tests="Tangled")
    tree = assert_recomputed_equals_stored(lab.record(product, workload, ROUND_START))
    assert any(loop["irreducible"] for loop in tree["loops"])


@pytest.fixture(scope="module")
def bad_graph() -> tuple[lab.Recording, list[str], int]:
    """The crash, the lines of the VM's first report in it, and the index of the node that it is about."""
    crash = lab.known_crash("bad-dominance")
    report = re.search(r"(?ms)^Bad graph detected.*?^\*\*\* Use .*?$", crash.console)[0]
    return crash, report.splitlines(), crashes.bad_node(crash)


@pytest.mark.debug_vm
def test_idom_says_what_the_bad_graph_report_says(bad_graph):
    crash, report, idx = bad_graph
    text = lab.c2scope("idom", crash, idx).stdout
    ours = [line for line in lab.without_context(text) if not line.startswith("ctrl(n)")]
    placement = [line for line in report if line.startswith(("n:  ", "early(n): ", "LCA(n): ")) and " === " in line]
    chains = report[next(at for at, line in enumerate(report) if line.startswith("idoms of early")) :]
    assert ours == [*placement, "", *chains]


@pytest.mark.debug_vm
def test_node_prints_every_line_of_the_report_and_its_stored_controls(bad_graph):
    crash, report, _ = bad_graph
    labelled = [re.fullmatch(r"(\S+): ( (\d+)  \w+  === .*)", line) for line in report]
    lines = {match[1]: (match[2], int(match[3])) for match in labelled if match}
    assert len(lines) > 8
    indices = sorted({idx for _, idx in lines.values()})
    ours = lab.c2scope("node", crash, *indices).stdout.splitlines()
    assert all(line in ours for line, _ in lines.values())
    stored = {node["idx"]: node["stored"] for node in lab.result("node", crash, *indices)["nodes"]}
    for label, (_, ctrl) in lines.items():
        if placed := re.fullmatch(r"(?:early|later)\((.*)\)", label):
            assert stored[lines[placed[1]][1]]["ctrl"] == ctrl


@pytest.mark.debug_vm
def test_two_nodes_and_their_common_dominator(bad_graph):
    crash, report, _ = bad_graph
    early, lca = (
        re.search(rf"^{label}\(n\):  (\d+)", "\n".join(report), re.MULTILINE)[1] for label in ("early", "LCA")
    )
    real = report[next(at for at, line in enumerate(report) if line.startswith("Real LCA")) + 1]
    for options in ([], ["--recompute"]):
        text = lab.c2scope("idom", crash, early, lca, *options).stdout
        assert re.search(rf"^{early} \w+ does not dominate {lca} ", text, re.MULTILINE)
        assert f"common dominator: {real}" in text.splitlines()


def test_a_damaged_tree_can_be_recomputed(damaged_core):
    damaged_core.set(damaged_core.phase, "PhaseIdealLoop::_ltree_root", UNMAPPED)
    assert "--recompute" in lab.refusal("dump-loop", *damaged_core.target)
    text = lab.c2scope("dump-loop", *damaged_core.target, "--recompute").stdout
    assert {head for _, head, _ in lab.loop_shape(text)} == {str(loop["head"]) for loop in damaged_core.loops}


@pytest.mark.long
def test_of_nested_phases_the_inner_one_answers():
    recording = lab.record(
        lab.debug(21),
        lab.NEST.with_flags("-XX:+VerifyLoopOptimizations"),
        "PhaseIdealLoop::eliminate_useless_predicates",
        skip=1,
    )
    assert (recording.folder / "backtrace.txt").read_text().count("build_and_optimize") == 2
    text = lab.c2scope("dump-loop", recording, "--nodes").stdout
    assert "(verifying only)" in text
    assert lab.without_context(text) == recording.truth("phase").splitlines()
