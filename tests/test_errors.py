"""What c2scope can't answer ends with status 2, and with words that say what to do."""

import os
import subprocess

import pytest

import lab
from lab.second_opinion import gdb_command


@pytest.mark.parametrize("content", [b"", b"\x7fELF", b"\x00\xff" * 4000], ids=["empty", "magic only", "binary"])
def test_not_a_core(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert str(tmp_path / "file") in lab.refusal("dump-loop", tmp_path / "file")


def test_a_program_is_not_a_core(nest17):
    assert "not a core" in lab.refusal("dump-loop", nest17.jdk.java)


def test_no_such_file_or_process(tmp_path):
    assert "No such file" in lab.refusal("threads", tmp_path / "absent")
    assert str(tmp_path) in lab.refusal("threads", tmp_path)
    with subprocess.Popen(["true"]) as ended:
        ended.wait()
    assert f"no process {ended.pid}" in lab.refusal("threads", "--pid", ended.pid)


def test_not_a_jvm(tmp_path):
    core = tmp_path / "core"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={}) as cat:
        lab.run([*gdb_command(), "-p", cat.pid, "-ex", f"gcore {core}"])
        answers = [lab.refusal("threads", "--pid", cat.pid), lab.refusal("threads", core)]
    answers += lab.gdb([lab.tool("cat"), core], "c2-threads")
    answers += lab.lldb([lab.tool("cat"), "--core", core], "c2-threads")
    assert all("libjvm" in answer for answer in answers), answers


def test_a_jvm_that_a_debugger_holds(nest17):
    """Only one tracer is allowed, which holds for root too. Here gdb is the first."""
    with lab.frozen(nest17.jdk, lab.NEST) as jvm:
        command = f"shell {lab.tool('c2scope')} dump-loop --pid {jvm.pid} {' '.join(nest17.jdk.options)}; echo $?"
        [answer] = lab.gdb(["-p", jvm.pid], command)
    assert "is being traced by process" in answer and "c2- commands" in answer and answer.endswith("\n2\n")


def test_no_such_thread_or_loop(nest17):
    assert str(nest17.stop["thread"]) in lab.refusal("dump-loop", nest17, "--thread", 1)
    assert "99999" in lab.refusal("dump-loop", nest17, "N99999")
    assert "gdb" in lab.refusal("dump-loop", nest17, "loop->_head")


def test_mistakes_in_the_arguments(nest17):
    assert "TARGET" in lab.refusal("dump-loop")
    assert "dump-loop" in lab.refusal("dump-lop", nest17)
    assert "gdb" in lab.refusal("init", "windbg")


def test_a_reader_that_has_gone_is_no_error(nest17):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert not lab.c2scope("dump-loop", nest17, stdout=pipe).stderr


def test_a_full_disk_is_an_error(nest17):
    with open("/dev/full", "wb") as full:
        assert "No space" in lab.refusal("dump-loop", nest17, stdout=full)
