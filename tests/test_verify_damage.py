"""Each kind of damage, written into a copy of a real core, is found and named, as one error with its follow-ons."""

import itertools

import pytest

import lab
from helpers.marks import long
from helpers.surgery import UNMAPPED, Node, Patient

DAMAGE = {}


def found_by(check: str):
    """The function damages the patient, and returns the node that the finding must name."""

    def register(damage):
        DAMAGE[damage.__name__] = (check, damage)
        return damage

    return register


class Inner:
    """The parts of a strip-mined counted loop."""

    def __init__(self, patient: Patient) -> None:
        self.head = patient.first("CountedLoop", lambda head: head[1].name == "OuterStripMinedLoop")
        self.outer, self.end = self.head[1], self.head[2][0]
        self.safepoint = self.outer[2][0][0]
        self.comparison = self.end[1][1]
        self.increment = self.comparison[1]
        self.phi = self.increment[1]
        self.tree = next(loop["address"] for loop in patient.loops if loop["head"] == self.head.idx)


def plain_operation(patient: Patient) -> Node:
    return patient.first("XorI")


def constant(patient: Patient, value: int) -> Node:
    return patient.first(
        "ConI", lambda con: patient.get(patient.get(con.address, "TypeNode::_type"), "TypeInt::_lo", 4) == value
    )


def table_slot(patient: Patient, node: Node) -> int:
    table = patient.phase + patient.offset("PhaseIdealLoop::_loop_or_ctrl", "PhaseTransform::_nodes")
    return patient.get(table, "Node_Array::_nodes") + 8 * node.idx


@found_by("damaged-node")
def an_absurd_input_count(patient):
    patient.set(plain_operation(patient).address, "Node::_cnt", 1 << 30, 4)
    return plain_operation(patient)


@found_by("wild-edge")
def an_input_in_unmapped_memory(patient):
    patient.set_input(plain_operation(patient), 1, UNMAPPED)
    return plain_operation(patient)


@found_by("wild-edge")
def an_input_that_is_no_node(patient):
    patient.set_input(Inner(patient).phi, 1, patient.compile)
    return Inner(patient).phi


@found_by("foreign-input")
def an_input_outside_the_arena(patient):
    patient.set_input(Inner(patient).increment, 2, patient.copy(Inner(patient).increment[2].address))
    return Inner(patient).increment


@found_by("dead-input")
def an_input_on_the_dead_list(patient):
    load = patient.first("LoadI")
    dead_list = patient.compile + patient.offset("Compile::_dead_node_list")
    bits = patient.core.read(dead_list + patient.offset("VectorSet::_data", "VectorSet::data"))
    byte = bits + load.idx // 8
    patient.write(byte, patient.core.read(byte, 1) | 1 << load.idx % 8, 1)
    return load


@found_by("edge-mirror")
def a_lost_output(patient):
    load = patient.first("LoadI")
    patient.set_outputs(load, patient.outputs(load)[1:])
    return load


@found_by("edge-mirror")
def an_input_changed_at_one_end(patient):
    patient.set_input(plain_operation(patient), 1, constant(patient, 0).address)
    return plain_operation(patient)


@found_by("node-index")
def an_index_past_the_last(patient):
    node = plain_operation(patient)
    patient.set(node.address, "Node::_idx", 70_000, 4)
    return "70000 XorI"


@found_by("phi-region")
def a_phi_on_an_if(patient):
    patient.rewire(Inner(patient).phi, 0, Inner(patient).end)
    return Inner(patient).phi


@found_by("phi-region")
def a_phi_that_lacks_a_path(patient):
    phi = Inner(patient).phi
    patient.rewire(phi, 2, None)
    patient.set(phi.address, "Node::_cnt", 2, 4)
    return phi


@found_by("control-input")
def a_constant_for_control(patient):
    patient.rewire(patient.first("Return"), 0, constant(patient, 0))
    return patient.first("Return")


@found_by("missing-input")
def a_null_operand(patient):
    patient.rewire(plain_operation(patient), 2, None)
    return plain_operation(patient)


@found_by("if-projections")
def two_true_projections(patient):
    branch = patient.first("RangeCheck")
    patient.write(branch.users("IfFalse")[0].address, patient.core.read(branch.users("IfTrue")[0].address))
    return branch


@found_by("data-cycle")
def an_operation_that_uses_itself(patient):
    patient.rewire(plain_operation(patient), 1, plain_operation(patient))
    return plain_operation(patient)


@found_by("empty-range")
def a_cast_to_no_value(patient):
    cast = patient.first("CastII")
    empty = patient.copy(patient.get(cast.address, "TypeNode::_type"))
    patient.set(empty, "TypeInt::_lo", 9, 4)
    patient.set(empty, "TypeInt::_hi", 3, 4)
    patient.set(cast.address, "TypeNode::_type", empty)
    return cast


@found_by("dead-data")
def top_under_live_control(patient):
    patient.rewire(plain_operation(patient), 2, patient.first("Con"))
    return plain_operation(patient)


@found_by("phi-kind")
def a_long_into_an_int_phi(patient):
    patient.rewire(Inner(patient).phi, 1, patient.first("ConL"))
    return Inner(patient).phi


@found_by("def-dominates-use")
def a_loops_own_value_on_its_entry(patient):
    inner = Inner(patient)
    patient.rewire(inner.phi, 1, inner.increment)
    return inner.increment


