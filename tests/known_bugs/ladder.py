"""Runs a regression test that is known to crash C2 on other releases, to find where the crash stops."""

import json
import math
import resource
import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from corpus.crashes import is_c2s, run_in

from .releases import LONG_TERM, Release, numbers, year_reported

RUNS_TO_MEASURE = 4
MOST_RUNS = 12
# A test gets three times the processor time that its crash took, and at least this.
LEAST_SECONDS = 1.2


def run(command: list[str], seconds: float, keep_in: Path | None = None) -> tuple[str, float]:
    """`crash`, `clean`, or `other` if the test fails in another way; and the processor time that it took."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    with tempfile.TemporaryDirectory() as name:
        status, used = run_in(Path(name), command, seconds)
        report = next(Path(name).glob("hs_err*"), None)
        if report and is_c2s(report):
            if keep_in:
                keep_in.mkdir(parents=True, exist_ok=True)
                shutil.copy(report, keep_in / "hs_err.log")
            return "crash", used
        return "clean" if not report and (status == 0 or (status is None and used > seconds)) else "other", used


@dataclass
class Test:
    name: str
    bug: int
    command: list[str]
    """As it crashed, `java` included."""
    crashed_on: set[tuple[int, int]]
    results: Path
    """Each run's outcome is kept there, and so is not made again."""

    def _kept(self, name: str, make) -> dict:
        file = self.results / self.name / name / "outcome.json"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(make(file.parent)))
        return json.loads(file.read_text())

    @cached_property
    def effort(self) -> dict:
        """How many `runs` without a crash, of how many `seconds`, show that it is gone."""

        def measure(_) -> dict:
            runs = [run(self.command, 3) for _ in range(RUNS_TO_MEASURE)]
            times = [used for outcome, used in runs if outcome == "crash"]
            if len(times) == len(runs):
                return {"runs": 2, "seconds": max(LEAST_SECONDS, 3 * max(times))}
            needed = math.ceil(math.log(0.01) / math.log(1 - len(times) / (len(runs) + 1))) if times else math.inf
            # Too rare a crash gets no verdict.
            return {"runs": needed if needed <= MOST_RUNS else 0, "seconds": max(LEAST_SECONDS, 3 * max(times or [0]))}

        return self._kept("effort", measure)

    def outcome_on(self, release: Release) -> str:
        def probe(folder: Path) -> dict:
            outcome = "other"
            for _ in range(self.effort["runs"]):
                outcome, _ = run([str(release.java), *self.command[1:]], self.effort["seconds"], folder)
                if outcome != "clean":
                    break
            return {"outcome": outcome}

        return "crash" if numbers(release.version) in self.crashed_on else self._kept(release.version, probe)["outcome"]

    def is_newer_than_report(self, release: Release) -> bool:
        date = self._kept(f"../dates/{release.version}", lambda _: {"year": release.year})
        return date["year"] > year_reported(self.bug)

    def first_clean(self, line: list[Release]) -> Release | None:
        """The first release of a line without the crash, after one with it."""
        known = [position for position, release in enumerate(line) if numbers(release.version) in self.crashed_on]
        line = line[max(known, default=0) :]
        if self.outcome_on(line[0]) != "crash" or self.outcome_on(line[-1]) != "clean":
            return None
        while len(line) > 2:
            middle = len(line) // 2
            halves = {"crash": line[middle:], "clean": line[: middle + 1]}
            line = halves.get(self.outcome_on(line[middle]), line[:middle] + line[middle + 1 :])
        return line[-1]


def climb(tests: list[Test], lines: dict[int, list[Release]]) -> dict[str, dict]:
    """For each test, the releases at which its crash stops. One line is installed at a time."""
    found: dict[str, dict] = {test.name: {"fixed_in": [], "stops_in": [], "fixed_from": None} for test in tests}
    for feature, line in lines.items():
        for test in tests:
            own = found[test.name]
            if own["fixed_from"] or not test.effort["runs"]:
                continue
            is_past_all_crashes = feature > max(test.crashed_on)[0]
            if is_past_all_crashes and test.is_newer_than_report(line[0]) and test.outcome_on(line[0]) == "clean":
                own["fixed_from"] = line[0].version
            elif feature in LONG_TERM and (release := test.first_clean(line)):
                own["fixed_in" if test.is_newer_than_report(release) else "stops_in"].append(release.version)
            print(feature, test.name, own, flush=True)
        for release in line:
            release.remove()
    return found
