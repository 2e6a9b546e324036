"""Breakpoints on C2's own events, the functions for conditions, and the dump commands on a target that moves."""

import re
import subprocess

import pytest

import lab
from helpers import crashes
from helpers.debugging import EXITS, PASS_SIGNALS, PASS_SIGNALS_IN_LLDB, PENDING, debug, frames, plain_trace
from helpers.marks import each_product_version

ROUND = "PhaseIdealLoop::build_and_optimize"


def hits(listing: str) -> int:
    return int(re.search(r"(?:already hit|hit count =) (\d+)", listing)[1])


@each_product_version
def test_break_new_follows_an_index_through_a_renumbering(version):
    jdk = lab.product(version)
    trace = plain_trace(jdk)
    earlier, idx = trace["idx"], trace["changes"][-1]["node"]
    breaks = [f"c2-break-new {earlier} --method Exits::p*", f"c2-break-new N{idx}", "c2-break-new 3 --method Other::*"]
    steps = ["continue"] * 3
    stops = debug(lab.gdb, jdk, EXITS, *breaks, "run", f"c2-node {earlier}", *steps, "kill")[len(breaks) :]
    text = "".join(stops)
    created = next(stop for stop in stops if f"node {earlier} is created" in stop)
    assert "with class RegionNode" in created and "Parse::build_exits" in frames(created)
    assert f"the renumbering has given index {idx} to the node that was {earlier}\n" in text
    assert "c2-break-new 3:" not in text
    if earlier < idx:
        assert re.search(rf"^ *{earlier}\s+Region\s", stops[1], re.M)


def test_break_new_finds_a_clone():
    """The first node that clone_loop makes is a clone, and a plain breakpoint shows of which."""
    jdk = lab.product(17)
    offsets = lab.offsets(jdk)
    start = ["c2-break-phase setup", "run", "set $compile = $rdi", "delete", "tbreak PhaseIdealLoop::clone_loop"]
    start += ["continue", f"output $next = *(int *) ($compile + {offsets['Compile::_unique']})"]
    plain = ["tbreak *'Node::clone() const'", "continue", f"output *(int *) ($rdi + {offsets['Node::_idx']})"]
    answers = debug(lab.gdb, jdk, EXITS, *start, 'eval "c2-break-new %d", $next', *plain, "continue", "kill")
    idx, _, _, _, original, stop, _ = answers[len(start) - 1 :]
    assert f"node {idx} is created as a clone of {original} " in stop and "PhaseIdealLoop::clone_loop" in frames(stop)


def test_break_new_far_ahead():
    """Most constructors are not trapped on the way. C2's own counter shows that the stop is exact."""
    jdk, idx = lab.product(17), 2500
    unique = f"*(int *) ($compile + {lab.offsets(jdk)['Compile::_unique']})"
    start = [PENDING, "c2-break-phase setup", "run", "set $compile = $rdi", "delete", f"c2-break-new {idx}"]
    *_, stop, count, _ = debug(lab.gdb, jdk, lab.wide(30), *start, "continue", f"p {unique}", "kill")
    assert f"node {idx} is created" in stop and count.endswith(f" = {idx + 1}\n")


@pytest.mark.debug_vm
def test_break_new_leads_to_the_maker_of_the_bad_node():
    """In the program's own run, against the VM's -XX:BreakAtNode."""
    crash = lab.known_crash("bad-dominance")
    bad = crashes.bad_node(crash)
    workload = crash.workload.with_flags(f"-XX:BreakAtNode={bad}", "-XX:-CreateCoredumpOnCrash")
    start = [PENDING, f"c2-break-new {bad} --method *::vMeth"]
    start += ['break breakpoint if $c2_method_is("*::vMeth")', "run"]
    # Without DWARF gdb follows the frame pointers, which a slowdebug build keeps.
    *_, backtrace, stop, _ = debug(lab.gdb, crash.jdk, workload, *start, "bt 12", "continue", "kill")
    theirs = re.findall(r"^#\d+ +(?:0x\w+ in )?([\w:]+)", backtrace, re.M)
    makers = theirs[theirs.index("Node::verify_construction") + 1 :]
    assert f"node {bad} is created" in stop and "Parse::ensure_phi" in makers
    assert frames(stop)[: len(makers)] == makers


@pytest.mark.parametrize("debugger", [lab.gdb, lab.lldb])
def test_break_phase_needs_no_counting(debugger):
    jdk = lab.product(17)
    count, listing = (
        ([PENDING, f"break {ROUND}", "ignore 1 1000"], "info breakpoints 1")
        if debugger is lab.gdb
        else ([f"breakpoint set -n {ROUND} --auto-continue true"], "breakpoint list -b 1")
    )
    breaks = ["c2-break-phase loop-opts --method Exits::pick --round 3", "c2-break-phase ccp --method Exits::other"]
    breaks += ["c2-break-phase matching"]
    *_, third, counted, matching = debug(debugger, jdk, EXITS, *count, *breaks, "run", listing, "continue")
    assert "Exits::pick, loop optimisation, round 3\n" in third
    # gdb's breakpoint lies past the prologue, and so has yet to be hit.
    assert hits(counted) in (2, 3)
    assert "matching begins" in matching


@each_product_version
def test_a_condition_that_first_holds_in_the_third_round(version):
    jdk = lab.product(version)
    _, second, third, *_ = plain_trace(jdk)["rounds"]
    assert third["newest"] >= second["unique"]
    condition = f'$c2_method_is("Exits::pick") && $c2_compile_id() > 0 && $c2_node({third["newest"]}) != 0'
    breaks = [PENDING, f"break {ROUND}", "ignore 1 1000", f"break {ROUND} if {condition}"]
    *_, counted, errors, _ = debug(lab.gdb, jdk, EXITS, *breaks, "run", "info breakpoints 1", "p $c2_verify()", "kill")
    assert hits(counted) == 3
    assert errors.endswith(" = 0\n")


