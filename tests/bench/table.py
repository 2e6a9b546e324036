"""The benchmark's rows, each held against what it must reach and against its goal."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    against: str
    result: str
    holds: bool | None = None
    """Whether it reaches what it must; None for a row that is only shown."""
    at_goal: bool | None = None

    def __str__(self) -> str:
        verdict = {None: "", True: "yes", False: "NO"}[self.holds]
        goal = {None: "", True: "yes", False: "no"}[self.at_goal]
        return f"| {self.work} | {self.measured} | {self.against} | {self.result} | {verdict} | {goal} |"


HEADER = "| work | c2scope | against | result | must reach | goal |\n| --- | --- | --- | --- | --- | --- |"


def faster(work: str, measured: object, against: object, factor: float, must: float, goal: float) -> Row:
    return Row(work, str(measured), str(against), f"{factor:.1f} times as fast", factor >= must, factor >= goal)


def at_most(work: str, measured: object, against: object, factor: float, must: float, goal: float | None) -> Row:
    at_goal = None if goal is None else factor <= goal
    return Row(work, str(measured), str(against), f"{factor:.2f} times as much", factor <= must, at_goal)
