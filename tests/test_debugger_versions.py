"""The oldest and the newest gdb and lldb that are supported, and what happens in older ones."""

import re
from pathlib import Path

import pytest

import c2scope._core
import lab
from helpers.debugging import EXITS, debug
from lab import debuggers

VERSIONS = [
    pytest.param(lab.lldb, debuggers.lldb, 14, id="lldb14"),
    *(pytest.param(lab.lldb, debuggers.lldb, n, id=f"lldb{n}", marks=pytest.mark.long) for n in (16, 18, 21)),
    *(pytest.param(lab.gdb, debuggers.gdb, n, id=f"gdb{n}", marks=pytest.mark.long) for n in ("11.1", 18)),
]


@pytest.fixture
def frozen17():
    with lab.frozen(lab.product(17), lab.NEST, skip=lab.NEST_SKIP) as jvm:
        yield jvm


@pytest.mark.parametrize(("run", "find", "version"), VERSIONS)
class TestSupported:
    def test_dump_loop_on_a_core(self, run, find, version, nest17):
        [text] = run(nest17, "c2-dump-loop", program=find(version))
        assert text == lab.c2scope("dump-loop", nest17).stdout
        assert lab.loop_shape(text) == lab.loop_shape(nest17.walk["loops"])

    def test_a_truncated_core_is_known_as_one(self, run, find, version, nest17, tmp_path):
        core = lab.sparse_copy(nest17.core, tmp_path / "a core")
        with open(core, "r+b") as file:
            file.truncate(core.stat().st_size - 4096)
        target = [nest17.jdk.java, *["--core"] * (run is lab.lldb), core]
        assert "truncated" in run(target, "c2-threads", jdk=nest17.jdk, program=find(version))[0]

    def test_dump_loop_on_a_live_jvm(self, run, find, version, nest17, frozen17):
        [text] = run(["-p", frozen17.pid], "c2-dump-loop", jdk=nest17.jdk, program=find(version))
        assert lab.loop_shape(text) == lab.loop_shape(nest17.walk["loops"]), text

    def test_a_jvm_is_run_to_a_phase(self, run, find, version):
        commands = ("c2-break-phase loop-opts --method Exits::pick --round 2", "run", "c2-threads", "kill")
        *_, threads, _ = debug(run, lab.product(17), EXITS, *commands, program=find(version))
        assert "Exits::pick" in threads and "round 2" in threads

    def test_nothing_is_printed_at_start(self, run, find, version):
        assert printed(find(version), *[lab.init_line(run.__name__)] * 2) == ""


def printed(program: Path, *commands: str) -> str:
    options, each = (["-nx", "-q", "-batch"], "-ex") if program.name == "gdb" else (["-x", "-b", "-Q"], "-o")
    done = lab.run([program, *options, *(word for command in commands for word in (each, command))])
    return re.sub(r"(?m)^\(lldb\) .*\n", "", done.stdout) + done.stderr


@pytest.mark.long
@pytest.mark.parametrize(("version", "need"), [(9, "gdb 11 or later"), ("11.2=py38*", "Python 3.9 or later")])
def test_an_older_gdb_says_one_line_on_first_use(version, need):
    gdb = debuggers.gdb(version)
    assert printed(gdb, lab.init_line("gdb")) == ""
    [line] = printed(gdb, lab.init_line("gdb"), "c2-dump-loop").splitlines()
    assert need in line


def test_an_older_debugger_refuses_every_command():
    """The system's own pretend to be older."""
    names = [f"c2-{name}" for name, _ in c2scope._core.debugger_commands()]
    lines = printed(Path(lab.tool("gdb")), "python gdb.VERSION = '8.2'", lab.init_line("gdb"), *names).splitlines()
    assert len(lines) == len(names) and all("gdb 11 or later, and this is 8" in line for line in lines)
    older = "script lldb.SBDebugger.GetVersionString = staticmethod(lambda: 'lldb version 13.0.1')"
    [line] = printed(Path(lab.tool("lldb-19")), older, lab.init_line("lldb"), "c2-explain").splitlines()
    assert "lldb 14 or later" in line


@pytest.mark.long
def test_a_library_that_a_new_gdb_cannot_open(nest17, frozen17, tmp_path):
    """With an empty sysroot gdb loads no library, and only the list of mappings names libjvm."""
    commands = (f"set sysroot {tmp_path}", f"attach {frozen17.pid}", "info sharedlibrary", "c2-dump-loop")
    *_, libraries, text = lab.gdb([nest17.jdk.java], *commands, jdk=nest17.jdk, program=debuggers.gdb(18))
    assert not re.search(r"Yes.*libjvm", libraries)
    assert lab.loop_shape(text) == lab.loop_shape(nest17.walk["loops"]), text
