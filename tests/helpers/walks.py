"""Hold an answer against a debugger's own walk of the same core."""

import re

import lab

NODE_WITH_INPUTS = re.compile(r"^ *(\d+)\s+(\w+)\s+===([^[|]*)(?:\|([^[]*))?\[\[", re.MULTILINE)


def assert_graph(text: str, walk: dict) -> None:
    """c2scope also shows nodes that only outputs lead to, which a walk leaves out."""

    def edges(words: str) -> list[int | None]:
        return [None if word == "_" else int(word) for word in re.findall(r"\b(?:\d+|_)\b", words)]

    ours = {int(idx): rest for idx, *rest in NODE_WITH_INPUTS.findall(text)}
    for node in walk["nodes"]:
        name, inputs, precedence = ours[node["idx"]]
        assert (f"{name}Node", edges(inputs)) == (node["class"], node["inputs"]), node
        if "precedence" in node:  # lldb's walk doesn't read them
            assert edges(precedence) == node["precedence"], node
    assert not lab.fault_lines(text)


def assert_tree_from_dwarf(recording: lab.Recording, *target: object, **options) -> None:
    """`target` is the recording's core or a copy, with a way to the DWARF that must work."""
    text = lab.c2scope("dump-loop", *target, **options).stdout
    assert lab.loop_shape(text) == lab.loop_shape(recording.walk["loops"])
    assert "no DWARF" not in text and "inferred" not in text and "recomputed" not in text
