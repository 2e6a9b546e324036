"""Write damage into a copy of a real core. What is where comes from gdb, never from c2scope."""

from collections.abc import Callable

import lab

FIELDS = (
    *(f"Node::{field}" for field in ("_in", "_out", "_cnt", "_outcnt", "_outmax", "_idx")),
    *(f"IdealLoopTree::{field}" for field in ("_head", "_tail", "_parent", "_child", "_next", "_nest")),
    *(f"PhaseIdealLoop::{field}" for field in ("_idom", "_dom_depth", "_loop_or_ctrl", "_ltree_root")),
    *("PhaseTransform::_nodes", "Node_Array::_nodes", "Compile::_dead_node_list", "Compile::_major_progress"),
    *("VectorSet::_data", "VectorSet::data", "TypeNode::_type", "TypeInt::_lo", "TypeInt::_hi"),
    *("LoopNode::_loop_flags", "CountedLoopNode::_main_idx"),
)
# The compiler thread's stack is free this far below its Compile.
SPARE_STACK = 400_000
UNMAPPED = 0x10_0000_0008


class Node:
    def __init__(self, damaged_core: "DamagedCore", facts: dict) -> None:
        self.damaged_core, self.inputs = damaged_core, facts["inputs"]
        self.address, self.idx, self.name = facts["address"], facts["idx"], facts["class"].removesuffix("Node")

    def __getitem__(self, position: int) -> "Node":
        """An input, as it was before any damage."""
        return self.damaged_core.nodes.get(self.inputs[position])

    def __str__(self) -> str:
        return f"{self.idx} {self.name}"

    def users(self, name: str) -> list["Node"]:
        return [node for node in self.damaged_core.each(name) if self.idx in node.inputs]


class DamagedCore:
    """A copy of a recording's core, with the nodes and loops that gdb's walk found in it."""

    def __init__(self, recording: lab.Recording, core: lab.CoreFile) -> None:
        self.recording, self.core, self.loops = recording, core, recording.walk["loops"]
        self.target = [core.path, *recording.jdk.options]
        self.nodes = {facts["idx"]: Node(self, facts) for facts in recording.walk["nodes"]}
        self.offsets = lab.offsets(recording.jdk, FIELDS)
        self.compile, self.phase = recording.stop["compile"], recording.stop["phase"]
        self.spare = self.compile - SPARE_STACK
        self.undo: list[tuple[int, int, int]] = []

    def each(self, name: str) -> list[Node]:
        return [node for node in self.nodes.values() if node.name == name]

    def first(self, name: str, wanted: Callable[[Node], object] = bool) -> Node:
        return next(filter(wanted, self.each(name)))

    def offset(self, *names: str) -> int:
        """The offset of the first of these that the JDK has."""
        return next(self.offsets[name] for name in names if name in self.offsets)

    def get(self, address: int, field: str, size: int = 8) -> int:
        return self.core.read(address + self.offsets[field], size)

    def set(self, address: int, field: str, value: int, size: int = 8) -> None:
        self.write(address + self.offsets[field], value, size)

    def write(self, address: int, value: int, size: int = 8) -> None:
        self.undo.append((address, self.core.read(address, size), size))
        self.core.write(address, value, size)

    def undo_damage(self) -> None:
        while self.undo:
            self.core.write(*self.undo.pop())

    def store(self, words: list[int]) -> int:
        """The address of a new array."""
        self.spare -= 8 * len(words) + 8
        for position, word in enumerate(words):
            self.write(self.spare + 8 * position, word)
        return self.spare

    def copy(self, address: int) -> int:
        return self.store([self.core.read(address + offset) for offset in range(0, 128, 8)])

    def set_input(self, user: Node, position: int, address: int) -> None:
        """One end of the edge only."""
        self.write(self.get(user.address, "Node::_in") + 8 * position, address)

    def outputs(self, node: Node) -> list[int]:
        array, count = self.get(node.address, "Node::_out"), self.get(node.address, "Node::_outcnt", 4)
        return [self.core.read(array + 8 * position) for position in range(count)]

    def set_outputs(self, node: Node, outputs: list[int]) -> None:
        self.set(node.address, "Node::_out", self.store(outputs))
        for field in ("Node::_outcnt", "Node::_outmax"):
            self.set(node.address, field, len(outputs), 4)

    def rewire(self, user: Node, position: int, new: Node | None) -> None:
        """Both ends of the edge, as C2's set_req would, so that only the graph's meaning is wrong."""
        self.set_input(user, position, new.address if new else 0)
        if old := user[position]:
            outputs = self.outputs(old)
            outputs.remove(user.address)
            self.set_outputs(old, outputs)
        if new and new.name != "Con":
            self.set_outputs(new, [*self.outputs(new), user.address])
