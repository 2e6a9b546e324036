"""The benchmark's rows, each held against what it must reach and against its goal."""

from dataclasses import dataclass

BOTH_STARTS = "both start-ups"


@dataclass(frozen=True)
class Row:
    work: str
    measured: object
    against: object
    result: str
    must: str = ""
    holds: bool | None = None
    """Whether it reaches what it must; None for a row that is only shown."""
    goal: str = ""
    at_goal: bool | None = None
    includes: str = BOTH_STARTS
    """Whose start-up and cache are in the figures."""

    def __str__(self) -> str:
        must = {None: "", True: self.must, False: f"{self.must}: MISSED"}[self.holds]
        goal = {None: "", True: f"{self.goal}: met", False: self.goal}[self.at_goal]
        cells = (self.work, self.measured, self.against, self.includes, self.result, must, goal)
        return f"| {' | '.join(map(str, cells))} |"


HEADER = "| work | c2scope | against | includes | result | must reach | goal |\n" + "| --- " * 7 + "|"


def faster(work: str, measured: object, against: object, factor: float, must: float, goal: float, **more) -> Row:
    result = f"{factor:.1f} times as fast"
    return Row(work, measured, against, result, f"{must:g}", factor >= must, f"{goal:.3g}", factor >= goal, **more)


def at_most(
    work: str, measured: object, against: object, factor: float, must: float, goal: float | None, **more
) -> Row:
    goals = ("", None) if goal is None else (f"{goal:g}", factor <= goal)
    return Row(work, measured, against, f"{factor:.2f} times as much", f"{must:g}", factor <= must, *goals, **more)


def under(work: str, measured: object, value: float, limit: float, unit: str, includes: str = "its start-up") -> Row:
    return Row(work, measured, "", f"{value:.3g} {unit}", f"under {limit:g} {unit}", value < limit, includes=includes)
