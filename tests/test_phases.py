"""The graph commands answer in every phase of a product JVM, from parsing to code emission."""

import re

import pytest

import lab
from helpers.marks import each_product_version, long_except
from helpers.phases import STOPS, stop

QUICK = ("parsing", "IGVN", "matching", "code emission")


def all_nodes(recording: lab.Recording) -> list[dict]:
    return lab.result("find", recording, "")["nodes"]


@pytest.mark.parametrize("phase", long_except(QUICK, STOPS))
@each_product_version
def test_the_phase_is_named_and_nothing_is_called_broken(version, phase):
    recording = stop(version, phase)
    for command in (["graph"], ["dump-loop", "--nodes"], ["idom", "5"], ["bfs", "5"], ["inline"]):
        text = lab.c2scope(command[0], recording, *command[1:]).stdout
        assert text.splitlines()[0].endswith(f"Nest::kernel, {phase}")
        assert not lab.fault_lines(text)
        assert ("recomputed" in text) == (command[0] in ("dump-loop", "idom"))


@each_product_version
def test_nodes_under_construction_are_found_through_outputs(version):
    nodes = all_nodes(stop(version, "parsing"))
    # The parser has not got to the end of the method, so it still holds its place in a map.
    assert "Return" not in {node["class"] for node in nodes}
    assert any(node["class"] == "SafePoint" and node["presence"] == "detached" for node in nodes)


@each_product_version
def test_recomputed_loops_are_those_of_the_source(version):
    depths = [depth for depth, _, _ in lab.loop_shape(lab.c2scope("dump-loop", stop(version, "IGVN")).stdout)]
    assert depths == [0, 1, 2, 3, 2]


def assert_worklist_is_the_receivers(recording: lab.Recording) -> None:
    fields = ("PhaseIterGVN::_worklist", "Node_List::_cnt", "Node_Array::_nodes")
    offsets, core = lab.offsets(recording.jdk, fields), lab.CoreFile(recording.core)
    [this] = lab.gdb(recording, "output/x $rdi")
    worklist = int(this, 16) + offsets["PhaseIterGVN::_worklist"]
    worklist = core.read(worklist) if recording.jdk.version >= 21 else worklist
    array = core.read(worklist + offsets["Node_Array::_nodes"])
    count = core.read(worklist + offsets["Node_List::_cnt"], 4)
    assert count > 0
    listed = [int(node["address"], 16) for node in lab.result("node", recording, "worklist")["nodes"]]
    assert listed == [core.read(array + 8 * at) for at in range(count)]


@each_product_version
def test_the_worklist_is_that_of_the_running_igvn(version):
    assert_worklist_is_the_receivers(stop(version, "IGVN"))


@pytest.mark.long
@pytest.mark.parametrize("version", [11, 17])
def test_the_worklist_is_not_that_of_an_igvn_left_over_from_renumbering(version):
    recording = lab.record(lab.product(version), lab.RENUMBERED_NEST, "PhaseIterGVN::transform_old", skip=1000)
    assert_worklist_is_the_receivers(recording)


@each_product_version
def test_matching_shows_old_nodes_beside_new_ones(version):
    recording = stop(version, "matching")
    nodes = all_nodes(recording)
    assert all(node.get("old") for node in nodes if node["class"] == "AddI" and node["presence"] == "live")
    machine = [node for node in nodes if node["class"][0].islower()]
    assert machine and not any(node.get("old") for node in machine)
    # Half-made new nodes hang on old ones, and must not pass for their uses.
    for node in [node for node in nodes if node["class"] == "AddI"][::20][:8]:
        assert lab.result("idom", recording, node["address"])["placement"]["undominated"] == []
    assert [node["class"] for node in lab.result("node", recording, "o0")["nodes"]] == ["Root"]


@each_product_version
def test_blocks_agree_with_each_other_and_with_the_graph(version):
    recording = stop(version, "code emission")
    blocks = {block["name"]: block for block in lab.result("blocks", recording)["blocks"]}
    real = {name for block in blocks.values() for name in block["successors"]}
    assert len(real) > 10
    for name in real:
        assert all(name in blocks[source]["successors"] for source in blocks[name]["predecessors"])
    # One is C2's own count of loops among blocks; the other is recomputed from the edges of Mach nodes.
    loops = lab.result("dump-loop", recording)["loops"]
    assert len({block["loop"] for block in blocks.values()} - {None}) == len(loops) > 4


def test_blocks_before_matching_are_refused_with_the_phase():
    assert "in IGVN" in lab.refusal("blocks", stop(17, "IGVN"))


def test_after_a_bailout_the_graph_is_still_there():
    cramped = lab.NEST.with_flags("-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=160")
    # The first failure clears Compile::_root; the caller then records a second one.
    recording = lab.record(lab.product(17), cramped, "ciEnv::record_method_not_compilable", skip=1)
    root = recording.stop["compile"] + lab.offsets(recording.jdk)["Compile::_root"]
    assert lab.CoreFile(recording.core).read(root) == 0
    text = lab.c2scope("graph", recording).stdout
    assert "# C2 has bailed out: out of nodes parsing method" in text
    assert re.search(r"^ 0  Root ", text, re.MULTILINE) and text.count(" === ") > 100
    assert "Start" in lab.c2scope("idom", recording, "5").stdout
