"""`record` on real JVMs: what it finds, and that the program runs as it does without it."""

import fcntl
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

import c2scope
import lab
from conformance import programs
from corpus import LABELS, recordings
from helpers.debugging import debug
from helpers.marks import long_except
from helpers.recording import LOGGED, record, steps_of
from lab import conda

ECHO = lab.Workload(
    "Echo",
    """public class Echo {
        static int sum(int n) { int s = 0; for (int i = 0; i < n; i++) s += i ^ n; return s; }
        public static void main(String[] args) throws Exception {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
            for (int i = 0; i < 20000; i++) sum(100);
            System.out.println("ready " + ProcessHandle.current().pid());
            System.err.println("read " + (char) System.in.read());
            System.exit(7);
        }
    }""",
    tuple(lab.compile_only("Echo::sum")),
)
ONE_METHOD_EACH = ["Unswitch", "RangeChecks", "Short", "Empty", "Matrix", "Switch", "EarlyExit", "LongNest"]


@pytest.mark.parametrize(
    ("bug", "step"), [(8321278, "PartialPeel"), (8314024, "RangeCheck")], ids=["partial-peeling", "sunk-node"]
)
def test_the_step_that_the_fix_of_a_real_bug_points_to_is_named_without_dwarf(bug, step, tmp_path):
    recording = recordings.record("conda21.0.0", LABELS[bug].test, tmp_path)
    screen = lab.c2scope("explain", recording).stdout
    assert "no DWARF" in screen
    named = re.search(rf"^\*\*\* broken by step (\d+), {step} of N\d+, in round \d+\n.*\n[+~] ", screen, re.M)
    assert named, screen
    assert len(list(tmp_path.glob("hs_err*"))) == 1, "the second run leaves no report"
    assert lab.result("steps", recording)["broken_by"] == int(named[1])
    assert f"broken by step {named[1]}," in str(c2scope.open(recording).explain())
    assert f"broken by step {named[1]}," in lab.c2scope("explain", recording, "--markdown").stdout


@pytest.mark.debug_vm
@pytest.mark.parametrize("method", long_except(ONE_METHOD_EACH[:5], ONE_METHOD_EACH))
def test_the_steps_are_those_of_the_vms_own_log_and_no_index_changes(method, tmp_path):
    jdk, name = lab.debug(17), f"Loops::test{method}"
    flags = [flag for flag in programs.own("Loops").flags if "compileonly" not in flag]
    flags += [*lab.compile_only(name), "-XX:+TraceLoopOpts", "-XX:+PrintCompilation"]
    workload = replace(programs.own("Loops", release=17), flags=tuple(flags))
    log = record(jdk, workload, tmp_path, "--method", name).stdout
    plain = lab.run(workload.command(jdk), env=workload.environment, cwd=tmp_path).stdout
    assert re.findall(r"N\d+/N\d+", log) == re.findall(r"N\d+/N\d+", plain)

    steps = [step for step in steps_of(tmp_path / "run.c2s") if LOGGED.fullmatch(step["name"])]
    recorded = [step for step in steps if not step["continued"]]
    # The recording is of the method's last compilation.
    logged = LOGGED.findall(re.split(rf"{name} \(\d+ bytes\)\n", log)[-1])
    assert len(recorded) > 1 and [step["name"] for step in recorded] == [kind for kind, _ in logged]
    # The log names a counted loop by its new head.
    heads = [
        (step["loop_head"], int(head))
        for step, (kind, head) in zip(recorded, logged, strict=True)
        if head and kind not in ("Counted", "CMOV")
    ]
    assert all(own == its for own, its in heads), heads


@pytest.mark.parametrize("version", long_except([11, 25], lab.PRODUCT_VERSIONS))
def test_a_healthy_recording_has_no_error_at_any_step(version, tmp_path):
    record(lab.product(version), lab.NEST, tmp_path, "--method", "Nest::kernel")
    steps = steps_of(tmp_path / "run.c2s")
    assert {"parse", "Counted", "PreMainPost", "Unroll", "matching", "register-allocation"} <= {
        it["name"] for it in steps
    }
    assert [finding for step in steps for finding in step["new_findings"]] == []


def test_jdk_8_is_recorded_although_patchelf_has_moved_its_librarys_first_sections(tmp_path):
    record(conda.jdk("8.0.412"), replace(lab.NEST, release=8), tmp_path, "--method=kernel")
    steps = steps_of(tmp_path / "run.c2s")
    assert {"Counted", "Unroll", "matching"} <= {step["name"] for step in steps}
    assert [finding for step in steps for finding in step["new_findings"]] == []


def test_lldb_records_what_gdb_does(tmp_path):
    def recorded(debugger):
        record(lab.product(17), ECHO, tmp_path, "--method=sum", "--debugger", debugger, status=7)
        return [(step["name"], step["live_nodes"]) for step in steps_of(tmp_path / "run.c2s")]

    assert recorded(lab.tool("lldb-19", "lldb")) == recorded("gdb")


def test_in_an_open_session_it_stops_after_a_step_and_then_goes_on(tmp_path):
    file = tmp_path / "run.c2s"
    start = f"c2-record -o {file} --method Nest::kernel --stop-after 12"
    said = debug(lab.gdb, lab.product(17), lab.NEST, start, "run", "c2-graph", "continue")
    assert "step 12 is recorded" in said[1] and "steps of Nest::kernel are recorded" in said[3]
    assert lab.node_lines(said[2]) == lab.node_lines(lab.c2scope("graph", file, "--step=12").stdout)


