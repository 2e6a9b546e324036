"""C2's values inside a debugger: expressions, summaries and fields."""

import json
import re
import subprocess

import pytest

import lab
from helpers import snapshots

# Each beside what gdb itself reads. The frame is IdealLoopTree::iteration_split(phase, old_new).
TABLE = "(long) phase->_nodes._nodes"
EXPRESSIONS = {
    "this->_head": "this->_head",
    "_head -> in(2 - 1)": "_head->_in[1]",
    "(Node *) _head": "_head",
    "head()->in(head()->req() - 1)": "_head->_in[_head->_cnt - 1]",
    "this->tail()->raw_out(0)": "_tail->_out[0]",
    "_head->as_Loop()->_in[1]": "_head->_in[1]",
    "((LoopNode*) head())->in(2)": "_head->_in[2]",
    "phase->idom(_head)": "phase->_idom[_head->_idx]",
    "phase->get_loop(_head)->head()": "_head",
    "phase->get_ctrl(phase->C->top())": f"((Node *) ({TABLE}[phase->C->_top->_idx] - 1))",
}
MISTAKES = {
    "_head->as_Call()": "not a CallNode",
    "_head->in(99)": "there is no in(99)",
    "_head->isa_Call()": "null pointer",
    "head()->dump()": "would have to run in the target",
    "_nest = 3": "only reads",
    "no_such_name": "no_such_name",
}
LISTS = ["phase->_igvn._worklist", "&phase->_igvn", "worklist"]


@pytest.fixture(scope="module")
def gdb_says(truth17) -> dict[str, str]:
    """Each command's output. One gdb for all of them, because it takes long to read the DWARF."""
    commands = [f"c2-node {each}" for each in [*EXPRESSIONS, *MISTAKES, *LISTS, "_head 0 _tail"]]
    commands += [f"output {each}->_idx" for each in [*EXPRESSIONS.values(), "_tail"]]
    commands += ["c2-dump-loop this", "c2-node _head --fields --json", "bt 1", "output _head"]
    commands += ["output phase->_igvn._worklist", "output phase->_igvn._worklist._cnt", "output _head->_in[0]->_in"]
    commands += [
        "output ((TypeNode *) phase->C->_top)->_type",
        "output $c2_node(_head->_idx)",
        "p $c2_node(0)",
        "whatis $",
    ]
    commands += ["output $c2_idom(_head)->_idx", "output $c2_loop(_head) == this", "output $c2_ctrl(1)->_idx"]
    commands += ["output $c2_node(999999)", "output $c2_node()", "print -raw-values -- *(LoopNode *) _head"]
    return dict(zip(commands, lab.gdb(truth17, *commands, dwarf=True), strict=True))


def test_expressions_in_gdb(gdb_says):
    for ours, plain in EXPRESSIONS.items():
        assert lab.node_indices(gdb_says[f"c2-node {ours}"]) == [int(gdb_says[f"output {plain}->_idx"])], ours
    for mistake, text in MISTAKES.items():
        assert text in gdb_says[f"c2-node {mistake}"]
    head, tail = (int(gdb_says[f"output {each}->_idx"]) for each in ("_head", "_tail"))
    assert lab.node_indices(gdb_says["c2-node _head 0 _tail"]) == [head, 0, tail]
    assert lab.loop_shape(gdb_says["c2-dump-loop this"])[0][1:] == (str(head), str(tail))


def test_lists_of_nodes(gdb_says):
    size = int(gdb_says["output phase->_igvn._worklist._cnt"])
    first, *others = (lab.node_indices(gdb_says[f"c2-node {each}"]) for each in LISTS)
    assert len(first) == size > 0 and others == [first, first]
    assert re.match(rf"@0x[0-9a-f]+ <size {size}: {first[0]} \w+", gdb_says["output phase->_igvn._worklist"])


