"""Pick lines out of an answer."""

import re

LOOP = re.compile(r"^( *)Loop: N(\d+|\?)/N(\d+|\?)(?: .*)?$", re.MULTILINE)
NODE = re.compile(r"^ *(\d+)\s+(\w+)\s+===", re.MULTILINE)


def loop_lines(text: str) -> list[str]:
    return [match[0] for match in LOOP.finditer(text)]


def loop_shape(source: str | list[dict]) -> list[tuple[int, str, str]]:
    """The depth, head and tail of each loop, from printed text or from the `loops` of a walk."""
    if isinstance(source, str):
        return [(len(indent) // 2, head, tail) for indent, head, tail in LOOP.findall(source)]
    return [(loop["depth"], str(loop["head"]), str(loop["tail"])) for loop in source]


def node_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if "===" in line]


def node_indices(text: str, name: str | None = None) -> list[int]:
    """Of the node lines, in their order; with a `name`, only of that class."""
    return [int(idx) for idx, found in NODE.findall(text) if name in (None, found)]


def fault_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.startswith("*** ")]


def without_context(text: str) -> list[str]:
    return [line for line in text.splitlines() if not line.startswith("# ")]
