"""`workaround` on real JVMs."""

import json
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import corpus
import lab
from corpus import jdk_tests
from corpus.crashes import arguments_of
from helpers.crashes import crashes_of_corpus
from helpers.tickets import PROGRAM

BOTH = PROGRAM.with_flags("-XX:+TieredCompilation", *lab.compile_only("Tickets::first", "Tickets::second"))
# Enough for C1, and too little for C2.
LIMIT = "-XX:CompileCommand=MemLimit,Tickets::*,300k~crash"


def workaround(command, *options, status=0, **more):
    done = lab.c2scope("workaround", "--json", *options, "--", *command, status=status, **more)
    return json.loads(done.stdout)["result"]


def with_result(found, result):
    return [trial for trial in found["trials"] if trial["result"] == result]


def script(folder: Path, text: str) -> list:
    (folder / "run.sh").write_text(text)
    return ["sh", "run.sh"]


def test_own_flags_methods_and_no_c2_are_found_and_nothing_is_left_behind(tmp_path):
    command = BOTH.with_flags(LIMIT, "-XX:ErrorFile=mine.log").command(lab.product(25))
    found = workaround(["sh", "-c", 'ulimit -c unlimited; exec "$@"', "sh", *command], cwd=tmp_path)
    assert found["failures"] == found["runs"] > 1 and "Tickets::first" in found["failure"]
    working = with_result(found, "works")
    assert working[0]["dropped"] == LIMIT and working[-1]["flags"] == ["-XX:TieredStopAtLevel=1"]
    assert "keep C2 from Tickets::first, Tickets::second" in [trial["description"] for trial in working]
    assert not list(tmp_path.iterdir())
    for trial in working[1:]:
        again = BOTH.with_flags(LIMIT, "-XX:-CreateCoredumpOnCrash", *trial["flags"]).command(lab.product(25))
        assert "finished" in lab.run(again, cwd=tmp_path).stdout


def test_another_jdk_is_tried_and_a_program_that_stays_is_stopped(tmp_path):
    command = BOTH.with_flags(LIMIT).with_args("stay").command(lab.product(25))
    found = workaround(command, "--also", lab.product(17).home, "--run-time", 2, "--time-limit", 25, cwd=tmp_path)
    [other] = [trial for trial in found["trials"] if trial["java"]]
    # JDK 17 doesn't know that CompileCommand, and goes on without it.
    assert (other["result"], other["stopped_after_seconds"]) == ("works", 2)


def test_a_replay_that_does_not_compile_its_method_is_no_fix(tmp_path):
    jdk = lab.product(25)
    lab.run(BOTH.with_flags(LIMIT, "-XX:-CreateCoredumpOnCrash", "-XX:ReplayDataFile=r.log").command(jdk), cwd=tmp_path)
    before = (tmp_path / "r.log").read_bytes()
    replay = [jdk.java, "-XX:+UnlockDiagnosticVMOptions", "-XX:+ReplayCompiles", "-XX:+ReplayIgnoreInitErrors"]
    replay += ["-XX:ReplayDataFile=r.log", LIMIT, "-cp"]
    # This `java` has lost the class path, and so ends with status 0.
    (tmp_path / "java").write_text(f'#!/bin/sh\nexec {jdk.java} "$@" -cp nowhere\n')
    (tmp_path / "java").chmod(0o755)
    found = workaround([*replay, BOTH.classes], "--also", tmp_path / "java", cwd=tmp_path)
    assert [trial["java"] for trial in with_result(found, "not-replayed") if trial["java"]] == [f"{tmp_path}/java"]
    assert with_result(found, "works")[0]["dropped"] == LIMIT
    assert not any("Level=1" in flag or "NodeLimit" in flag for trial in found["trials"] for flag in trial["flags"])
    assert (tmp_path / "r.log").read_bytes() == before
    assert "compiled nothing" in lab.refusal("workaround", "--time-limit", 3, "--", *replay, "nowhere", cwd=tmp_path)


