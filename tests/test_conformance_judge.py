"""The conformance figures mean something only if the judge tells lacking text from false text."""

import pytest

from conformance import judge

VM = " 91  Phi  === 90 12 -1  [[ 92 ]]  #int:-3..7 !jvms: Nest::kernel @ bci:4 (line 7)"


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        (VM, judge.EQUAL),
        (VM.replace("  [[", " [["), judge.SPACING),
        (VM.split(" !jvms")[0], judge.LACKS),
        (VM.replace("line 7", "line unknown"), judge.LACKS),
        (VM.replace("-3", "3"), judge.FALSE),
        (VM.replace("..7", "..70"), judge.FALSE),
        (VM.replace(" 12 ", " "), judge.FALSE),
        (VM.replace("[[ 92 ]]", "[[ ]]"), judge.FALSE),
        (VM + " #tripcount", judge.FALSE),
        ("# no such node", judge.MISSING),
    ],
)
def test_node_line(ours, verdict):
    assert [(line.verdict, line.subject) for line in judge.by_index(VM, ours)] == [(verdict, "Phi")]


def test_a_loop_line_may_lack_nothing():
    vm = "Loop: N0/N0  has_sfpt\n  Loop: N9/N7  predicated has_call\n"
    ours = "# context\nLoop: N0/N0  has_sfpt\n  Loop: N9/N7  has_call\n  Loop: N5/N4\n"
    assert [line.verdict for line in judge.in_order(vm, ours)] == [judge.EQUAL, judge.FALSE, judge.FALSE]
