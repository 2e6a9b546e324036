"""The inlined calls, source lines and variables of C2's frames, against gdb and the VM's own report."""

import re
from itertools import groupby, pairwise

import pytest

import lab
from helpers.debugging import select_thread


def test_lines_and_inlined_calls_of_optimised_code_are_gdbs(nest17):
    select = select_thread(nest17.stop["thread"])
    target = [nest17.jdk.java, nest17.gcore]
    *_, backtrace = lab.gdb(target, select, "bt -frame-arguments none", jdk=nest17.jdk, dwarf=True)
    # gdb shows no address for a frame that continues the one before it, into which that one was inlined.
    frames = re.findall(r"^#\d+ +(0x\w+ in )?(\S+) \(.*/([\w.]+:\d+)$", backtrace, re.MULTILINE)
    expected = [
        f"  {function} ({place})" + ("" if address else ", inlined")
        for (_, function, place), (address, *_) in pairwise(frames)
    ]
    shown = lab.c2scope("explain", nest17.gcore, *nest17.jdk.options).stdout.splitlines()
    shown = [re.sub(r", \d+ times", "", line) for line in shown if re.match(r"  \w+::", line)]
    # Of a recursion only the innermost call is shown.
    expected = [next(calls) for _, calls in groupby(expected, key=lambda line: line.split()[0])]
    assert len(shown) >= 4 and any(line.endswith("inlined") for line in shown)
    assert shown == expected[: len(shown)]


@pytest.mark.debug_vm
def test_variables_are_the_nodes_of_the_vms_own_report():
    crash = lab.known_crash("bad-dominance")
    reported = re.findall(r"^(n|early|LCA)(?:\(n\))?: +(\d+) .*===", crash.console, re.MULTILINE)
    assert reported
    frame = lab.result("explain", crash)["crash"]["frames"][0]
    assert {each["name"]: each["node"] for each in frame["variables"]} == {name: int(idx) for name, idx in reported}
