"""What several test files share. Unlike `lab`, it may use pytest, and never runs inside a debugger."""

from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
