"""`dump-loop` against gdb's walk of the same core, and against the VM's own printer."""

import re

import pytest

import lab
from helpers.marks import long
from lab import loop_lines, loop_shape

STOPS = {"nested": (lab.NEST, lab.NEST_SKIP), "osr": (lab.OSR, 0), "unicode": (lab.UNICODE, 0)}
each_debug_level = pytest.mark.parametrize("build", ["slowdebug17", *long("fastdebug17")])


@pytest.mark.parametrize("stop", STOPS)
def test_product_tree_equals_gdbs_walk(product, stop):
    workload, skip = STOPS[stop]
    recording = lab.record(product, workload, skip=skip, crash=True)
    expected = loop_shape(recording.walk["loops"])
    assert max(depth for depth, _, _ in expected) >= 2
    task = re.search(r"Current CompileTask:\n.* (\S+::\S+(?: @ \d+)?) ", recording.hs_err.read_text(errors="replace"))
    method = "Unicode::größe合計𝛑" if stop == "unicode" else task[1]
    for core in (recording.core, recording.gcore):
        text = lab.c2scope("dump-loop", core, *product.options).stdout
        assert loop_shape(text) == expected
        assert not lab.fault_lines(text)
        context = text.splitlines()[0]
        assert context.startswith((f"# JDK {product.version}.", f"# JDK {product.version}-ea"))
        assert f"thread {recording.stop['thread']}" in context and method in context


def test_large_tree_equals_gdbs_walk():
    recording = lab.record_wide()
    assert len(recording.walk["loops"]) > 500
    assert loop_shape(lab.c2scope("dump-loop", recording).stdout) == loop_shape(recording.walk["loops"])


@pytest.mark.debug_vm
@each_debug_level
def test_lines_equal_the_vms(build):
    recording = lab.record_nest(lab.named(build))
    assert loop_lines(lab.c2scope("dump-loop", recording).stdout) == recording.truth("loops").splitlines()


@pytest.mark.debug_vm
@each_debug_level
def test_is_loop_crash_marks_the_region(build):
    recording = lab.known_crash("is-loop", lab.named(build))
    text = lab.c2scope("dump-loop", recording).stdout
    assert loop_shape(text) == loop_shape(recording.walk["loops"])
    classes = {node["idx"]: node["class"] for node in recording.walk["nodes"]}
    [region] = [loop["head"] for loop in recording.walk["loops"] if classes[loop["head"]] == "RegionNode"]
    [fault] = lab.fault_lines(text)
    assert f"{region} Region" in fault and "not a Loop" in fault


@pytest.mark.debug_vm
@each_debug_level
def test_found_sfpt_crash_prints_the_line_that_the_vm_died_on(build):
    recording = lab.known_crash("found-sfpt", lab.named(build))
    text = lab.c2scope("dump-loop", recording).stdout
    assert loop_shape(text) == loop_shape(recording.walk["loops"])
    trace = recording.console.partition("# To suppress")[0]
    *whole, cut_short = trace[trace.rindex("Loop: N0/N0") :].splitlines()
    assert loop_lines(text)[:-1] == whole
    assert loop_lines(text)[-1].startswith(cut_short) and loop_lines(text)[-1].endswith("strip_mined")


@pytest.mark.debug_vm
def test_a_phase_that_only_verifies_has_a_tree_too():
    recording = lab.known_crash("bad-dominance")
    assert loop_shape(lab.c2scope("dump-loop", recording).stdout) == loop_shape(recording.walk["loops"])


def test_a_finished_phase_is_not_taken_for_a_live_one(product):
    recording = lab.record(product, lab.NEST, at="PhaseMacroExpand::expand_macro_nodes", skip=1)
    done = lab.c2scope("dump-loop", recording, status=None)
    assert "macro expansion" in done.stdout + done.stderr
    assert done.returncode == 2 or "recomputed" in done.stdout


def subtree(loops: list[dict], top: int) -> list[dict]:
    ends = (at for at in range(top + 1, len(loops)) if loops[at]["depth"] <= loops[top]["depth"])
    return loops[top : next(ends, None)]


def test_a_subtree_by_index_or_address(nest17):
    loops = nest17.walk["loops"]
    head = next(node for node in nest17.walk["nodes"] if node["idx"] == loops[2]["head"])
    expected = loop_shape(subtree(loops, 2))
    assert 1 < len(expected) < len(loops) - 2
    for name in (head["idx"], f"N{head['idx']}", hex(head["address"]), hex(loops[2]["address"])):
        assert loop_shape(lab.c2scope("dump-loop", nest17, name).stdout) == expected


def test_a_subtree_by_expression(truth17):
    address, *answers = lab.gdb(truth17, "output/d this", "c2-dump-loop this", "c2-dump-loop this->_head", dwarf=True)
    loops = truth17.walk["loops"]
    expected = loop_shape(subtree(loops, [loop["address"] for loop in loops].index(int(address))))
    assert [loop_shape(answer) for answer in answers] == [expected, expected]


def test_a_body_holds_its_head(nest17):
    known = {node["idx"] for node in nest17.walk["nodes"]}
    loops = nest17.walk["loops"]
    lines = loop_lines(lab.c2scope("dump-loop", nest17, "--body").stdout)
    for at in range(1, len(loops)):
        body = {int(idx) for idx in re.search(r"body=\{(.*?)\}", lines[at])[1].split()}
        if len(subtree(loops, at)) == 1:  # C2 keeps the bodies of innermost loops only
            assert loops[at]["head"] in body and len(body & known) > 5
