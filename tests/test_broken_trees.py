"""Damage written into copies of a real core costs one `***` line, and the rest of the tree still prints."""

import pytest

import lab
from helpers.damaged_core import UNMAPPED, DamagedCore
from lab import loop_shape


@pytest.fixture(scope="module", params=[11, 25])
def damaged_core_jdk(request) -> lab.Jdk:
    return lab.product(request.param)


def dump(damaged_core: DamagedCore, *options: str) -> tuple[list, list[str]]:
    """The shape that is printed, and the faults."""
    text = lab.c2scope("dump-loop", *damaged_core.target, *options).stdout
    return loop_shape(text), lab.fault_lines(text)


def last_loop_and_its_eldest_sibling(damaged_core: DamagedCore) -> tuple[dict, dict]:
    """The last has neither a child nor a successor."""
    last = damaged_core.loops[-1]
    eldest = next(loop for loop in damaged_core.loops if loop["depth"] == last["depth"])
    assert eldest is not last
    return last, eldest


def test_a_head_that_is_no_loop(damaged_core):
    phi = damaged_core.first("Phi")
    damaged_core.set(damaged_core.loops[2]["address"], "IdealLoopTree::_head", phi.address)
    shape, [fault] = dump(damaged_core)
    whole = loop_shape(damaged_core.loops)
    depth, _, tail = whole[2]
    assert shape == [*whole[:2], (depth, str(phi.idx), tail), *whole[3:]]
    assert str(phi) in fault and "not a Loop" in fault


@pytest.mark.parametrize("field", ["_head", "_tail"])
@pytest.mark.parametrize("kind", ["null", "unmapped", "no node"])
def test_a_bad_head_or_tail(damaged_core, field, kind):
    value = {"null": 0, "unmapped": UNMAPPED, "no node": damaged_core.loops[0]["address"]}[kind]
    damaged_core.set(damaged_core.loops[2]["address"], f"IdealLoopTree::{field}", value)
    shape, [fault] = dump(damaged_core, "--body")
    whole = loop_shape(damaged_core.loops)
    depth, head, tail = whole[2]
    damaged = (depth, "?", tail) if field == "_head" else (depth, head, "?")
    assert shape == [*whole[:2], damaged, *whole[3:]]
    assert field in fault and (hex(value) if value else "null") in fault


@pytest.mark.parametrize("field", ["_child", "_next"])
@pytest.mark.parametrize("kind", ["unmapped", "no loop", "itself", "eldest sibling", "root"])
def test_a_bad_link(damaged_core, field, kind):
    last, eldest = last_loop_and_its_eldest_sibling(damaged_core)
    value = {
        "unmapped": UNMAPPED,
        "no loop": damaged_core.compile,
        "itself": last["address"],
        "eldest sibling": eldest["address"],
        "root": damaged_core.loops[0]["address"],
    }[kind]
    damaged_core.set(last["address"], f"IdealLoopTree::{field}", value)
    shape, [fault] = dump(damaged_core)
    assert shape == loop_shape(damaged_core.loops)
    assert field in fault and hex(value) in fault
    assert ("cycle" in fault) == (kind not in ("unmapped", "no loop"))


def test_a_lost_subtree_leaves_its_siblings(damaged_core):
    _, eldest = last_loop_and_its_eldest_sibling(damaged_core)
    damaged_core.set(eldest["address"], "IdealLoopTree::_child", UNMAPPED)
    shape, [_] = dump(damaged_core)
    whole = loop_shape(damaged_core.loops)
    assert shape[-1] == whole[-1] and set(shape) < set(whole)


def test_a_head_without_inputs(damaged_core):
    head = damaged_core.nodes[damaged_core.loops[-1]["head"]]
    damaged_core.set(head.address, "Node::_in", UNMAPPED)
    shape, faults = dump(damaged_core)
    assert shape == loop_shape(damaged_core.loops) and len(faults) == 1


def test_a_wild_root_is_an_error_that_says_so(damaged_core):
    damaged_core.set(damaged_core.phase, "PhaseIdealLoop::_ltree_root", UNMAPPED)
    done = lab.c2scope("dump-loop", *damaged_core.target, status=None)
    assert "_ltree_root" in done.stdout + done.stderr and hex(UNMAPPED) in done.stdout + done.stderr


@pytest.mark.debug_vm
@pytest.mark.parametrize(
    ("at", "skip"), [("PhaseIdealLoop::build_loop_tree_impl", 60), ("IdealLoopTree::beautify_loops", 1)]
)
def test_a_tree_that_is_really_half_built(at, skip):
    recording = lab.record(lab.debug(17), lab.NEST, at, skip)
    expected = [(head, tail) for _, head, tail in loop_shape(recording.walk["loops"])]
    assert [(head, tail) for _, head, tail in loop_shape(lab.c2scope("dump-loop", recording).stdout)] == expected
