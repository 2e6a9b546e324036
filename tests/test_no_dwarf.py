"""JVMs without DWARF: layouts from symbols, the VM's own tables and inference."""

import json
import re

import pytest

import lab
from lab import conda


@pytest.fixture(scope="module")
def hidden(tmp_path_factory):
    """Run a command on a core with no way to its DWARF, and no cache that has seen it."""
    cache = {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}
    return lambda command, core, *rest, **options: lab.c2scope(command, core, *rest, env=cache, **options).stdout


def words(line):
    """Without the brackets around a call's arguments, which need its type."""
    return re.findall(r"[^\s()]+", line)


def edges(text):
    """Each node line up to the end of its outputs."""
    return sorted(" ".join(words(line)) for line in re.findall(r"^ *\d+\s+\w+\s+===.*?\]\]", text, re.MULTILINE))


def test_classes_and_edges_are_those_that_dwarf_gives(nest, hidden):
    without = hidden("graph", nest.core)
    assert len(edges(without)) >= len(nest.walk["nodes"])
    assert edges(without) == edges(lab.c2scope("graph", nest).stdout)


def test_no_line_says_more_than_dwarf_would(nest, hidden):
    full = {words(line)[0]: words(line) for line in lab.c2scope("graph", nest).stdout.splitlines()}
    for line in hidden("graph", nest.core).splitlines():
        assert line.startswith("#") or set(words(line)) <= set(full[words(line)[0]]), line


def test_one_line_says_what_was_inferred(nest, hidden):
    (line,) = [line for line in hidden("threads", nest.core).splitlines() if "DWARF" in line]
    assert line.startswith("# no DWARF (build id ") and "--debug-dir" in line
    assert ("Node::_in" in line) == (nest.jdk.version >= 25)


def test_recomputed_loops_have_the_heads_that_gdb_walks(nest, hidden):
    text = hidden("dump-loop", nest.core)
    assert "recomputed" in text
    assert {int(head) for head in re.findall(r"Loop: N(\d+)", text)} == {loop["head"] for loop in nest.walk["loops"]}


def test_explain_verify_and_save_work(nest, hidden, tmp_path):
    explained = hidden("explain", nest.core)
    assert "SIGSEGV" in explained and "Nest::kernel" in explained and "build_and_optimize" in explained
    assert "0 errors, 0 notes" in hidden("verify", nest.core)
    hidden("save", nest.core, "-o", tmp_path / "nest.c2s")
    assert hidden("graph", tmp_path / "nest.c2s") == hidden("graph", nest.core)


def test_dwarf_is_used_as_soon_as_it_is_there(nest17, tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path)}
    assert "no DWARF" in lab.c2scope("threads", nest17.core, env=cache).stdout
    assert "no DWARF" not in lab.c2scope("threads", nest17, env=cache).stdout


@pytest.fixture(scope="module")
def nest25():
    return lab.record(lab.product(25), lab.NEST, skip=5, crash=True)


def test_one_broken_edge_is_found_and_spoils_no_inference(nest25, hidden, tmp_path):
    core, nodes = nest25.copy_core(tmp_path / "core"), nest25.walk["nodes"]
    victim = next(node for node in nodes if node["class"] == "XorINode")
    inputs = core.read(victim["address"] + lab.offsets(nest25.jdk)["Node::_in"])
    core.write(inputs + 8, next(node for node in nodes if node["class"] == "ParmNode")["address"])
    assert re.search(rf"^\*\*\* .*\b{victim['idx']} XorI", hidden("verify", core.path, status=1), re.MULTILINE)


def test_no_layout_is_taken_if_none_makes_the_graph_consistent(nest25, hidden, tmp_path):
    core, field = nest25.copy_core(tmp_path / "core"), lab.offsets(nest25.jdk)["Node::_idx"]
    for node in nest25.walk["nodes"]:
        core.write(node["address"] + field, 0, size=4)
    refusal = json.loads(hidden("graph", core.path, "--json", status=2))["error"]
    assert "no single layout of Node" in json.dumps(refusal) and "not a node" not in refusal["message"]
    assert "Nest::kernel" in hidden("threads", core.path)


def test_a_running_jvm_without_dwarf_is_read(hidden):
    with lab.frozen(lab.product(25), lab.NEST, skip=5) as jvm:
        with_dwarf = lab.c2scope("graph", "--pid", jvm.pid, *lab.product(25).options).stdout
        assert edges(hidden("graph", "--pid", jvm.pid)) == edges(with_dwarf) != []


@pytest.mark.long
def test_conda_forges_jdk_gives_a_consistent_graph(hidden):
    recording = lab.record(conda.jdk(25), lab.NEST, skip=5, crash=True)
    nodes = {int(line.split()[0]): line for line in edges(hidden("graph", recording.core))}
    assert len(nodes) > 300
    for idx, line in nodes.items():
        inputs = line.partition("===")[2].partition("[[")[0]
        for used in {int(word) for word in inputs.split() if word.isdigit()} - {1}:
            assert str(idx) in nodes[used].partition("[[")[2].split(), (line, nodes[used])
    assert "***" not in hidden("verify", recording.core)


def test_a_debug_dir_without_the_dwarf_gets_a_warning_that_says_where_it_was_looked_for(nest17, tmp_path):
    done = lab.c2scope("threads", nest17.core, "--debug-dir", tmp_path, env={"XDG_CACHE_HOME": str(tmp_path)})
    assert f"not at {tmp_path}/.build-id/" in done.stderr and "openjdk-NN-dbg" in done.stderr
    assert "Nest::kernel" in done.stdout


def test_projections_are_told_apart_in_the_middle_of_a_transformation(hidden):
    recording = lab.record(lab.product(25), lab.NEST, "PhaseIdealLoop::insert_post_loop")
    assert "ProjNode::_con inferred" in hidden("threads", recording.core)
    assert "control-input" not in hidden("verify", recording.core)
