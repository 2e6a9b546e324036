"""Stop product JVMs all over C2, and compare what c2scope says there with and without the DWARF."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import lab
from conformance import tape
from conformance.programs import Program
from lab.second_opinion import driver_command, in_gdb, run_for

# With how many calls pass before the stop.
STOPS = {
    "ConnectionGraph::compute_escape": 2,
    "PhaseIdealLoop::build_loop_late": 9,
    "IdealLoopTree::iteration_split": 14,
    "PhaseIdealLoop::do_unroll": 3,
    "PhaseMacroExpand::expand_macro_nodes": 4,
    "Compile::final_graph_reshaping": 6,
    "PhaseCFG::remove_empty_blocks": 1,
}
GAP = "<unknown>"


def cores(jdk: lab.Jdk, program: Program) -> Iterator[Path]:
    """One file, which shows each stop in turn."""
    command = program.workload.command(jdk)

    def make(folder: Path) -> None:
        gdb = [*driver_command(jdk), *in_gdb("without_dwarf.ingdb.main", STOPS, "stops.tape"), "--args", *command]
        run_for(folder / "stops.tape", gdb, folder / "vm.out", cwd=folder, env=program.workload.environment)

    folder = lab.cached(f"tapes/{jdk}-{program.name}", (jdk.identity, command, STOPS), make)
    with tempfile.TemporaryDirectory() as scratch:
        projector = tape.Projector(Path(scratch, "core"))
        for frame in tape.entries(folder / "stops.tape"):
            projector.show(frame)
            yield projector.core


def verdict(line: str, whole: str | None) -> str:
    """A line lacks text if it shows where, and all the rest stands in the whole line, in order."""
    if line == whole:
        return "equal"
    pattern = ".*".join(re.escape(part.strip()) for part in line.split(GAP))
    return "lacks" if whole and GAP in line and re.fullmatch(pattern, whole.strip()) else "false"


def compare(jdk: lab.Jdk, core: Path, cold: dict[str, str]) -> tuple[Counter, list[str]]:
    """Counts by kind of line and verdict, and the lines that are not equal."""
    counts, differences = Counter(), []
    for command, kind, pick in (("graph", "nodes", lab.node_lines), ("dump-loop", "loops", lab.loop_lines)):
        whole, without = lab.c2scope(command, core, *jdk.options), lab.c2scope(command, core, env=cold)
        assert "# no DWARF" in without.stdout and "# no DWARF" not in whole.stdout
        theirs, ours = pick(whole.stdout), pick(without.stdout)
        counts[kind, "missing"] += abs(len(theirs) - len(ours))
        for line, other in zip(ours, theirs, strict=False):
            counts[kind, verdict(line, other)] += 1
            if line != other:
                differences.append(f"{verdict(line, other)}:\n  {other}\n  {line}")
    return counts, differences
