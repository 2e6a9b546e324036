"""Reading a recording: steps, differences, histories, IGV, the API and `save`."""

import re
from collections import Counter

import pytest

import c2scope
import lab
from helpers import igv
from helpers.recording import record, steps_of
from helpers.snapshots import unpacked


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    record(lab.product(17), lab.RENUMBERED_NEST, folder, "--method=Nest::kernel")
    return folder / "run.c2s"


def first(recording, name):
    return next(step for step in steps_of(recording) if step["name"] == name)


def test_a_step_is_the_graph_that_gdb_sees_when_that_function_returns(recording):
    jdk, number = lab.product(17), first(recording, "PreMainPost")["number"]
    stop = ["set breakpoint pending on", "handle SIGSEGV nostop noprint", "break PhaseIdealLoop::insert_pre_post_loops"]
    said = lab.gdb(["--args", *lab.RENUMBERED_NEST.command(jdk)], *stop, "run", "finish", "c2-graph", jdk=jdk)

    def shapes(text):
        return [line.partition("]]")[0] for line in lab.node_lines(text)]

    assert shapes(lab.c2scope("graph", recording, "--step", number).stdout) == shapes(said[-1]) != []


def test_a_steps_difference_starts_with_a_summary_that_the_graphs_bear_out(recording):
    step = first(recording, "Unroll")
    before, after = (c2scope.open(recording, step=step["number"] - back).compilation() for back in (1, 0))
    new = Counter(node.name for node in after if node.idx not in before)
    lines = lab.c2scope("diff", recording, "--step", step["number"]).stdout.splitlines()
    assert lines[0].startswith(f"# step {step['number']}, Unroll of N{step['loop_head']}, in round ")
    assert f"{new.total()} added" in lines[0] and step["added"] == new.total()
    assert lines[1].startswith(f"#   added: {new.most_common(1)[0][1]} ")
    assert (
        len(lab.result("diff", recording, "--step", step["number"] - 1, "--to", step["number"])["added"]) == new.total()
    )


def test_a_nodes_history_tells_its_original_and_its_end(recording):
    step = first(recording, "PreMainPost")
    after = c2scope.open(recording, step=step["number"]).compilation()
    pre = next(node for node in after.of_class("CountedLoop") if f"pre of N{step['loop_head']}" in str(node))
    events = lab.result("node", recording, pre.idx, "--step", step["number"], "--history")["history"]
    assert (events[0]["kind"], events[0]["step"]["number"]) == ("made", step["number"])
    assert events[0]["cloned_from"]["idx"] == step["loop_head"] and events[-1]["kind"] == "removed"
    assert pre.history() == events
    text = lab.c2scope("node", recording, pre.idx, "--step", step["number"], "--history").stdout
    assert f"cloned from {step['loop_head']} CountedLoop" in text


def test_a_matched_node_tells_its_ideal_one(recording):
    matched = c2scope.open(recording, step=first(recording, "matching")["number"]).compilation()
    assert matched.of_class("Ret")[0].history()[0]["matched_from"]["class"] == "Return"


@pytest.mark.debug_vm
def test_igv_gets_one_group_in_which_an_id_outlasts_renumbering(recording, tmp_path):
    lab.c2scope("graph", recording, "-o", tmp_path / "run.xml")
    [graphs], steps = igv.load(tmp_path / "run.xml"), steps_of(recording)
    assert len(graphs) == len(steps) and len({graph.group for graph in graphs}) == 1
    position = first(recording, "renumber")["number"] - 1
    before, after = graphs[position - 1].nodes, graphs[position].nodes
    assert after.keys() <= before.keys() and all(before[id].name == node.name for id, node in after.items())
    assert any(before[id].idx != node.idx for id, node in after.items())


def test_a_script_goes_through_the_steps(recording):
    steps = c2scope.open(recording).steps()
    for step, listed in zip(steps, steps_of(recording), strict=True):
        assert listed.keys() == {name for name in dir(step) if not name.startswith("_")} - {"compilation"}
        assert all(getattr(step, key) == value for key, value in listed.items() if not isinstance(value, list))
    assert sum(node.presence == "live" for node in steps[20].compilation()) == steps[20].live_nodes


def test_a_loop_lists_what_reached_it_and_why_it_was_not_vectorised(tmp_path):
    source = """public class Branchy {
        static void test(int[] a) { for (int i = 0; i < a.length; i++) { if (a[i] > 5) a[i] = 0; else a[i]++; } }
        public static void main(String[] args) { int[] a = new int[999]; for (int i = 0; i < 20000; i++) test(a); }
    }"""
    record(lab.product(25), lab.Workload("Branchy", source, (lab.NO_OSR,)), tmp_path, "--method=Branchy::test")
    text = lab.c2scope("steps", tmp_path / "run.c2s", "--loops").stdout
    assert re.search(r"^Loop N.*\n  step \d+, Counted of (.*\n)+  step \d+, Unroll of ", text, re.M), text
    assert "Loop N0" not in text
    # The VM's own words, from its source.
    assert "SuperWord was refused by VLoop::check_preconditions_helper: control flow in loop not allowed" in text


def test_a_saved_recording_has_every_step_and_no_name_or_constant(recording, tmp_path):
    assert b"Nest" in unpacked(recording) and b"<withheld>" not in unpacked(recording)
    lab.c2scope("save", recording, "-o", tmp_path / "safe.c2s", "--anonymize")
    assert b"Nest" not in unpacked(tmp_path / "safe.c2s") and b"int:<withheld>" in unpacked(tmp_path / "safe.c2s")
    assert steps_of(tmp_path / "safe.c2s") == steps_of(recording)
    lab.c2scope("save", recording, "-o", tmp_path / "one.c2s", "--step=9")
    assert "after step 9, " in lab.c2scope("dump-loop", tmp_path / "one.c2s").stdout


def test_a_recording_that_is_cut_off_opens_up_to_its_last_step(recording, tmp_path):
    (tmp_path / "cut.c2s").write_bytes(recording.read_bytes()[: recording.stat().st_size // 2])
    steps = steps_of(tmp_path / "cut.c2s")
    assert 5 < len(steps) < len(steps_of(recording)) and steps == steps_of(recording)[: len(steps)]


def test_a_step_that_is_not_there_is_refused(recording, nest17):
    assert "there is no step 0" in lab.refusal("graph", recording, "--step=0")
    assert "there is no step 9999" in lab.refusal("diff", recording, "--to=9999")
    assert "needs a recording" in lab.refusal("graph", nest17, "--step=1")
    assert "needs a recording" in lab.refusal("node", nest17, 0, "--history")