def test_a_condition_in_an_lldb_callback():
    jdk = lab.product(17)
    newest = plain_trace(jdk)["rounds"][2]["newest"]
    condition = f"live.method_is('Exits::pick', frame) and live.node({newest}, frame).GetValueAsUnsigned() != 0"
    start = [PASS_SIGNALS_IN_LLDB, "script from c2scope import live"]
    breaks = [f"breakpoint set -n {ROUND}", f'breakpoint command add -s python -o "return {condition}" 1']
    *_, counted, _ = debug(lab.lldb, jdk, EXITS, *start, *breaks, "run", "breakpoint list -b 1", "process kill")
    assert hits(counted) == 3


def test_break_new_in_lldb():
    jdk = lab.product(17)
    idx = plain_trace(jdk)["idx"]
    commands = [f"c2-break-new {idx}", "run", "c2-watch", "breakpoint delete", "c2-watch", "continue"]
    _, stop, listed, _, none, end = debug(lab.lldb, jdk, EXITS, *commands)
    assert "with class RegionNode" in stop and "Parse::build_exits" in frames(stop)
    assert f"the creation of node {idx}" in listed and "No watches" in none
    assert "exited with status = 0" in end


@pytest.mark.parametrize("debugger", [lab.gdb, lab.lldb])
def test_a_fatal_error_still_stops(debugger):
    crash = "set $pc = 0" if debugger is lab.gdb else "register write pc 0"
    workload = EXITS.with_flags("-XX:-CreateCoredumpOnCrash")
    commands = ["c2-break-phase ccp", "run", crash, "continue", "c2-threads"]
    *_, failure, threads = debug(debugger, lab.product(17), workload, *commands)
    assert "*** the JVM has a fatal error: SIGSEGV, accessing 0x0" in failure
    assert re.search(r"crashed.*Exits::pick", threads)


def test_diff_and_dumps_follow_a_step_forward_and_back():
    jdk = lab.product(17)
    trace = plain_trace(jdk)
    region, added = trace["idx"], next(each["new"] for each in trace["changes"] if each["slot"] == 3)
    start = [PENDING, PASS_SIGNALS, "break Parse::return_current", "ignore 1 2", "run"]
    start += [f"break *'Node::add_req(Node*)' if $rdi == $c2_node({region})", "continue", "delete"]
    forward = ["set scheduler-locking on", "record", "finish"]
    commands = ["c2-graph", "c2-diff", *forward, "c2-graph", "c2-diff", "c2-diff", "reverse-continue", "c2-graph"]
    before, first, *_, after, change, same, _, again = debug(lab.gdb, jdk, EXITS, *start, *commands)[len(start) :]
    line = re.compile(rf"^ *{region} +Region +=== (.*)\[\[", re.M)
    assert line.search(after)[1].split() == [*line.search(before)[1].split(), str(added)]
    assert again == before
    assert "first c2-diff" in first and f"{region} " in change and str(added) in change
    assert "Region" not in same


def test_same_text_through_gdbserver_without_proc(tmp_path):
    jdk = lab.product(17)
    start = ["set sysroot /", "c2-break-phase loop-opts --round 2"]
    inside = ["delete", f"tbreak {lab.IN_LOOP_OPTS}", "continue"]
    region = plain_trace(jdk)["changes"][-1]["node"]
    dumps = ["c2-dump-loop --nodes", "c2-graph", f"c2-idom {region}", "c2-inline", "c2-verify"]
    dumps += [f"c2-watch {region} in(1)", "continue"]
    local = debug(lab.gdb, jdk, EXITS, *start, "run", *inside, *dumps, "kill")
    command = [lab.tool("gdbserver"), "--once", "127.0.0.1:0", *EXITS.command(jdk)]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with lab.started(command, env=EXITS.environment, cwd=tmp_path, **streams) as server:
        pid, port = (server.stderr.readline().split()[-1] for _ in range(2))
        connect = f"target remote 127.0.0.1:{port}"
        tracer = [lab.tool("strace"), "-o", tmp_path / "calls", "-e", "trace=%file"]
        remote = lab.gdb([jdk.java], *start, connect, "continue", *inside, *dumps, "kill", jdk=jdk, under=tracer)

    def texts(answers: list[str]) -> list[str]:
        return [re.sub(r"thread \d+|0x[0-9a-f]+|(?m:^\[.*\n)", "", answer) for answer in answers[-len(dumps) - 1 : -1]]

    assert texts(remote) == texts(local) and lab.loop_lines(texts(remote)[0]) and "has changed" in texts(remote)[-1]
    calls = (tmp_path / "calls").read_text()
    assert "libjvm.so" in calls and f"/proc/{pid}" not in calls


@pytest.mark.parametrize("debugger", [lab.gdb, lab.lldb])
def test_a_core_can_not_run(debugger, nest17):
    commands = ["c2-watch 5 in", "c2-watch", "c2-break-new 5", "c2-break-phase ccp", "c2-diff"]
    assert all("needs a running target" in answer for answer in debugger(nest17, *commands))


def test_the_shell_says_where_the_live_commands_are(nest17):
    for command in (["watch", nest17, "5", "in"], ["break-new", "5"], ["break-phase", nest17, "ccp"]):
        assert "inside gdb or lldb" in lab.refusal(*command)
