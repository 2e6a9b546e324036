"""On product builds, where the VM has no printers, every node is held against gdb's walk of the same core."""

import re

import pytest

import lab

NODE = re.compile(r"^ *(\d+)\s+(\w+)\s+===([^[|]*)(?:\|([^[]*))?\[\[", re.MULTILINE)


def printed(recording: lab.Recording) -> dict[int, tuple]:
    def edges(text: str) -> list[int | None]:
        return [None if word == "_" else int(word) for word in re.findall(r"\d+|_", text)]

    text = lab.c2scope("graph", recording.gcore, *recording.jdk.options).stdout
    assert "\n*** " not in text
    return {int(idx): (f"{name}Node", edges(ins), edges(more)) for idx, name, ins, more in NODE.findall(text)}


def assert_equals_walk(recording: lab.Recording) -> None:
    """c2scope also shows nodes that only outputs lead to, which the walk leaves out."""
    ours = printed(recording)
    for node in recording.walk["nodes"]:
        assert ours.get(node["idx"]) == (node["class"], node["inputs"], node["precedence"]), node["idx"]


@pytest.mark.parametrize(("workload", "skip"), [(lab.NEST, 5), (lab.OSR, 0)], ids=["nested", "osr"])
def test_loops(product, workload, skip):
    recording = lab.record(product, workload, skip=skip, crash=True)
    assert len(recording.walk["nodes"]) > 100
    assert_equals_walk(recording)


@pytest.mark.long
def test_a_large_graph():
    recording = lab.record_wide()
    assert len(recording.walk["nodes"]) > 50_000
    assert_equals_walk(recording)
