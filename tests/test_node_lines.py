"""Node lines, types and JVM states: against a debug VM's printer, and on product builds against the program."""

import re

import pytest

import lab
from conformance import judge
from helpers.marks import each_debug_version

LINES = lab.java(
    "Lines",
    lab.NO_OSR,
    *lab.compile_only("Lines::test"),
    "-XX:CompileCommand=dontinline,Lines::opaque",
    "-XX:+DebugNonSafepoints",
)
# Allocations, locks and array copies are still nodes of their own.
BEFORE_EXPANSION = "PhaseMacroExpand::expand_macro_nodes"
# Registers are allocated. Unlike most of the back end, this never runs for a runtime stub.
IN_EMISSION = "PhaseOutput::FillLocArray"


def source_line(comment):
    return next(n for n, line in enumerate(LINES.source.split("\n"), 1) if line.endswith(f"// {comment}"))


def graph(*target):
    return lab.c2scope("graph", *target).stdout


def described(*target):
    return lab.result("graph", *target)["nodes"]


def differences(recording, tolerated=()):
    judged = list(judge.by_index(recording.truth("nodes"), graph(recording)))
    assert len(judged) > 200
    return [line for line in judged if line.verdict not in (judge.EQUAL, *tolerated)]


@pytest.fixture(scope="module")
def lines(product):
    return lab.record(product, LINES, BEFORE_EXPANSION)


def test_lines_in_the_loop_optimiser_equal_the_vms(truth17):
    assert differences(truth17) == []


@pytest.mark.debug_vm
@each_debug_version
def test_lines_of_every_family_equal_the_vms(version):
    recording = lab.record(lab.debug(version), LINES, BEFORE_EXPANSION)
    families = {"Allocate", "Lock", "ArrayCopy", "CallDynamicJava", "MergeMem", "CountedLoop", "ConD"}
    assert families <= set(recording.truth("nodes").split())
    assert differences(recording) == []


@pytest.mark.debug_vm
@each_debug_version
def test_machine_nodes_say_nothing_that_the_vm_does_not(version):
    recording = lab.record(lab.debug(version), LINES, IN_EMISSION)
    assert "SpillCopy" in recording.truth("nodes")
    assert differences(recording, tolerated=[judge.LACKS]) == []


def test_a_product_build_prints_what_the_program_says(lines):
    text = graph(lines)
    for expected in (
        r"StoreL\s.* @Lines\$Savings\S*\+\d+ \*, name=balance, idx=\d+;  Memory: @",
        r"StoreI\s.*, name=gr\\u00f6\\u00dfe, idx=\d+; Volatile!",
        r"AddP\s.*  Oop:Lines\$Savings\S*\+\d+ \* \[narrow\]",
        r"ConP\s.*#int\[int:4\].*<ciTypeArray length=4 type=<ciTypeArrayKlass name=\[I loaded=true",
        r"ConD\s.*#dblcon:0\.250000",
        r"ConF\s.*#ftcon:1\.500000",
        r"Parm\s.*Parm4: int",
        r"Lock\s.*\]\] Regular +void \( java/lang/Object:NotNull \*, rawptr:BotPTR",
        r"ArrayCopy\s.* \(arraycopy\)",
        r"# Dynamic  Lines\$Shape::sides int \(",
        r"uncommon_trap\(reason='null_check' action='maybe_recompile'",
        r"Phi\s.* #tripcount",
    ):
        assert re.search(expected, text), expected
    assert "unreadable" not in text
    assert "hunter2" not in text


def test_each_jdk_keeps_its_own_spacing(lines):
    start = {
        11: r" 3\tStart\t===  3  0  \[\[ \d",
        17: r" 3  Start  ===  3  0  \[\[ \d+  \d",
        21: r" {3,}3  Start  === 3 0  \[\[ \d+ \d",
    }
    assert re.search("^" + start[min(lines.jdk.version, 21)], graph(lines), re.MULTILINE)


def test_a_call_has_its_inlining_chain_and_source_lines(lines):
    nodes = described(lines)
    (call,) = (node for node in nodes if node["class"] == "CallStaticJava" and "Lines::opaque" in node["spec"])
    chain = [(position["method"]["name"], position["line"]) for position in call["jvms"]]
    assert chain == [("inner", source_line("inner")), ("test", source_line("outer"))]
    assert {node["notes"][0]["line"] for node in nodes if node["class"] == "Lock"} == {source_line("lock")}


def test_every_ideal_node_has_a_type(lines):
    nodes = [node for node in described(lines) if node["presence"] == "live"]
    assert [node for node in nodes if "text" not in node["type"] or "gvn_type" not in node] == []
    masked = [node for node in nodes if node["class"] == "AndI" and node["gvn_type"]["text"].startswith("int:0..3")]
    assert {node["type"]["text"] for node in masked} == {"int"}


@pytest.mark.parametrize(
    ("version", "flags", "barrier"),
    [
        (25, [], r"g1\w+ .* barrier\(pre post "),
        pytest.param(25, ["-XX:+UseZGC"], r"zLoadP .* barrier\(weak \)", marks=pytest.mark.long),
        pytest.param(21, ["-XX:+UseZGC"], r"xLoadP .* barrier\(weak \)", marks=pytest.mark.long),
    ],
)
def test_an_instruction_names_its_barriers(version, flags, barrier):
    assert re.search(barrier, graph(lab.record(lab.product(version), LINES.with_flags(*flags), IN_EMISSION)))


def test_an_instruction_has_the_type_of_its_result():
    nodes = described(lab.record(lab.product(25), LINES, IN_EMISSION))
    assert {node["type"].get("text") for node in nodes if node["class"].startswith("addI_rReg")} == {"int"}


@pytest.mark.long
def test_a_shenandoah_barrier_has_the_type_of_its_value():
    recording = lab.record(lab.product(17), LINES.with_flags("-XX:+UseShenandoahGC"), BEFORE_EXPANSION)
    nodes = {node["idx"]: node for node in described(recording)}
    barriers = [node for node in nodes.values() if node["class"] == "ShenandoahLoadReferenceBarrier"]
    assert barriers
    assert all(node["type"]["text"] == nodes[node["inputs"][1]]["type"]["text"] for node in barriers)


@pytest.mark.parametrize("damage", ["null", "unmapped", "no type"])
def test_a_bad_type_costs_one_line(damaged_core, damage):
    phi = next(node for node in described(damaged_core.recording) if "#tripcount" in node["spec"])
    address = damaged_core.nodes[phi["idx"]].address
    damaged_core.set(address, "TypeNode::_type", {"null": 0, "unmapped": 0x10, "no type": address}[damage])
    changed = set(judge.lines(graph(*damaged_core.target))) - set(judge.lines(graph(damaged_core.recording)))
    assert [line.split()[0] for line in changed] == [str(phi["idx"])]
    assert changed.pop().endswith("]]  <unreadable>")


def test_an_address_that_is_its_own_input_has_no_type(damaged_core):
    victim = damaged_core.first("AddP")

    def its_type():
        return next(node["type"].get("text") for node in described(*damaged_core.target) if node["idx"] == victim.idx)

    assert its_type() is not None
    damaged_core.set_input(victim, 2, victim.address)
    assert its_type() is None