@found_by("loop-links")
def a_loop_that_follows_itself(patient):
    patient.set(Inner(patient).tree, "IdealLoopTree::_next", Inner(patient).tree)
    return f"N{Inner(patient).head.idx}/"


@found_by("loop-links")
def a_wrong_parent(patient):
    patient.set(Inner(patient).tree, "IdealLoopTree::_parent", patient.loops[0]["address"])
    return f"N{Inner(patient).head.idx}/"


@found_by("loop-links")
def a_wild_tree(patient):
    patient.set(patient.phase, "PhaseIdealLoop::_ltree_root", UNMAPPED)
    return "_ltree_root"


@found_by("loop-head")
def a_head_that_is_a_phi(patient):
    patient.set(Inner(patient).tree, "IdealLoopTree::_head", Inner(patient).phi.address)
    return Inner(patient).phi


@found_by("loop-tail")
def a_tail_before_the_head(patient):
    patient.set(Inner(patient).tree, "IdealLoopTree::_tail", Inner(patient).outer[1].address)
    return Inner(patient).head


@found_by("loop-nesting")
def a_wrong_depth_of_nesting(patient):
    patient.set(Inner(patient).tree, "IdealLoopTree::_nest", 9, 1)
    return f"N{Inner(patient).head.idx}/"


@found_by("counted-loop")
def a_stride_of_zero(patient):
    patient.rewire(Inner(patient).increment, 2, constant(patient, 0))
    return Inner(patient).head


@found_by("counted-loop")
def a_counter_that_skips_its_increment(patient):
    patient.rewire(Inner(patient).phi, 2, constant(patient, 0))
    return Inner(patient).head


@found_by("counted-loop")
def a_limit_that_varies(patient):
    patient.rewire(Inner(patient).comparison, 2, Inner(patient).phi)
    return Inner(patient).head


@found_by("strip-mined-nest")
def a_nest_without_its_safepoint(patient):
    inner = Inner(patient)
    patient.rewire(inner.outer[2][0], 0, inner.safepoint[0])
    return inner.outer


@found_by("stored-idom")
def an_idom_that_does_not_dominate(patient):
    inner = Inner(patient)
    patient.write(patient.get(patient.phase, "PhaseIdealLoop::_idom") + 8 * inner.head.idx, inner.safepoint.address)
    return inner.head


@found_by("stored-depth")
def a_depth_above_the_idoms(patient):
    patient.write(patient.get(patient.phase, "PhaseIdealLoop::_dom_depth") + 4 * Inner(patient).end.idx, 2, 4)
    return Inner(patient).end


@found_by("stored-ctrl")
def a_control_before_the_inputs(patient):
    patient.write(table_slot(patient, Inner(patient).increment), patient.first("Start").address + 1)
    return Inner(patient).increment


@pytest.fixture(scope="module", params=["product11", "product25", *long("product17", "product21", "slowdebug17")])
def patient_jdk(request) -> lab.Jdk:
    return lab.named(request.param)


def verify(patient: Patient, status: int) -> tuple[str, list[dict]]:
    """The text, and the errors in the JSON answer."""
    findings = lab.result("verify", *patient.target, status=status)["findings"]
    errors = [finding for finding in findings if finding["severity"] == "error"]
    return lab.c2scope("verify", *patient.target, status=status).stdout, errors


def test_the_undamaged_core_passes_every_check(patient):
    text, errors = verify(patient, status=0)
    assert not errors and "***" not in text and "skipped" not in text


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_found_and_named(patient, kind):
    check, damage = DAMAGE[kind]
    named = str(damage(patient))
    text, errors = verify(patient, status=1)
    headline = lab.fault_lines(text)[0]
    assert headline.startswith(f"*** {check}: ") and named in headline, text
    assert [error["check"] for error in errors] == [check], text


def test_two_faults_far_apart_are_two_errors(patient):
    a_null_operand(patient)
    a_wrong_depth_of_nesting(patient)
    assert sorted(error["check"] for error in verify(patient, status=1)[1]) == ["loop-nesting", "missing-input"]


def test_stale_tables_are_in_flux_once_the_round_has_changed_the_control_flow(patient):
    head = an_idom_that_does_not_dominate(patient)
    patient.set(patient.compile, "Compile::_major_progress", 1, 1)
    text, _ = verify(patient, status=0)
    assert f"# note: stored-idom: the stored idom of {head} " in text and "in flux" in text


def test_a_pre_loop_and_a_post_loop_that_have_changed_places(tmp_path):
    recording = lab.record(lab.product(17), lab.NEST, "IdealLoopTree::policy_unroll", skip=3)
    patient = Patient(recording, recording.copy_core(tmp_path / "core"))
    main = {head: patient.get(head.address, "CountedLoopNode::_main_idx", 4) for head in patient.each("CountedLoop")}
    flags = {head: patient.get(head.address, "LoopNode::_loop_flags", 4) for head in main}
    one, other = next(pair for pair in itertools.combinations(flags, 2) if 0 != main[pair[0]] == main[pair[1]])
    patient.set(one.address, "LoopNode::_loop_flags", flags[other], 4)
    patient.set(other.address, "LoopNode::_loop_flags", flags[one], 4)
    text, [error] = verify(patient, status=1)
    assert error["check"] == "pre-main-post" and {one.idx, other.idx} & set(error["nodes"]), text
