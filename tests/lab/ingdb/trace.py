"""A plain trace of one compilation, with raw breakpoints and watchpoints: what c2scope's live commands are held to."""

import json
from pathlib import Path

import gdb

from . import vm

SLOTS = (1, 2, 3)


def function() -> str:
    """The innermost one outside `Node` itself."""
    names = ((frame.name() or "").split("(")[0] for frame in vm.frames())
    return next(name for name in names if name and not name.startswith("Node::"))


class Trace:
    def __init__(self, offsets: dict[str, int]) -> None:
        self.offsets = offsets
        self.watchpoints: list[gdb.Breakpoint] = []

    def field(self, address: int, name: str, size: int = 4) -> int:
        return vm.word(address + self.offsets[name], size)

    def inputs(self, node: int) -> list[int]:
        start = self.field(node, "Node::_in", 8)
        return [vm.word(start + 8 * at) for at in range(self.field(node, "Node::_max"))]

    def idx(self, node: int) -> int | None:
        return self.field(node, "Node::_idx") if node else None

    def watch(self, node: int) -> None:
        for each in self.watchpoints:
            each.delete()
        start = self.field(node, "Node::_in", 8)
        addresses = [node + self.offsets["Node::_in"], *(start + 8 * slot for slot in SLOTS)]
        self.watchpoints = [gdb.Breakpoint(f"*(long *) {each}", gdb.BP_WATCHPOINT) for each in addresses]

    def graph(self, compilation: int) -> dict:
        seen, pending = set(), [self.field(compilation, "Compile::_root", 8)]
        while pending:
            node = pending.pop()
            if node and node not in seen:
                seen.add(node)
                pending += self.inputs(node)
        return {"unique": self.field(compilation, "Compile::_unique"), "newest": max(map(self.idx, seen))}


class Tables(gdb.Breakpoint):
    """Samples the loop optimiser's tables whenever it clones a node, in one round."""

    def __init__(self, trace: Trace, phase: int, size: int) -> None:
        super().__init__("Node::clone", internal=True)
        self.trace, self.phase, self.size = trace, phase, size
        self.first: dict[str, int] = {}
        self.values: dict[str, dict[int, list[int]]] = {"ctrl": {}, "idom": {}}
        self.changed_after_move: dict[str, list[int]] = {"ctrl": [], "idom": []}

    def stop(self) -> bool:
        trace = self.trace
        name = next(
            each for each in ("PhaseIdealLoop::_loop_or_ctrl", "PhaseTransform::_nodes") if each in trace.offsets
        )
        entries = trace.field(self.phase + trace.offsets[name], "Node_Array::_nodes", 8)
        idoms, depths = (trace.field(self.phase, f"PhaseIdealLoop::{each}", 8) for each in ("_idom", "_dom_depth"))
        for idx in range(self.size):
            entry = vm.word(entries + 8 * idx)
            if entry & 1:
                self.note("ctrl", entries, idx, entry - 1)
            elif entry and vm.word(depths + 4 * idx, 4):
                self.note("idom", idoms, idx, vm.word(idoms + 8 * idx))
        return False

    def note(self, kind: str, table: int, idx: int, node: int) -> None:
        values, has_moved = self.values[kind].setdefault(idx, []), table != self.first.setdefault(kind, table)
        if values[-1:] != [self.trace.idx(node)]:
            self.changed_after_move[kind] += [idx] * bool(values and has_moved)
            values.append(self.trace.idx(node))


def exit_region() -> int:
    """Runs to where the method's first return joins the Region of all its returns."""
    gdb.execute("tbreak Parse::return_current")
    gdb.execute("run")
    add_req = gdb.Breakpoint("*'Node::add_req(Node*)'")
    while True:
        gdb.execute("continue")
        if "RegionNode" in gdb.execute(f"info symbol {vm.word(vm.register('rdi'))}", to_string=True):
            add_req.delete()
            return vm.register("rdi")


def tables(offsets: dict[str, int], out: str) -> None:
    """Each node's values in the second round: every ctrl, and the idoms that change after their table has moved."""
    vm.prepare()
    trace, compilations = Trace(offsets), vm.Compilations()
    rounds = gdb.Breakpoint("PhaseIdealLoop::build_and_optimize")
    rounds.ignore_count = 1
    gdb.execute("run")
    samples = Tables(trace, vm.register("rdi"), trace.field(compilations.current(), "Compile::_unique"))
    gdb.execute("continue")
    gdb.execute("kill")
    moved = samples.changed_after_move | {"ctrl": list(samples.values["ctrl"])}
    Path(out).write_text(json.dumps({kind: {idx: samples.values[kind][idx] for idx in moved[kind]} for kind in moved}))


def inputs(offsets: dict[str, int], out: str) -> None:
    """Follows that Region's inputs until matching, and notes the graph's size at each round of loop optimisation."""
    vm.prepare()
    trace, compilations = Trace(offsets), vm.Compilations()
    node = exit_region()
    facts = {"idx": trace.idx(node), "changes": [], "reallocations": 0, "rounds": []}
    rounds, end = gdb.Breakpoint("PhaseIdealLoop::build_and_optimize"), gdb.Breakpoint("Matcher::match")
    start, known = None, {}
    while not end.hit_count:
        if start != trace.field(node, "Node::_in", 8):
            facts["reallocations"] += start is not None
            start = trace.field(node, "Node::_in", 8)
            trace.watch(node)
        inputs = dict(enumerate(trace.inputs(node)))
        for slot in SLOTS:
            old, new = known.get(slot, 0), inputs.get(slot, 0)
            if old != new:
                change = {"slot": slot, "node": trace.idx(node), "old": trace.idx(old), "new": trace.idx(new)}
                facts["changes"].append(change | {"by": function()})
        known = inputs
        if rounds.hit_count > len(facts["rounds"]):
            facts["rounds"].append(trace.graph(compilations.current()))
        gdb.execute("continue", to_string=True)
    gdb.execute("kill")
    Path(out).write_text(json.dumps(facts))