@contextmanager
def waiting(folder: Path, *options: str):
    """`record` once the program has run its method and waits for input, and the JVM's process id."""
    jdk = lab.product(17)
    command = [lab.tool("c2scope"), "record", "-o", "run.c2s", *jdk.options, *options, "--", *ECHO.command(jdk)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with lab.started(command, cwd=folder, **pipes) as process:
        yield process, int(process.stdout.readline().removeprefix("ready "))


def test_input_output_and_status_are_the_programs_and_a_healthy_run_stores_nothing(tmp_path):
    with waiting(tmp_path) as (process, _):
        output, errors = process.communicate("x")
    assert (output, process.returncode) == ("hook\n", 7)
    assert errors.startswith("read x\n# Nothing was recorded: none of ")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=lambda it: it.name)
def test_a_signal_reaches_the_program(sent, tmp_path):
    with waiting(tmp_path, "--method=sum") as (process, _):
        process.send_signal(sent)
        assert (process.stdout.read(), process.wait()) == ("hook\n", 128 + sent)
    assert steps_of(tmp_path / "run.c2s")[-1]["name"] == "output"


def test_the_jvm_does_not_outlive_a_killed_record_and_the_file_opens(tmp_path):
    with waiting(tmp_path, "--method=sum") as (process, pid):
        process.kill()
        lab.wait_until(lambda: not Path(f"/proc/{pid}").exists() or lab.thread_states(pid) <= {"Z"}, "the JVM to end")
    assert len(steps_of(tmp_path / "run.c2s")) > 10


def test_a_program_that_ends_before_its_compilation_is_run_again_and_made_to_wait(tmp_path):
    source = """public class Brief {
        static int sum(int[] a) { int s = 0; for (int v : a) s += v / (s | 1); return s; }
        public static void main(String[] args) throws Exception {
            for (int i = 0; i < 20000; i++) sum(new int[3]);
            Thread.sleep(150);
            Runtime.getRuntime().halt(0);
        }
    }"""
    brief = lab.Workload("Brief", source, ("-XX:+BackgroundCompilation", lab.NO_OSR, *lab.compile_only("Brief::sum")))
    record(lab.product(17), brief, tmp_path, "--method=sum")
    assert steps_of(tmp_path / "run.c2s")[-1]["name"] == "output"


def test_a_bailout_is_found_and_recorded(tmp_path):
    starved = lab.NEST.with_flags("-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=400", "-XX:+PrintCompilation")
    done = record(lab.product(17), starved, tmp_path)
    reason = re.search(r"Nest::kernel.*COMPILE SKIPPED: (.*) \(", done.stdout)[1]
    assert steps_of(tmp_path / "run.c2s")[-1]["end"] == "bailed out"
    assert f"C2 has bailed out: {reason}" in lab.c2scope("verify", tmp_path / "run.c2s", status=None).stdout


def test_a_compilation_that_gets_no_further_is_recorded_up_to_there_and_the_jvm_is_ended(tmp_path):
    """C2 blocks where it prints its inlining, since the pipe is full and nobody reads it."""
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    jdk = lab.product(17)
    command = lab.NEST.with_flags("-XX:CompileCommand=PrintInlining,Nest::kernel").command(jdk)
    options = ["-o", "run.c2s", "--method=Nest::kernel", "--patience=2", *jdk.options]
    done = lab.c2scope("record", *options, "--", *command, cwd=tmp_path, stdout=writer, status=128 + signal.SIGKILL)
    os.close(reader), os.close(writer)
    assert "steps of Nest::kernel, which hung" in done.stderr
    assert [step["end"] for step in steps_of(tmp_path / "run.c2s")[-2:]] == ["done", "hung"]


def test_what_cannot_work_is_refused_before_the_program_runs(tmp_path):
    touch = ["--", sys.executable, "-c", "open('ran', 'w')"]
    (tmp_path / "notes").write_text("mine")
    for options, why in [
        (["-o", "notes", *touch], "was not written by c2scope"),
        (["-o", "no/such/run.c2s", *touch], "can't be written"),
        (["-o", os.devnull, *touch], "needs a plain file"),
        (["-o", "run.c2s", "--debugger=false", *touch], "the debugger has ended early"),
        (["-o", "run.c2s", "--", "no-such-java"], "no-such-java"),
        (["-o", "run.c2s"], "name the command"),
    ]:
        assert why in lab.refusal("record", *options, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


@pytest.mark.long
@pytest.mark.parametrize("version", lab.PRODUCT_VERSIONS)
def test_no_step_of_a_conformance_program_has_an_error(version, tmp_path):
    """A recording keeps one compilation, so each test method of the programs gets a run of its own."""
    jdk, recorded = lab.product(version), 0
    for program in [programs.own(name) for name in ("Heap", "Arithmetic")] + [programs.own("Loops", release=17)] * (
        version >= 17
    ):
        others = tuple(flag for flag in program.flags if "compileonly" not in flag)
        for method in re.findall(r"static \S+ (test\w+)\(", program.source):
            name, file = f"{program.main}::{method}", tmp_path / "run.c2s"
            file.unlink(missing_ok=True)
            record(jdk, replace(program, flags=(*others, *lab.compile_only(name))), tmp_path, "--method", name)
            if file.exists():
                recorded += 1
                assert [
                    (it["number"], it["name"], it["new_findings"]) for it in steps_of(file) if it["new_findings"]
                ] == [], name
    assert recorded > 20
