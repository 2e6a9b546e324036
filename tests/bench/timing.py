"""The wall time and peak memory of whole processes."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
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


def measure(command: list, runs: int, expect: str = "", empty_cache: bool = False) -> Cost:
    """The median time of `runs` runs. The first, under GNU time, also gives the memory and must print `expect`."""
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        peak, output = Path(scratch, "peak"), Path(scratch, "output")
        for run in range(runs):
            wrapper = [] if run else [lab.tool("time"), "--quiet", "-f", "%M", "-o", peak]
            cache = {"XDG_CACHE_HOME": f"{scratch}/cache{run}"} if empty_cache else {}
            with open(os.devnull if run else output, "wb") as sink:
                streams = {"stdin": subprocess.DEVNULL, "stdout": sink, "stderr": sink}
                start = time.perf_counter()
                status = subprocess.call([*wrapper, *command], env=os.environ | cache, **streams)
                times.append(time.perf_counter() - start)
            if status not in (0, 1) or (not run and expect not in output.read_text(errors="replace")):
                raise lab.LabError(f"{command} ended with {status}:\n{output.read_text(errors='replace')[-2000:]}")
        return Cost(statistics.median(times), int(peak.read_text()) / 1024)
