"""The shell, gdb and lldb give the same lines, and the extension behaves as a debugger's own commands do."""

import shlex

import pytest

import lab
from helpers.debugging import PASS_SIGNALS, PENDING
from lab import loop_lines, loop_shape

COMMANDS = ("threads", "dump-loop", "dump-loop --body")
IN_DEBUGGER = tuple(f"c2-{command}" for command in COMMANDS)


def in_shell(*target: object) -> list[str]:
    return [lab.c2scope(name, *target, *options).stdout for name, *options in map(str.split, COMMANDS)]


def test_same_lines_on_a_core(nest):
    expected = in_shell(nest)
    assert loop_shape(expected[1]) == loop_shape(nest.walk["loops"])
    assert lab.gdb(nest, *IN_DEBUGGER) == expected
    assert lab.lldb(nest, *IN_DEBUGGER) == expected


@pytest.mark.parametrize("version", [11, 25])
def test_same_lines_on_a_live_process(version):
    jdk = lab.product(version)
    with lab.frozen(jdk, lab.NEST, skip=lab.NEST_SKIP) as jvm:
        expected = in_shell("--pid", jvm.pid, *jdk.options)
        assert lab.thread_states(jvm.pid) == {"T"}, "a stopped JVM stays stopped"
        assert lab.gdb(["-p", jvm.pid], *IN_DEBUGGER, jdk=jdk) == expected
        assert lab.lldb(["-p", jvm.pid], *IN_DEBUGGER, jdk=jdk) == expected
    # With -Xbatch, C2 does the same in every run.
    assert loop_shape(expected[1]) == loop_shape(lab.record_nest(jdk).walk["loops"])


@pytest.mark.parametrize("remote", [False, True], ids=["native", "gdbserver"])
def test_a_live_target_is_read_afresh(nest17, remote):
    java = lab.NEST.command(nest17.jdk)
    start = [f"target remote | {lab.tool('gdbserver')} - {shlex.join(java)}", "continue"] if remote else ["run"]
    setup = ["set sysroot /", PENDING, PASS_SIGNALS, f"break {lab.IN_LOOP_OPTS}", *start]
    # gdb reports nothing between the hits that it ignores.
    commands = [*setup, "c2-dump-loop", "ignore 1 4", "continue", "c2-dump-loop", "kill"]
    *_, first, _, _, sixth, _ = lab.gdb(["--args", *java], *commands, jdk=nest17.jdk)
    assert loop_shape(sixth) == loop_shape(nest17.walk["loops"])
    assert loop_lines(first) and loop_lines(first) != loop_lines(sixth)


def test_output_goes_through_gdbs_own_stream(nest17, tmp_path):
    log = tmp_path / "log"
    logging = (f"set logging file {log}", "set logging redirect on", "set logging enabled on")
    plain, piped, captured = lab.gdb(
        nest17,
        "c2-dump-loop",
        "pipe c2-dump-loop | grep -c Loop:",
        "python print(len(gdb.execute('c2-dump-loop', to_string=True)))",
    )
    assert int(piped) == len(nest17.walk["loops"]) and int(captured) == len(plain)
    script = tmp_path / "script"
    script.write_text("\n".join([*logging, "c2-dump-loop", "set logging enabled off"]))
    [shown] = lab.gdb(nest17, f"source {script}")
    assert log.read_text() == plain and not loop_lines(shown)


def test_the_init_line_is_silent_in_a_start_up_file(tmp_path):
    lldb = [lab.tool("lldb-19", "lldb"), "--batch"]
    for debugger, command in {"gdb": [lab.tool("gdb"), "-q", "-batch"], "lldb": lldb}.items():
        assert "\n" not in lab.init_line(debugger)
        home = tmp_path / debugger
        home.mkdir()
        (home / f".{debugger}init").write_text(lab.init_line(debugger) + "\n")
        env = {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache"), "XDG_CONFIG_HOME": str(home)}
        done = lab.run(command, env)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert not (home / "cache/c2scope").exists()
        helped = lab.run([*command, "-ex" if debugger == "gdb" else "-o", "help c2-dump-loop"], env)
        assert "--body" in helped.stdout


@pytest.mark.parametrize("debugger", [lab.gdb, lab.lldb])
def test_help_and_mistakes_in_a_debugger(debugger):
    threads, dump_loop, no_target, unknown = debugger(
        None, "help c2-threads", "c2-dump-loop --help", "c2-dump-loop", "c2-dump-loop --no-such-option"
    )
    assert "Example:\n  c2-threads" in threads.replace("\n\n", "\n") and "Example:\n  c2-dump-loop " in dump_loop
    assert "core" in no_target and "process" in no_target
    assert "--no-such-option" in unknown


def test_help_in_a_shell():
    assert all(name in lab.c2scope("--help").stdout for name in ("threads", "dump-loop", "init"))
    for name in ("threads", "dump-loop"):
        assert f"Example:\n  c2scope {name} " in lab.c2scope(name, "--help").stdout
