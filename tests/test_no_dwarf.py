"""JVMs without DWARF: layouts from symbols, the VM's own tables and inference."""

import json
import re

import pytest

import lab
from lab import conda


@pytest.fixture(scope="module")
def without_dwarf(tmp_path_factory):
    """Run a command on a core with no way to its DWARF, and no cache that has seen it."""
    cache = {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}
    return lambda command, core, *rest, **options: lab.c2scope(command, core, *rest, env=cache, **options).stdout


def words(line):
    """Without the brackets around a call's arguments, which need its type."""
    return re.findall(r"[^\s()]+", line)


def edges(text):
    """Each node line up to the end of its outputs."""
    return sorted(" ".join(words(line)) for line in re.findall(r"^ *\d+\s+\w+\s+===.*?\]\]", text, re.MULTILINE))


def test_classes_and_edges_are_those_that_dwarf_gives(nest, without_dwarf):
    without = without_dwarf("graph", nest.core)
    assert len(edges(without)) >= len(nest.walk["nodes"])
    assert edges(without) == edges(lab.c2scope("graph", nest).stdout)


def test_no_line_says_more_than_dwarf_would(nest, without_dwarf):
    full = {words(line)[0]: words(line) for line in lab.c2scope("graph", nest).stdout.splitlines()}
    for line in without_dwarf("graph", nest.core).splitlines():
        assert line.startswith("#") or set(words(line)) <= set(full[words(line)[0]]), line


def test_one_line_says_what_was_inferred(nest, without_dwarf):
    (line,) = [line for line in without_dwarf("threads", nest.core).splitlines() if "DWARF" in line]
    assert line.startswith("# no DWARF (build id ") and "--debug-dir" in line
    assert ("Node::_in" in line) == (nest.jdk.version >= 25)


def test_recomputed_loops_have_the_heads_that_gdb_walks(nest, without_dwarf):
    text = without_dwarf("dump-loop", nest.core)
    assert "recomputed" in text
    assert {int(head) for head in re.findall(r"Loop: N(\d+)", text)} == {loop["head"] for loop in nest.walk["loops"]}


def test_explain_verify_and_save_work(nest, without_dwarf, tmp_path):
    explained = without_dwarf("explain", nest.core)
    assert "SIGSEGV" in explained and "Nest::kernel" in explained and "build_and_optimize" in explained
    assert "0 errors, 0 notes" in without_dwarf("verify", nest.core)
    without_dwarf("save", nest.core, "-o", tmp_path / "nest.c2s")
    assert without_dwarf("graph", tmp_path / "nest.c2s") == without_dwarf("graph", nest.core)


def test_dwarf_is_used_as_soon_as_it_is_there(nest17, cold):
    assert "no DWARF" in lab.c2scope("threads", nest17.core, env=cold).stdout
    assert "no DWARF" not in lab.c2scope("threads", nest17, env=cold).stdout


@pytest.fixture(scope="module")
def patient_jdk() -> lab.Jdk:
    """The layout of its nodes has to be inferred."""
    return lab.product(25)


def test_one_broken_edge_is_found_and_spoils_no_inference(patient, without_dwarf):
    victim = patient.first("XorI")
    patient.set_input(victim, 1, patient.first("Parm").address)
    assert re.search(rf"^\*\*\* .*\b{victim}", without_dwarf("verify", patient.core.path, status=1), re.MULTILINE)


def test_no_layout_is_taken_if_none_makes_the_graph_consistent(patient, without_dwarf):
    for node in patient.nodes.values():
        patient.set(node.address, "Node::_idx", 0, 4)
    refusal = json.loads(without_dwarf("graph", patient.core.path, "--json", status=2))["error"]
    assert "no single layout of Node" in json.dumps(refusal) and "not a node" not in refusal["message"]
    assert "Nest::kernel" in without_dwarf("threads", patient.core.path)


def test_a_running_jvm_without_dwarf_is_read(without_dwarf):
    with lab.frozen(lab.product(25), lab.NEST, skip=lab.NEST_SKIP) as jvm:
        with_dwarf = lab.c2scope("graph", "--pid", jvm.pid, *lab.product(25).options).stdout
        assert edges(without_dwarf("graph", "--pid", jvm.pid)) == edges(with_dwarf) != []


@pytest.mark.long
def test_conda_forges_jdk_gives_a_consistent_graph(without_dwarf):
    recording = lab.record(conda.jdk(25), lab.NEST, skip=5, crash=True)
    nodes = {int(line.split()[0]): line for line in edges(without_dwarf("graph", recording.core))}
    assert len(nodes) > 300
    for idx, line in nodes.items():
        inputs = line.partition("===")[2].partition("[[")[0]
        for used in {int(word) for word in inputs.split() if word.isdigit()} - {1}:
            assert str(idx) in nodes[used].partition("[[")[2].split(), (line, nodes[used])
    assert "***" not in without_dwarf("verify", recording.core)


def test_a_debug_dir_without_the_dwarf_gets_a_warning_that_says_where_it_was_looked_for(nest17, tmp_path, cold):
    done = lab.c2scope("threads", nest17.core, "--debug-dir", tmp_path, env=cold)
    assert f"not at {tmp_path}/.build-id/" in done.stderr and "openjdk-NN-dbg" in done.stderr
    assert "Nest::kernel" in done.stdout


def test_projections_are_told_apart_in_the_middle_of_a_transformation(without_dwarf):
    recording = lab.record(lab.product(25), lab.NEST, "PhaseIdealLoop::insert_post_loop")
    assert "ProjNode::_con inferred" in without_dwarf("threads", recording.core)
    assert "control-input" not in without_dwarf("verify", recording.core)
