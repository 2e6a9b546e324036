"""The JSON views and the Python API give the same facts, and those agree with HotSpot's own text."""

import json
import re
import struct

import pytest

import c2scope
import lab
from helpers import targets

# For each class of the API: its views, and what each side has under another name or in another form.
VIEWS = {
    "Node": ("ListedNode", {"class", "text", "stored", "inferred_source"},
             {"ctrl", "idom", "loop", "dom_depth", "dominators", "block", "compilation"}),
    "Type": ("TypeView", set(), set()),
    "Loop": ("LoopView", {"text"}, {"children", "nodes"}),
    "Block": ("BlockView", {"text"}, set()),
    "Method": ("MethodView", set(), set()),
    "Position": ("PositionView", set(), set()),
    "Frame": ("FrameView", set(), {"in_registers"}),
}  # fmt: skip


@pytest.mark.parametrize("name", VIEWS)
def test_a_class_and_its_view_have_the_same_facts(name):
    view, only_json, only_python = VIEWS[name]
    keys = set(json.loads(lab.c2scope("schema").stdout)["$defs"][view]["properties"])
    members = vars(getattr(c2scope, name))
    properties = {member for member, it in members.items() if not callable(it) and not member.startswith("_")}
    assert keys - only_json == properties - only_python


def plain(value):
    """A value of the API, as JSON has it."""
    if isinstance(value, c2scope.Node):
        return f"o{value.idx}" if value.old else value.idx
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, c2scope.Type | c2scope.Method | c2scope.Position):
        members = {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}
        return {name: plain(each) for name, each in members.items() if each is not None}
    return value


def decoded(value, key=None):
    """JSON's strings for large numbers as numbers, and without what is null or absent."""
    if isinstance(value, dict):
        known = {key: decoded(each, key) for key, each in value.items() if each is not None}
        return None if "absent" in value else known
    if isinstance(value, list):
        return [decoded(each) for each in value]
    is_number = isinstance(value, str) and key not in ("spec", "text") and re.fullmatch(r"-?\d+|0x[0-9a-f]+", value)
    return int(value, 0) if is_number else value


def opened(recording):
    return c2scope.open(recording.core, debug_dir=recording.jdk.debug_dir)


@pytest.mark.parametrize("stop", ["loops", "blocks"])
def test_every_node_has_the_same_values_in_both(stop, nest25):
    recording = nest25 if stop == "loops" else targets.scheduled()
    compilation = opened(recording).compilation()
    views = lab.result("graph", recording)["nodes"]
    assert len(views) == len(compilation) > 30
    for view in map(decoded, views):
        node = compilation[view["address"]]
        for key in view.keys() - VIEWS["Node"][1]:
            assert plain(getattr(node, key)) == view[key], (node, key)


@pytest.mark.debug_vm
@pytest.mark.parametrize("program", ["Heap", "Arithmetic"])
def test_the_facts_are_those_in_the_vms_own_lines(program):
    workload = lab.java(program, lab.NO_OSR, "-Xcomp", *lab.compile_only(f"{program}::*"))
    recording = lab.record(lab.debug(17), workload, "PhaseMacroExpand::expand_macro_nodes", skip=3)
    seen = compare_with_lines(recording)
    assert seen, "no fact was compared"


def test_the_facts_of_loops_are_those_in_the_vms_own_lines(truth17):
    assert compare_with_lines(truth17) >= {"test", "alias_index", "trap_reason", "strip_mined", "nullness", "offset"}


def compare_with_lines(recording):
    compilation, seen = opened(recording).compilation(), set()
    for line in lab.node_lines(recording.truth("nodes")):
        node, text = compilation[int(line.split()[0])], line.partition("]]")[2].partition("!jvms")[0]
        expected = {}
        if node.name == "Bool":
            expected["test"] = re.search(r"\[(\w+)\]", text)[1]
        if (node.is_a("Mem") or node.name == "Phi") and (found := re.search(r"idx=(\d+);(?!.*idx=)", text)):
            expected["alias_index"] = int(found[1])
        if found := re.search(r"uncommon_trap\(reason='(\w+)'", text):
            expected |= {"trap_reason": found[1], "stub": "uncommon_trap"}
        if found := re.match(r" # Static  (\S+)::(\w+) ", text):
            assert (node.target.holder, node.target.name) == found.groups()
        if node.name == "CountedLoop":
            role = re.search(r"(\w+) of N", text)
            expected |= {"strip_mined": "strip mined" in text, "role": role[1] if role else "normal"}
        if node.is_a("ConstraintCast"):
            expected["dependency"] = [*re.findall(r"(strong|unconditional) dependency", text), "regular"][0]
        assert {key: getattr(node, key) for key in expected} == expected, line
        seen |= expected.keys()
        if found := re.search(r"Oop:([\w/$]+)(:NotNull)?(:exact)?(?:\+(\d+))? \*", text):
            ty = node.type
            assert (ty.klass, ty.exact, ty.offset) == (found[1].replace("/", "."), bool(found[3]), int(found[4] or 0))
            assert (ty.nullness == "NotNull") == bool(found[2])
        if node.name == "CastPP" and (found := re.search(r"#(int)\[int:>=0\](:NotNull)?(:exact)? \*", text)):
            ty = node.type
            assert (ty.points_to, ty.element.kind, ty.length.lo, ty.offset) == ("array", "int", 0, 0)
            assert (ty.nullness == "NotNull", ty.exact) == (bool(found[2]), bool(found[3]))
            seen |= {"nullness", "offset"}
        if found := re.search(r"#dblcon:(-?[\d.]+)", text):
            assert f"{struct.unpack('<d', struct.pack('<Q', node.type.bits))[0]:f}" == found[1]
        if node.jvms:
            assert node.jvms_offsets[0]["end"] == len(node.inputs) and len(node.jvms_offsets) >= len(node.jvms)
            seen.add("jvms_offsets")
    return seen


def test_a_signals_details_are_those_of_the_hs_err_file(nest17):
    report, crash = nest17.hs_err.read_text(errors="replace"), opened(nest17).crash
    assert crash.pc == int(re.search(r" at pc=(\w+)", report)[1], 16)
    assert crash.signal_code == int(re.search(r"si_code: (-?\d+)", report)[1])
    view = lab.result("explain", nest17)["crash"]
    assert (int(view["pc"], 16), view["signal_code"]) == (crash.pc, crash.signal_code)


def test_a_script_reads_fields_and_memory(nest17):
    target = opened(nest17)
    walked = nest17.walk["nodes"][40]
    node = target.compilation()[walked["idx"]]
    assert node.fields()["Node::_idx"] == str(walked["idx"])
    offset = lab.offsets(nest17.jdk, ("Node::_idx",))["Node::_idx"]
    assert target.read(walked["address"] + offset, 4) == struct.pack("<I", walked["idx"])
    with pytest.raises(c2scope.UnavailableError, match="unreadable"):
        target.read(8, 4)


def test_a_script_and_idom_agree_while_c2_is_still_building_its_tree():
    recording = lab.record(lab.product(17), lab.NEST, "PhaseIdealLoop::Dominators", skip=3)
    head = opened(recording).compilation().of_class("If")[-1]
    said = lab.c2scope("idom", recording, head.idx).stdout
    assert re.search(rf"idom\[0\]:? +{head.idom.idx} ", said), said
