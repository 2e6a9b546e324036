"""What `record` costs, and what it costs to open one step of a recording."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import lab

from .table import Row, under
from .timing import Timed, side_by_side

# So many loops give about 2,000 nodes and 100 steps.
LOOPS = 6


def rows(jdk: lab.Jdk) -> Iterator[Row]:
    c2scope, java = lab.tool("c2scope"), lab.wide(LOOPS).command(jdk)
    with tempfile.TemporaryDirectory() as folder:
        file, plain = Path(folder, "run.c2s"), Path(folder, "plain.c2s")
        record = [c2scope, "record", "-o", file, "--method=Wide::kernel", *jdk.options, "--", *java]
        lab.run(record)
        ours, alone = side_by_side(Timed(record, expect="steps of Wide::kernel"), Timed(java))
        steps = lab.result("steps", file)["steps"]
        work = f"`record`, {len(steps)} steps of up to {max(step['live_nodes'] for step in steps):,} nodes"
        yield under(f"{work}: more than the plain run", ours, ours.seconds - alone.seconds, 3, "s", "gdb's start-up")
        yield under("The same: the file", "", file.stat().st_size / 1e6, 1, "MB", "")

        def cost_beyond_a_snapshot(number: int) -> float:
            lab.c2scope("save", file, "--step", number, "--keep-constants", "-o", plain)
            commands = ([c2scope, "node", file, "0", f"--step={number}"], [c2scope, "node", plain, "0"])
            step, snapshot = side_by_side(*(Timed(command) for command in commands))
            return step.seconds - snapshot.seconds

        worst = max(map(cost_beyond_a_snapshot, range(len(steps), 0, -5)))
        yield under("Opening a step, the worst of every fifth: more than its snapshot", "", 1000 * worst, 50, "ms")