def test_summaries_in_gdb(gdb_says):
    head, tail = (int(gdb_says[f"output {each}->_idx"]) for each in ("_head", "_tail"))
    assert re.fullmatch(rf"0x[0-9a-f]+ <{head} \w*Loop>", gdb_says["output _head"])
    assert re.search(rf"this=0x[0-9a-f]+ <Loop: N{head}/N{tail} ", gdb_says["bt 1"])
    assert gdb_says["output ((TypeNode *) phase->C->_top)->_type"].endswith(" <top>")
    assert "<" not in gdb_says["output _head->_in[0]->_in"]


def test_functions_in_gdb(gdb_says):
    assert gdb_says["output $c2_node(_head->_idx)"] == gdb_says["output _head"]
    assert gdb_says["whatis $"] == "type = RootNode *\n"
    assert gdb_says["output $c2_idom(_head)->_idx"] == gdb_says["output phase->_idom[_head->_idx]->_idx"]
    assert gdb_says["output $c2_ctrl(1)->_idx"] == "0" and gdb_says["output $c2_loop(_head) == this"] == "true"
    assert (
        gdb_says["output $c2_node(999999)"] == "(Node *) 0x0"
        and "usage: $c2_node(IDX)" in gdb_says["output $c2_node()"]
    )


def test_fields_are_those_that_gdb_prints(gdb_says):
    [node] = json.loads(gdb_says["c2-node _head --fields --json"])["result"]["fields"]
    ours = {each["name"]: each["value"].split()[0] for each in node["fields"]}
    printed = re.sub(r"static \w+ = [^,}]+", "", gdb_says["print -raw-values -- *(LoopNode *) _head"])
    theirs = dict(re.findall(r"\b(_[a-z_]+) = (-?[\w.]+)", printed))
    assert len(theirs) > 15 and node["class"].endswith("LoopNode")
    for name, value in theirs.items():
        assert ours[name] == value or float(ours[name]) == pytest.approx(float(value)), name


def test_fields_need_memory(nest17, tmp_path):
    assert "#   Node::_idx = 3\n" in lab.c2scope("node", nest17, "3", "--fields").stdout
    snapshot = snapshots.save(nest17, tmp_path / "saved")
    assert "needs the JVM's memory" in lab.refusal("node", snapshot, "3", "--fields")


def test_expressions_and_summaries_in_lldb(gdb_says, truth17):
    commands = [f"c2-node {each}" for each in [*EXPRESSIONS, *LISTS]]
    select = f"script _ = lldb.process.SetSelectedThreadByID({truth17.stop['thread']})"
    typed = "script from c2scope import live; print(live.node(0).GetTypeName(), live.compile_id() > 0)"
    _, *answers, head, root = lab.lldb(truth17, select, *commands, "frame variable this->_head", typed, dwarf=True)
    assert [lab.node_indices(answer) for answer in answers] == [
        lab.node_indices(gdb_says[command]) for command in commands
    ]
    assert head.rstrip().endswith(gdb_says["output _head"].split(" ", 1)[1])
    assert root == "RootNode * True\n"


def test_another_librarys_node_is_left_alone(tmp_path):
    source = "struct Node { int a; }; struct Node_List { int b; }; Node node, *pointer = &node; Node_List list;"
    (tmp_path / "other.cpp").write_text(source + "int main() {}")
    subprocess.run([lab.tool("g++"), "-g", "-o", tmp_path / "other", tmp_path / "other.cpp"], check=True)
    *_, pointer, listed = lab.gdb([tmp_path / "other"], "start", "output pointer", "output list", dwarf=True)
    assert re.fullmatch(r"\(Node \*\) 0x\w+ <node>", pointer) and listed == "{b = 0}"
    *_, pointer, listed = lab.lldb([tmp_path / "other"], "b main", "run", "target variable pointer", "p list")
    assert re.fullmatch(r"\(Node \*\) pointer = 0x\w+ ?\n", pointer) and "b = 0" in listed
