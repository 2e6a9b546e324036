"""Make the tapes of a program, once. c2scope has no part in this."""

import json
import sys
import time
from pathlib import Path

import lab
from lab.second_opinion import gdb_command, in_gdb, run_for

from .programs import Program

# Raise this when a change to the sites, the questions or the tape makes the cached tapes wrong.
RECIPE_VERSION = 1
MOST_RESTARTS = 3


def record(jdk: lab.Jdk, program: Program, seed: int = 0) -> Path:
    """A folder with a tape and an outcome for each JVM. When one dies, the next goes on from the next compilation."""
    command = program.workload.command(jdk)
    plan = program._asdict() | {"workload": command, "seed": f"{jdk} {seed}", "first": 1}

    def make(folder: Path) -> None:
        began, left = time.monotonic(), plan | {"offsets": lab.offsets(jdk)}
        for run in range(MOST_RESTARTS + 1):
            out = folder / f"{run}.json"
            call = in_gdb("conformance.session.main", left | {"tape": f"{run}.tape"}, out.name)
            gdb = [*gdb_command(), *call, "--args", *command]
            timeout = 10 * program.seconds + 1200
            run_for(out, gdb, folder / "vm.out", timeout, cwd=folder, env=program.workload.environment)
            outcome = json.loads(out.read_text())
            left |= {"first": outcome["compilations"] + 1, "stops": left["stops"] - outcome["stops"]}
            if not outcome["death"] or left["stops"] <= 0:
                break
        stops = program.stops - left["stops"]
        print(f"{jdk} {program.name}: recorded {stops} stops in {time.monotonic() - began:.0f} s", file=sys.stderr)

    return lab.cached(f"tapes/{jdk}-{program.name}", (RECIPE_VERSION, jdk.identity, plan), make)


def deaths(folder: Path) -> list[str]:
    outcomes = (json.loads(path.read_text()) for path in sorted(folder.glob("*.json")))
    return [" < ".join(outcome["death"]) for outcome in outcomes if outcome["death"]]
