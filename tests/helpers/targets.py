"""Targets of the rarer kinds, and commands to try on any target."""

import json
from pathlib import Path

import lab


def scheduled() -> lab.Recording:
    """A compilation that has its blocks."""
    return lab.record(lab.product(17), lab.NEST, at="PhaseChaitin::Register_Allocate", skip=1)


def pasted_dump(recording: lab.Recording, path: Path) -> Path:
    """Some of the VM's own node lines, so that most of the graph is only mentioned, or not at all."""
    lines = lab.node_lines(recording.truth("nodes"))
    middle = next(at for at, line in enumerate(lines) if " CountedLoop " in line)
    path.write_text("\n".join(lines[max(0, middle - 20) : middle + 20]) + "\n")
    return path


def questions(target: object) -> list[list[str]]:
    """Every command that only reads, with arguments that fit this target."""
    done = lab.c2scope("find", target, "^(Phi|If|CastII)$", "--json", status=None)
    nodes = [str(node["idx"]) for node in json.loads(done.stdout).get("result", {}).get("nodes", [])] or ["0"]
    first, last = nodes[0], nodes[-1]
    lines = [
        *("threads", "explain", "verify --all", "dump-loop --body", "dump-loop --nodes", "inline", "blocks", "graph"),
        *(f"node {first} {last} --depth 2", f"bfs {last} --depth 3", "find Add", f"idom {first} {last}"),
        *("graph --format igv", "graph --format html", f"graph --format dot --node {last}"),
    ]
    return [line.split() for line in lines]
