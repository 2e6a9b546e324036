"""Holds what `explain` prints against a label."""

import re
from typing import NamedTuple

import c2scope
import lab

from .crashes import Crash
from .labels import Label

# These say how the code failed, and claim nothing about the graph.
SYMPTOMS = {"bad-pointer", "wrong-class", "missing-ctrl"}


class Score(NamedTuple):
    matches: bool
    """The first `***` line names one of the label's invariants, and a node of one of its classes."""
    misleads: bool
    """There is a `***` line, and it is neither a match nor a symptom at such a node or its neighbour."""
    shows_node: bool
    """The screen has the line of such a node or of its neighbour."""
    line: str


def score(crash: Crash, label: Label) -> Score:
    screen = lab.c2scope("explain", *crash.target).stdout
    debug_dirs = [crash.jdk.debug_dir] if crash.jdk.level == "product" else []
    compilation = c2scope.open(crash.core, debug_dir=debug_dirs).crash.compilation

    def is_faulty(node: c2scope.Node) -> bool:
        return any(node.is_a(name) for name in label.nodes)

    def is_near(node: c2scope.Node) -> bool:
        # A constant's users are all over the graph.
        neighbours = [*node.inputs, *([] if node.is_a("Con") else node.outputs)]
        return is_faulty(node) or any(isinstance(other, c2scope.Node) and is_faulty(other) for other in neighbours)

    def nodes(pattern: str, text: str) -> list[c2scope.Node]:
        return [compilation[idx] for idx in map(int, re.findall(pattern, text, re.M)) if idx in compilation]

    line = next(iter(lab.fault_lines(screen)), "")
    check, named = line[4:].partition(":")[0], nodes(r"(?<![\w(/.-])o?(\d+) [A-Za-z]", line)
    # A node that C2 has removed may be known by its class alone.
    matches = check in label.checks and (any(map(is_faulty, named)) or any(f"the {it} " in line for it in label.nodes))
    is_symptom = check in SYMPTOMS and any(map(is_near, named))
    shows_node = any(map(is_near, nodes(r"^ *o?(\d+)\s+\S+\s+===", screen)))
    return Score(matches, bool(line) and not matches and not is_symptom, shows_node, line)
