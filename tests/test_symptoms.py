"""Hangs, memory and bailouts, from made-up texts and from what real JVMs print."""

import re
import signal
import threading
from pathlib import Path

import pytest

import lab
from helpers import snapshots
from helpers.explaining import explain, explain_text, pastes
from helpers.marks import long
from helpers.tickets import PROGRAM, case

EVERY_JDK = pytest.mark.parametrize("version", [*lab.PRODUCT_VERSIONS, *long(27)])


def verdicts(explained):
    assert explained["next_steps"]
    return [(each["verdict"], each["method"]) for each in explained["symptoms"]]


@pytest.mark.parametrize(
    ("name", "expected", "step"),
    [
        ("thread-dump", [("stuck", "shop.Pricing::rebate")], "dontinline,shop.Pricing::rebate"),
        ("thread-dump-idle", [("idle", None)], "top -H"),
        ("memory", [("killed", None), ("compiler", None)], "Compiler.queue"),
        ("bailout", [("node-limit", "gen.RowDecoder::decode")], "MaxNodeLimit=240000"),
    ],
)
def test_each_text_gives_its_verdict_and_a_command_and_so_does_its_snapshot(name, expected, step, tmp_path):
    explained = explain(case(name))
    assert verdicts(explained) == expected and step in " ".join(pastes(explained))
    assert explain(snapshots.save(case(name), tmp_path / "text.c2s"))["symptoms"] == explained["symptoms"]
    lab.c2scope("save", case(name), "--anonymize", "-o", tmp_path / "anonymous.c2s")
    assert not re.search("Pricing|RowDecoder", snapshots.unpacked(tmp_path / "anonymous.c2s").decode())


def test_two_dumps_are_compared_however_they_come(tmp_path):
    text = case("thread-dump").read_text()
    first, second = re.split(r"(?=2026-03-02 10:01)", text)
    (tmp_path / "1.txt").write_text(first)
    (tmp_path / "2.txt").write_text(second)
    backwards = "\n".join(reversed(text.splitlines())) + "\n"
    assert explain(tmp_path)["summary"] == explain_text(backwards)["summary"] == explain_text(text)["summary"]
    for changed, verdict in [
        (first, "busy"),
        (first + second.replace("20417", "20999"), "moving-on"),
        (first + second.replace("7160310.55", "7100400.12"), "waiting"),
        (first + second.replace("7160310.55", "7100600.00"), "may-be-stuck"),
        (first + second.replace("nid=0x1a2b", "nid=0x2b3c"), "busy"),
        (re.sub(r".*Compiling.*\n", "", text), "unknown"),
        (text.replace("#7", "https://example.org/pull/7"), "stuck"),
    ]:
        assert verdicts(explain_text(changed))[0][0] == verdict, changed


def test_a_console_that_tells_of_the_memory_limit_names_the_method():
    explained = explain(case("memlimit-console"))
    assert explained["summary"] == "C2 went over its memory limit in a compilation of Ledger::settle."
    assert "~crash" in explained["next_steps"][0]["text"]


def c2_ticks(pid):
    stats = (Path(f"/proc/{pid}/task/{thread}/stat").read_text() for thread in lab.c2_threads(pid))
    return sum(int(stat.rpartition(")")[2].split()[11]) for stat in stats)


@EVERY_JDK
def test_real_dumps_of_a_long_compilation(version):
    jdk, lines = lab.product(version), []
    slow = lab.wide(300).with_flags("-XX:NativeMemoryTracking=summary", "-XX:+UsePerfData")
    with lab.running(jdk, slow) as jvm:
        threading.Thread(target=lambda: lines.extend(jvm.stdout), daemon=True).start()
        for count in (1, 2):
            start = c2_ticks(jvm.pid)
            lab.wait_until(lambda start=start: c2_ticks(jvm.pid) > start + 20, "C2 to work")
            jvm.send_signal(signal.SIGQUIT)
            lab.wait_until(lambda count=count: "".join(lines).count("JNI global") == count, "the dump")
        dumps = explain_text("".join(lines))
        jcmd = [jdk.home / "bin/jcmd", "-J-XX:TieredStopAtLevel=1", jvm.pid, "-f", "/dev/stdin"]
        answers = lab.run(jcmd, input="Compiler.queue\nCompiler.queue\nVM.native_memory summary\n").stdout
    assert verdicts(dumps) in ([("stuck", "Wide::kernel")], [("may-be-stuck", "Wide::kernel")])
    assert dumps["jvm"]["release"].startswith(str(version))
    memory, activity = explain_text(answers)["symptoms"]
    assert (activity["verdict"], activity["method"]) == ("may-be-stuck", "Wide::kernel")
    held = int(re.search(r"Compiler \(reserved=\d+KB, committed=(\d+)KB", answers)[1])
    assert f"{held / 1024:.2f} MiB" in memory["text"]


@EVERY_JDK
def test_a_real_idle_jvm_is_not_blamed(version):
    jdk = lab.product(version)
    with lab.running(jdk, lab.java("Idle", "-XX:NativeMemoryTracking=summary", "-XX:+UsePerfData")) as jvm:
        assert jvm.stdout.readline() == "started\n"
        jcmd = [jdk.home / "bin/jcmd", "-J-XX:TieredStopAtLevel=1", jvm.pid, "-f", "/dev/stdin"]
        answers = lab.run(jcmd, input="Thread.print\nVM.native_memory summary scale=MB\nCompiler.queue\n").stdout
    assert [verdict for verdict, _ in verdicts(explain_text(answers))] in (
        ["not-compiler", "idle"],
        ["unknown", "idle"],
    )


@EVERY_JDK
@pytest.mark.parametrize("tiers", ["-XX:+TieredCompilation", "-XX:-TieredCompilation"])
def test_a_real_bailout_and_its_advice(version, tiers, tmp_path):
    limits = ("-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=30", "-XX:+PrintCompilation", tiers)
    workload, jdk = lab.wide(8).with_flags(*limits), lab.product(version)
    explained = explain_text(lab.run(workload.command(jdk), cwd=tmp_path).stdout)
    assert verdicts(explained) == [("node-limit", "Wide::kernel")] and explained["summary"].startswith("C2 gave up")
    again = lab.run(workload.with_flags(*pastes(explained)[0].split()).command(jdk), cwd=tmp_path)
    assert again.returncode == 0 and "SKIPPED" not in again.stdout


@pytest.mark.parametrize("version", [25, *long(27)])
def test_real_statistics_of_compilations_memory(version, tmp_path):
    jdk = lab.product(version)
    measured = PROGRAM.with_flags(*lab.compile_only("Tickets::first"), "-XX:CompileCommand=MemStat,*::*,print")
    printed = lab.run(measured.command(jdk), cwd=tmp_path).stdout
    assert verdicts(explain_text(printed)) == [("ordinary", "Tickets::first")]
    limited = measured.with_flags("-XX:CompileCommand=MemLimit,*::*,200k", "-XX:+UsePerfData")
    assert verdicts(explain_text(lab.run(limited.command(jdk), cwd=tmp_path).stdout)) == [
        ("over-limit", "Tickets::first")
    ]
    with lab.running(jdk, limited.with_args("stay")) as jvm:
        assert "finished\n" in jvm.stdout
        table = lab.run([jdk.home / "bin/jcmd", "-J-XX:TieredStopAtLevel=1", jvm.pid, "Compiler.memory"]).stdout
    assert verdicts(explain_text(table)) == [("over-limit", "Tickets::first")], table
