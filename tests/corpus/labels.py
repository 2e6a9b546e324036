"""What a right answer says about each bug."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Label(NamedTuple):
    """labels.toml says what the fields mean."""

    bug: int
    test: str
    jvms: list[str]
    fault: str
    checks: list[str]
    nodes: list[str]
    steps: Sequence[str] = ()


TABLE = tomllib.loads(Path(__file__).with_name("labels.toml").read_text())
LABELS = {int(bug): Label(int(bug), **fields) for bug, fields in TABLE.items()}
