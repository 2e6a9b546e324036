"""On product builds, where the VM has no printers, every node is held against gdb's walk of the same core."""

import pytest

import lab
from helpers.walks import assert_graph


def assert_equals_walk(recording: lab.Recording) -> None:
    assert_graph(lab.c2scope("graph", recording.gcore, *recording.jdk.options).stdout, recording.walk)


@pytest.mark.parametrize(("workload", "skip"), [(lab.NEST, lab.NEST_SKIP), (lab.OSR, 0)], ids=["nested", "osr"])
def test_a_graph_with_loops(product, workload, skip):
    recording = lab.record(product, workload, skip=skip, crash=True)
    assert len(recording.walk["nodes"]) > 100
    assert_equals_walk(recording)


@pytest.mark.long
def test_a_large_graph():
    recording = lab.record_wide()
    assert len(recording.walk["nodes"]) > 50_000
    assert_equals_walk(recording)
