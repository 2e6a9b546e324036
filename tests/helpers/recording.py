"""Recordings of real compilations."""

import os
import re
import resource
from pathlib import Path

import lab

# What TraceLoopOpts prints at the start of a line, before it transforms a loop.
LOGGED = re.compile(
    r"^(Counted|Parallel IV|Predicate IC|Predicate RC|PeelMainPost|PreMainPost|Peel|PostVector|PostScalarRce|Unroll"
    r"|MaxUnroll|RangeCheck|Empty|OneIteration|ArrayFill|CMOV|PartialPeel|Unswitch|SplitIf|SuperWord::output"
    r"|PredicatesOff)\b(?:.*?Loop: N(\d+)/)?",
    re.MULTILINE,
)


def without_cores() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def record(jdk: lab.Jdk, workload: lab.Workload, folder: Path, *options: object, status: int | None = 0):
    """Writes run.c2s into the folder, and returns the finished process."""
    arguments = ["record", "-o", "run.c2s", *jdk.options, *options, "--", *workload.command(jdk)]
    environment = workload.environment | {"PATH": os.environ["PATH"]}
    return lab.c2scope(*arguments, cwd=folder, env=environment, status=status, preexec_fn=without_cores)


def steps_of(recording: Path) -> list[dict]:
    return lab.result("steps", recording)["steps"]
