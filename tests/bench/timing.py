"""The wall time and peak memory of whole processes."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import lab


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:.0f} MB"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.5 else f"{seconds * 1000:.3g} ms"


@dataclass
class Timed:
    command: list
    runs_a_round: int = 1
    expect: str = ""
    empty_cache: bool = False
    most_runs: int | None = None
    """For a slow peer that no row is close to."""
    times: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self) -> None:
        """The first run, under GNU time, also gives the memory and must print `expect`."""
        is_first = not self.times
        with tempfile.TemporaryDirectory() as scratch:
            peak, output = Path(scratch, "peak"), Path(scratch, "output")
            wrapper = [lab.tool("time"), "--quiet", "-f", "%M", "-o", peak] if is_first else []
            cache = {"XDG_CACHE_HOME": scratch} if self.empty_cache else {}
            with open(output if is_first else os.devnull, "wb") as sink:
                streams = {"stdin": subprocess.DEVNULL, "stdout": sink, "stderr": sink}
                start = time.perf_counter()
                status = subprocess.call([*wrapper, *self.command], env=os.environ | cache, **streams)
                self.times.append(time.perf_counter() - start)
            printed = output.read_text(errors="replace") if is_first else self.expect
            if status not in (0, 1) or self.expect not in printed:
                raise lab.LabError(f"{self.command} ended with {status}:\n{printed[-2000:]}")
            if is_first:
                self.megabytes = int(peak.read_text()) / 1024


def side_by_side(*commands: Timed, rounds: int = 3) -> list[Cost]:
    """Each one's median time. They take turns, so that a slow minute of the machine slows them all."""
    for _ in range(rounds):
        for timed in commands:
            for _ in range(timed.runs_a_round if len(timed.times) != timed.most_runs else 0):
                timed.run()
    return [Cost(statistics.median(timed.times), timed.megabytes) for timed in commands]


def measure(command: list, runs: int, expect: str = "") -> Cost:
    return side_by_side(Timed(command, expect=expect), rounds=runs)[0]
