"""Real crashes of unmodified JVMs, and how many of them `explain` diagnoses. docs/testing.md has the method."""

from .crashes import Crash, crash, jvm_named
from .labels import LABELS, Label
from .scoring import Score, score

__all__ = ["LABELS", "Crash", "Label", "Score", "crash", "jvm_named", "score"]
