"""Damage written into copies of a real core costs one `***` line, and the rest of the tree still prints."""

import pytest

import lab
from lab import loop_shape

UNMAPPED = 0x10_0000_0008


class Patient:
    """A copy of the core, with the addresses that gdb's walk found in it."""

    def __init__(self, recording: lab.Recording, core: lab.CoreFile) -> None:
        self.recording, self.core = recording, core
        self.loops = recording.walk["loops"]
        self.shape = loop_shape(self.loops)
        self.offsets = lab.offsets(recording.jdk)
        self.undo: list[tuple[int, int]] = []
        # Its last loop has elder siblings, and neither a child nor a successor.
        self.last = self.loops[-1]
        self.eldest = next(loop for loop in self.loops if loop["depth"] == self.last["depth"])
        assert self.eldest is not self.last

    def set(self, address: int, field: str, value: int) -> None:
        address += self.offsets[field]
        self.undo.append((address, self.core.read(address)))
        self.core.write(address, value)

    def node(self, class_name: str) -> dict:
        return next(node for node in self.recording.walk["nodes"] if node["class"] == class_name)

    def dump(self, *options: str) -> tuple[list, list[str]]:
        text = lab.c2scope("dump-loop", self.core.path, *self.recording.jdk.options, *options).stdout
        return loop_shape(text), [line for line in text.splitlines() if line.startswith("*** ")]


@pytest.fixture(scope="module", params=[11, 25])
def ward(request, tmp_path_factory):
    recording = lab.record(lab.product(request.param), lab.NEST, skip=5, crash=True)
    core = recording.copy_core(tmp_path_factory.mktemp("broken") / "core")
    yield Patient(recording, core)
    core.path.unlink()


@pytest.fixture
def patient(ward):
    yield ward
    while ward.undo:
        ward.core.write(*ward.undo.pop())


def test_a_head_that_is_no_loop(patient):
    phi = patient.node("PhiNode")
    patient.set(patient.loops[2]["address"], "IdealLoopTree::_head", phi["address"])
    shape, [fault] = patient.dump()
    depth, _, tail = patient.shape[2]
    assert shape == [*patient.shape[:2], (depth, str(phi["idx"]), tail), *patient.shape[3:]]
    assert f"{phi['idx']} Phi" in fault and "not a Loop" in fault


@pytest.mark.parametrize("field", ["_head", "_tail"])
@pytest.mark.parametrize("kind", ["null", "unmapped", "no node"])
def test_a_bad_head_or_tail(patient, field, kind):
    value = {"null": 0, "unmapped": UNMAPPED, "no node": patient.loops[0]["address"]}[kind]
    patient.set(patient.loops[2]["address"], f"IdealLoopTree::{field}", value)
    shape, [fault] = patient.dump("--body")
    depth, head, tail = patient.shape[2]
    damaged = (depth, "?", tail) if field == "_head" else (depth, head, "?")
    assert shape == [*patient.shape[:2], damaged, *patient.shape[3:]]
    assert field in fault and (hex(value) if value else "null") in fault


@pytest.mark.parametrize("field", ["_child", "_next"])
@pytest.mark.parametrize("kind", ["unmapped", "no loop", "itself", "eldest sibling", "root"])
def test_a_bad_link(patient, field, kind):
    value = {
        "unmapped": UNMAPPED,
        "no loop": patient.recording.stop["compile"],
        "itself": patient.last["address"],
        "eldest sibling": patient.eldest["address"],
        "root": patient.loops[0]["address"],
    }[kind]
    patient.set(patient.last["address"], f"IdealLoopTree::{field}", value)
    shape, [fault] = patient.dump()
    assert shape == patient.shape
    assert field in fault and hex(value) in fault
    assert ("cycle" in fault) == (kind not in ("unmapped", "no loop"))


def test_a_lost_subtree_leaves_its_siblings(patient):
    patient.set(patient.eldest["address"], "IdealLoopTree::_child", UNMAPPED)
    shape, [_] = patient.dump()
    assert shape[-1] == patient.shape[-1] and set(shape) < set(patient.shape)


def test_a_head_without_inputs(patient):
    head = next(node for node in patient.recording.walk["nodes"] if node["idx"] == patient.last["head"])
    patient.set(head["address"], "Node::_in", UNMAPPED)
    shape, faults = patient.dump()
    assert shape == patient.shape and len(faults) == 1


def test_a_wild_root_is_an_error_that_says_so(patient):
    patient.set(patient.recording.stop["phase"], "PhaseIdealLoop::_ltree_root", UNMAPPED)
    done = lab.c2scope("dump-loop", patient.core.path, *patient.recording.jdk.options, status=None)
    assert "_ltree_root" in done.stdout + done.stderr and hex(UNMAPPED) in done.stdout + done.stderr


@pytest.mark.parametrize("at", ["PhaseIdealLoop::build_loop_tree_impl", "IdealLoopTree::beautify_loops"])
def test_a_tree_that_is_really_half_built(at):
    recording = lab.record(lab.debug(17), lab.NEST, at=at, skip=60 if "impl" in at else 1)
    expected = [(head, tail) for _, head, tail in loop_shape(recording.walk["loops"])]
    assert [(head, tail) for _, head, tail in loop_shape(lab.c2scope("dump-loop", recording).stdout)] == expected
