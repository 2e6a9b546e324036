"""Pick HotSpot's lines out of an answer."""

import re

LOOP = re.compile(r"^( *)Loop: N(\d+|\?)/N(\d+|\?)(?: .*)?$", re.MULTILINE)


def loop_lines(text: str) -> list[str]:
    return [match[0] for match in LOOP.finditer(text)]


def loop_shape(source: str | list[dict]) -> list[tuple[int, str, str]]:
    """The depth, head and tail of each loop, from printed text or from the `loops` of a walk."""
    if isinstance(source, str):
        return [(len(indent) // 2, head, tail) for indent, head, tail in LOOP.findall(source)]
    return [(loop["depth"], str(loop["head"]), str(loop["tail"])) for loop in source]
