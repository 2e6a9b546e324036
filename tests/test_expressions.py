"""At home in a debugger: expressions, summaries of values, fields, completion and the terminal."""

import json
import os
import pty
import re
import subprocess

import pytest

import lab
from lab.second_opinion import gdb_command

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


def indices(answer: str) -> list[int]:
    return [int(idx) for idx in re.findall(r"^ *(\d+)\s+\w+\s+===", answer, re.M)]


@pytest.fixture(scope="module")
def in_gdb(truth17) -> dict[str, str]:
    """One gdb for all questions, because it takes long to read the DWARF."""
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


def test_expressions_in_gdb(in_gdb):
    for ours, plain in EXPRESSIONS.items():
        assert indices(in_gdb[f"c2-node {ours}"]) == [int(in_gdb[f"output {plain}->_idx"])], ours
    for mistake, text in MISTAKES.items():
        assert text in in_gdb[f"c2-node {mistake}"]
    head, tail = (int(in_gdb[f"output {each}->_idx"]) for each in ("_head", "_tail"))
    assert indices(in_gdb["c2-node _head 0 _tail"]) == [head, 0, tail]
    assert lab.loop_shape(in_gdb["c2-dump-loop this"])[0][1:] == (str(head), str(tail))


def test_lists_of_nodes(in_gdb):
    size = int(in_gdb["output phase->_igvn._worklist._cnt"])
    first, *others = (indices(in_gdb[f"c2-node {each}"]) for each in LISTS)
    assert len(first) == size > 0 and others == [first, first]
    assert re.match(rf"@0x[0-9a-f]+ <size {size}: {first[0]} \w+", in_gdb["output phase->_igvn._worklist"])


def test_summaries_in_gdb(in_gdb):
    head, tail = (int(in_gdb[f"output {each}->_idx"]) for each in ("_head", "_tail"))
    assert re.fullmatch(rf"0x[0-9a-f]+ <{head} \w*Loop>", in_gdb["output _head"])
    assert re.search(rf"this=0x[0-9a-f]+ <Loop: N{head}/N{tail} ", in_gdb["bt 1"])
    assert in_gdb["output ((TypeNode *) phase->C->_top)->_type"].endswith(" <top>")
    assert "<" not in in_gdb["output _head->_in[0]->_in"]


def test_functions_in_gdb(in_gdb):
    assert in_gdb["output $c2_node(_head->_idx)"] == in_gdb["output _head"]
    assert in_gdb["whatis $"] == "type = RootNode *\n"
    assert in_gdb["output $c2_idom(_head)->_idx"] == in_gdb["output phase->_idom[_head->_idx]->_idx"]
    assert in_gdb["output $c2_ctrl(1)->_idx"] == "0" and in_gdb["output $c2_loop(_head) == this"] == "true"
    assert in_gdb["output $c2_node(999999)"] == "(Node *) 0x0" and "usage: $c2_node(IDX)" in in_gdb["output $c2_node()"]


def test_fields_are_those_that_gdb_prints(in_gdb):
    [node] = json.loads(in_gdb["c2-node _head --fields --json"])["result"]["fields"]
    ours = {each["name"]: each["value"].split()[0] for each in node["fields"]}
    printed = re.sub(r"static \w+ = [^,}]+", "", in_gdb["print -raw-values -- *(LoopNode *) _head"])
    theirs = dict(re.findall(r"\b(_[a-z_]+) = (-?[\w.]+)", printed))
    assert len(theirs) > 15 and node["class"].endswith("LoopNode")
    for name, value in theirs.items():
        assert ours[name] == value or float(ours[name]) == pytest.approx(float(value)), name


def test_fields_need_memory(nest17, tmp_path):
    assert "#   Node::_idx = 3\n" in lab.c2scope("node", nest17, "3", "--fields").stdout
    lab.c2scope("save", nest17, "-o", tmp_path / "saved")
    assert "needs the JVM's memory" in lab.c2scope("node", tmp_path / "saved", "3", "--fields", status=2).stderr


def test_the_same_in_lldb(in_gdb, truth17):
    commands = [f"c2-node {each}" for each in [*EXPRESSIONS, *LISTS]]
    select = f"script _ = lldb.process.SetSelectedThreadByID({truth17.stop['thread']})"
    typed = "script from c2scope import live; print(live.node(0).GetTypeName(), live.compile_id() > 0)"
    _, *answers, head, root = lab.lldb(truth17, select, *commands, "frame variable this->_head", typed, dwarf=True)
    assert [indices(answer) for answer in answers] == [indices(in_gdb[command]) for command in commands]
    assert head.rstrip().endswith(in_gdb["output _head"].split(" ", 1)[1])
    assert root == "RootNode * True\n"


def test_another_librarys_node_is_left_alone(tmp_path):
    source = "struct Node { int a; }; struct Node_List { int b; }; Node node, *pointer = &node; Node_List list;"
    (tmp_path / "other.cpp").write_text(source + "int main() {}")
    subprocess.run([lab.tool("g++"), "-g", "-o", tmp_path / "other", tmp_path / "other.cpp"], check=True)
    *_, pointer, listed = lab.gdb([tmp_path / "other"], "start", "output pointer", "output list", dwarf=True)
    assert re.fullmatch(r"\(Node \*\) 0x\w+ <node>", pointer) and listed == "{b = 0}"
    *_, pointer, listed = lab.lldb([tmp_path / "other"], "b main", "run", "target variable pointer", "p list")
    assert re.fullmatch(r"\(Node \*\) pointer = 0x\w+ ?\n", pointer) and "b = 0" in listed


def test_completion_in_gdb(tmp_path):
    (tmp_path / "some-file").touch()
    lines = ["c2-dump-loop --bo", "c2-graph --format ht", "c2-break-phase loop-o", f"c2-save -o {tmp_path}/so"]
    ends = ["--body", "html", "loop-opts", f"{tmp_path}/some-file"]
    assert [answer.split()[-1] for answer in lab.gdb(None, *(f"complete {line}" for line in lines))] == ends


def on_terminal(command: list, env: dict[str, str] | None = None) -> str:
    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen([str(word) for word in command], env=environment | (env or {}), **streams):
        os.close(theirs)
        chunks = []
        with open(ours, "rb", buffering=0) as screen:
            try:
                while chunk := screen.read(1 << 16):
                    chunks.append(chunk)
            except OSError:  # how Linux says that the other end is closed
                pass
    return b"".join(chunks).decode().replace("\r\n", "\n")


def test_a_terminal_gets_colour_and_no_flood(nest17):
    huge = f"c2-node {' '.join(str(node['idx']) for node in nest17.walk['nodes'][:200])} --fields"
    commands = ["set height 0", "set width 200", lab.init_line("gdb")]
    for command in ("c2-threads", "pipe c2-threads | cat", "set style enabled off", "c2-threads", huge):
        commands += ["echo ---\\n", command]
    commands += ["echo ---\\n", f"{huge} --no-limit", "echo ---\\n", f"pipe {huge} | wc -l", "echo ---\\n", "quit"]
    gdb = [word for word in gdb_command(nest17.jdk) if word != "-batch"]
    screen = on_terminal([*gdb, *(word for each in commands for word in ("-ex", each)), nest17.jdk.java, nest17.core])
    _, styled, piped, _, plain, capped, whole, count, _ = screen.replace("\x1b[m", "").split("---\n")
    assert "\x1b[" in styled and piped == plain == re.sub(r"\x1b\[\d*m", "", styled)
    assert whole.count("\n") == int(count) > 1000
    assert capped.endswith(f"# {int(count) - 1000} more lines are left out; add --no-limit to see them\n")
