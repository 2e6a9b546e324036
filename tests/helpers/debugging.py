"""Run a JVM under gdb or lldb with c2scope loaded, and read what the live commands print."""

import json
import os
import re
import tempfile
from pathlib import Path

import lab
from lab.second_opinion import driver_command, in_gdb, run_for

PENDING = "set breakpoint pending on"
# The JVM raises signals of its own as it runs.
PASS_SIGNALS = "handle all nostop noprint pass"
PASS_SIGNALS_IN_LLDB = "process handle SIGSEGV -n false -p true -s false"

# With -Xcomp there is no profile, so every run builds the same graph. The low limits make C2 renumber it.
EXITS = lab.java(
    "Exits", "-Xcomp", "-XX:MaxNodeLimit=2000", "-XX:NodeLimitFudgeFactor=40", *lab.compile_only("Exits::pick")
)
TRACER = Path(lab.__file__).parent / "ingdb/trace.py"
TRACED_FIELDS = (
    *("Node::_in", "Node::_max", "Node::_idx", "Compile::_root", "Compile::_unique"),
    *("Node_Array::_nodes", "PhaseTransform::_nodes", "PhaseIdealLoop::_loop_or_ctrl"),
    *("PhaseIdealLoop::_idom", "PhaseIdealLoop::_dom_depth"),
)
CHANGE = re.compile(r"in\((\d+)\) of (\d+) \w+ has changed from (?:(\d+) \w+|null) to (?:(\d+) \w+|null)$", re.M)


def plain_trace(jdk: lab.Jdk, kind: str = "inputs") -> dict:
    """What gdb alone sees of EXITS; see lab/ingdb/trace.py."""

    def make(folder: Path) -> None:
        call = in_gdb(f"lab.ingdb.trace.{kind}", lab.offsets(jdk, TRACED_FIELDS), str(folder / "trace.json"))
        gdb = [*driver_command(jdk), *call, "--args", *EXITS.command(jdk)]
        run_for(folder / "trace.json", gdb, folder / "gdb.out", cwd=folder, env=EXITS.environment)

    folder = lab.cached(f"traces/{jdk}-{kind}", (jdk.identity, EXITS.command(jdk), TRACER.read_text()), make)
    return json.loads((folder / "trace.json").read_text())


def debug(debugger, jdk: lab.Jdk, workload: lab.Workload, *commands: str, **options) -> list[str]:
    """What each command prints. The JVM is not started, and a crash leaves its files in a temporary folder."""
    target = ["--args" if debugger is lab.gdb else "--", *workload.command(jdk)]
    environment = workload.environment | {"PATH": os.environ["PATH"]}
    with tempfile.TemporaryDirectory() as folder:
        return debugger(target, *commands, jdk=jdk, env=environment, cwd=folder, **options)


def select_thread(thread: int) -> str:
    """gdb's command to select a thread by its system id."""
    return f"python next(t for t in gdb.selected_inferior().threads() if t.ptid[1] == {thread}).switch()"


def changes(stops: list[str]) -> list[dict]:
    """In the form of the plain trace, with the frames that were printed for each."""
    keys = ("slot", "node", "old", "new")
    return [
        {key: int(value) if value else None for key, value in zip(keys, found, strict=True)} | {"frames": frames(stop)}
        for stop in stops
        for found in CHANGE.findall(stop)
    ]


def frames(stop: str) -> list[str]:
    return re.findall(r"^#   in ([^\s,]+)", stop, re.M)


def until(stops: list[str], text: str) -> list[str]:
    """The stops up to the first that says `text`."""
    assert any(text in stop for stop in stops), "\n".join(stops)
    return stops[: 1 + next(at for at, stop in enumerate(stops) if text in stop)]
