"""What is asked of c2scope and of the VM at a stop. This runs in gdb."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

import gdb

from lab.ingdb import vm

from . import judge
from .sites import Site

# PhaseIdealLoop::dump searches the whole graph for each node that it prints.
MOST_NODES_FOR_PHASE_DUMP = 900
BFS_OPTIONS = ("+", "-", "+-", "c+", "dm+", "cdmxo+S", "cdmxo+@B", "cx-", "+A")


class Question(NamedTuple):
    comparison: str
    command: str
    ask_vm: Callable[[], str]
    compare: Callable[[str, str], Iterator[judge.Line]] = judge.in_order


class Stop:
    def __init__(self, printers: vm.Printers, site: Site, compilation: int, phase: int | None, dice: random.Random):
        self.printers, self.site, self.compilation, self.phase, self.dice = printers, site, compilation, phase, dice
        self.root = printers.field(compilation, "Compile::_root")

    def questions(self) -> Iterator[Question]:
        yield Question("verify", "c2-verify", str, errors)
        if not self.root:
            return
        if self.phase and (self.site.settled or self.site.function in TREE_HOLDS):
            yield from self.about_loops()
        if self.site.settled:
            yield from self.about_nodes()

    def about_loops(self) -> Iterator[Question]:
        printers, phase = self.printers, self.phase
        yield Question("loops", "c2-dump-loop", lambda: printers.loops(phase))
        yield Question("body", "c2-dump-loop --body", lambda: self.verbose(printers.loops, phase))
        if not self.site.settled or self.site.function not in DOMINATORS_HOLD:
            return
        if printers.field(self.compilation, "Compile::_unique", 4) <= MOST_NODES_FOR_PHASE_DUMP:
            yield Question("placed", "c2-dump-loop --nodes", lambda: printers.phase(phase))
        head = printers.field(self.dice.choice(self.loops()), "IdealLoopTree::_head")
        dump_idom = "PhaseIdealLoop::dump_idom(Node*, unsigned int) const"
        if head != self.root and printers.address(dump_idom):
            yield Question("idom", f"c2-idom {self.idx(head)}", lambda: printers.text(dump_idom, phase, head, 1000))

    def about_nodes(self) -> Iterator[Question]:
        printers, compilation, dice = self.printers, self.compilation, self.dice
        matched = self.site.phase == "mach"
        yield Question("mach" if matched else "nodes", "c2-graph", lambda: printers.nodes(compilation), judge.by_index)
        yield Question("inline", "c2-inline", lambda: printers.inline(compilation))
        if matched:
            yield Question("blocks", "c2-blocks", lambda: printers.blocks(compilation))
        node = self.wander(self.root, dice.randint(1, 8))
        depth, ctrl = dice.choice((-3, -2, -1, 1, 2, 3)), dice.random() < 0.3
        dump = f"Node::dump{'_ctrl' * ctrl}(int) const"
        command = f"c2-node {self.idx(node)} --depth={depth}{' --ctrl' * ctrl}"
        yield Question("node", command, lambda: printers.text(dump, node, depth % 2**32))
        dump_bfs = "Node::dump_bfs(int, Node*, char const*) const"
        if printers.address(dump_bfs):
            options, distance = dice.choice(BFS_OPTIONS), dice.randint(1, 5)
            target = self.wander(node, distance) if "A" in options or dice.random() < 0.2 else 0
            command = f"c2-bfs {self.idx(node)} --depth {distance} --options={options}"
            command += f" --to {self.idx(target)}" if target else ""
            yield Question(
                "bfs", command, lambda: printers.text(dump_bfs, node, distance, target, self.string(options))
            )

    def loops(self) -> list[int]:
        found, pending = [], [self.printers.field(self.phase, "PhaseIdealLoop::_ltree_root")]
        while pending:
            if loop := pending.pop():
                found.append(loop)
                pending += [self.printers.field(loop, f"IdealLoopTree::{link}") for link in ("_child", "_next")]
        return found

    def long_loops(self) -> int:
        """The VM's line for a long counted loop doesn't say that it is one."""
        vtables = (vm.word(self.printers.field(loop, "IdealLoopTree::_head")) for loop in self.loops())
        return sum("LongCountedLoopNode" in gdb.execute(f"info symbol {v}", to_string=True) for v in vtables)

    def idx(self, node: int) -> int:
        return self.printers.field(node, "Node::_idx", 4)

    def wander(self, node: int, steps: int) -> int:
        """A node up to `steps` random inputs away."""
        for _ in range(steps):
            edges, count = self.printers.field(node, "Node::_in"), self.printers.field(node, "Node::_cnt", 4)
            inputs = [vm.word(edges + 8 * i) for i in range(count)]
            node = self.dice.choice([n for n in inputs if n and n != self.root] or [node])
        return node

    def string(self, text: str) -> int:
        address = self.printers.value("malloc", len(text) + 1)
        gdb.selected_inferior().write_memory(address, text.encode() + b"\0")
        return address

    def verbose(self, printer: Callable[[int], str], receiver: int) -> str:
        flag = self.printers.address("Verbose")
        gdb.selected_inferior().write_memory(flag, b"\1")
        text = printer(receiver)
        gdb.selected_inferior().write_memory(flag, b"\0")
        return text


# Unsettled, but with a loop tree that the VM can print.
TREE_HOLDS = {"PhaseIdealLoop::build_loop_early", "PhaseIdealLoop::split_thru_phi"}
# Before the round has changed the control flow.
DOMINATORS_HOLD = {"PhaseIdealLoop::split_if_with_blocks", "IdealLoopTree::loop_predication"}


def errors(_: str, ours: str) -> Iterator[judge.Line]:
    """Every stop is healthy, so each `***` line of `verify` is a false alarm."""
    alarms = [line for line in ours.splitlines() if line.startswith("*** ")]
    if alarms:
        yield judge.Line(judge.FALSE, alarms[0].split()[1].strip(":"), "", "\n".join(alarms[:5]))
    else:
        yield judge.Line(judge.EQUAL, "", "", "")