@pytest.mark.parametrize(("label", "jvm"), crashes_of_corpus(quick=(8321278,)))
def test_what_is_found_for_a_real_bug_avoids_it(label, jvm, tmp_path):
    jdk, test = corpus.jvm_named(jvm), jdk_tests.named(label.test)
    jdk_tests.compile_missing([test])
    found = workaround([jdk.java, *arguments_of(test)], cwd=tmp_path)
    flags = next(trial["flags"] for trial in with_result(found, "works") if trial["flags"])
    # Before the main class, and after the test's own flags.
    main = next(at for at, word in enumerate(test.arguments) if not word.startswith("-"))
    changed = test._replace(arguments=[*test.arguments[:main], *flags, *test.arguments[main:]])
    assert not corpus.crashes.run(jdk, changed, tmp_path, 5)
    assert label.bug != 8321278 or flags == ["-XX:-PartialPeelLoop"]


def test_a_failure_that_comes_one_time_in_three_needs_more_runs(tmp_path):
    text = 'case "$_JAVA_OPTIONS" in *SuperWord*|*Level=1*) exit 0;; esac; echo >> n; exit $(($(wc -l < n) % 3 == 0))'
    working = with_result(workaround(script(tmp_path, text), cwd=tmp_path), "works")
    assert [trial["flags"] for trial in working] == [["-XX:-UseSuperWord"], ["-XX:TieredStopAtLevel=1"]]
    assert working[0]["passes"] > 10


def test_a_slow_command_that_crashes_only_now_and_then_is_run_with_xbatch(tmp_path):
    java = shlex.join(map(str, BOTH.with_flags(LIMIT).command(lab.product(25))))
    text = f'case "$_JAVA_OPTIONS" in *Xbatch*) ;; *) sleep 4; [ -e ran ] && exit 0; touch ran;; esac; exec {java}'
    found = workaround(script(tmp_path, text), cwd=tmp_path)
    assert (found["failures"], found["runs"], found["is_batch"]) == (1, 2, True)
    assert "keep C2 from Tickets::first, Tickets::second" in [it["description"] for it in with_result(found, "works")]


def test_a_failure_that_is_not_c2s_and_a_command_that_does_not_fail(tmp_path):
    screen = lab.c2scope("workaround", "--", *script(tmp_path, "echo no such table; exit 3"), cwd=tmp_path, status=1)
    assert "status 3, after: no such table" in screen.stdout and "the cause lies elsewhere" in screen.stdout
    assert "didn't fail in 30 runs" in lab.refusal("workaround", "--", "true")
    assert "Unrecognized VM option" in lab.refusal("workaround", "--", lab.product(17).java, "-XX:+Nonsense")


def test_a_hang_counts_as_a_failure_when_asked(tmp_path):
    command = script(
        tmp_path, 'case "$_JAVA_OPTIONS" in *PartialPeel*|*Unswitching*|*Level=1*) exit 0;; esac; sleep 60'
    )
    found = workaround(command, "--run-time", 0.3, "--must-end", cwd=tmp_path)
    assert with_result(found, "works")[0]["flags"] == ["-XX:-PartialPeelLoop"]


def test_the_time_limit_and_an_interrupt_end_the_run_too(tmp_path):
    command = script(tmp_path, "sleep 600 & echo $! > pid; wait")
    start = time.monotonic()
    assert "--time-limit" in lab.refusal("workaround", "--time-limit", 1, "--", *command, cwd=tmp_path)
    assert time.monotonic() - start < 20
    (tmp_path / "pid").unlink()
    (tmp_path / "tmp").mkdir()
    whole = [shutil.which("env"), f"TMPDIR={tmp_path}/tmp", lab.tool("c2scope"), "workaround", "--", *command]
    with lab.started(whole, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        lab.wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text(), "the command")
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 2
    sleeper = int((tmp_path / "pid").read_text())
    lab.wait_until(lambda: lab.thread_states(sleeper) <= {"Z"}, "the command to end")
    assert not list((tmp_path / "tmp").iterdir())
