"""`monitor` on JVMs that spin, grow, stand still, or are merely busy."""

import json
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path

import pytest

import lab
from lab.workloads import JAVA

JUMP_TO_ITSELF = b"\xeb\xfe"
QUICK = ("--patience", "0.5", "--interval", "0.05")


def monitor(jdk: lab.Jdk, pid: int, *options: object) -> AbstractContextManager[subprocess.Popen]:
    command = [lab.tool("c2scope"), "monitor", "--pid", pid, *jdk.options, "--duration", 300, *options]
    return lab.started(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def events(watch: subprocess.Popen) -> Iterator[dict]:
    return (json.loads(line)["result"] for line in watch.stdout)


def wait_for(watch: subprocess.Popen, **wanted: str) -> dict:
    return next(event for event in events(watch) if wanted.items() <= event.items())


def wait_until_started(jvm: subprocess.Popen) -> None:
    lab.wait_until(lambda: "VM Periodic Tas" in lab.thread_names(jvm.pid).values(), "the JVM to start")


def busiest_c2_thread(pid: int) -> int:
    threads = lab.c2_threads(pid)
    return max(threads, key=lambda thread: int(Path(f"/proc/{pid}/task/{thread}/schedstat").read_text().split()[0]))


def test_a_thread_that_spins_is_flagged_and_saved(tmp_path):
    jdk = lab.product(21)
    with lab.frozen(jdk, lab.NEST.with_flags("-XX:CICompilerCount=1"), "PhaseIdealLoop::do_unroll") as jvm:
        thread = busiest_c2_thread(jvm.pid)
        pc = int(Path(f"/proc/{jvm.pid}/task/{thread}/syscall").read_text().split()[-1], 16)
        with open(f"/proc/{jvm.pid}/mem", "r+b", buffering=0) as memory:
            os.pwrite(memory.fileno(), JUMP_TO_ITSELF, pc)
        jvm.send_signal(signal.SIGCONT)
        with monitor(jdk, jvm.pid, "--json", "--save", tmp_path, *QUICK) as watch:
            flag = wait_for(watch, symptom="spins")
            watch.send_signal(signal.SIGINT)
            assert list(events(watch))[-1]["reason"] == "interrupted"
            assert (watch.wait(), watch.stderr.read()) == (0, "")
        assert not lab.thread_states(jvm.pid) & {"t", "T"}
    assert (flag["thread"]["id"], flag["within"]) == (thread, "PhaseIdealLoop::do_unroll")
    assert "Nest::" in flag["message"] and "loop optimisation" in flag["message"]
    [snapshot] = tmp_path.iterdir()
    assert "counted" in lab.c2scope("dump-loop", snapshot).stdout


def test_a_compilation_that_only_grows_is_flagged():
    """Each method calls the next twice, and all must be inlined."""
    calls = "".join(f"static int m{k}(int x) {{ return m{k + 1}(x ^ {k}) * m{k + 1}(x + f); }}" for k in range(40))
    source = f"""public class Doubling {{ static int f; {calls} static int m40(int x) {{ return f += x; }}
        static int top(int x) {{ return x == 0 ? 0 : m0(x); }}
        public static void main(String[] args) throws Exception {{ System.in.read(); top(0); }} }}"""
    limits = ("MaxNodeLimit=3000000", "NodeLimitFudgeFactor=60000", "LiveNodeCountInliningCutoff=2900000")
    flags = ("-Xcomp", *(f"-XX:{limit}" for limit in limits), "-XX:MaxInlineLevel=50", "-XX:-ClipInlining")
    flags += ("-XX:MaxTrivialSize=100",)
    flags += ("-XX:CompileCommand=inline,Doubling::m*", *lab.compile_only("Doubling::top", "Doubling::m*"))
    jdk = lab.product(17)
    with lab.running(jdk, lab.Workload("Doubling", source, flags)) as jvm:
        wait_until_started(jvm)
        with monitor(jdk, jvm.pid, "--json", "--patience", 0.2, "--interval", 0.02) as watch:
            wait_for(watch, event="start")
            jvm.stdin.close()
            assert "Doubling::top" in wait_for(watch, symptom="grows")["message"]


def test_a_stopped_jvm_is_stalled_and_stays_stopped(tmp_path):
    jdk = lab.product(11)
    with lab.frozen(jdk, lab.NEST) as jvm:
        options = [*jdk.options, "--save", tmp_path / "kept.c2s", *QUICK]
        with monitor(jdk, jvm.pid, *options) as watch:
            flag = next(line for line in watch.stdout if line.startswith("***"))
            assert flag.startswith("*** stalled: ") and "IdealLoopTree::iteration_split" in flag
            assert next(watch.stdout) == f"# saved {tmp_path / 'kept.c2s'}\n"
            lab.wait_until(lambda: lab.thread_states(jvm.pid) == {"T"}, "the JVM to be stopped as before")
            jvm.kill()
            assert "the JVM has exited" in watch.stdout.read()
            assert watch.wait() == 0


@pytest.mark.parametrize(("version", "seconds"), [(25, 8), pytest.param(17, 60, marks=pytest.mark.long)])
def test_a_jvm_that_compiles_javac_is_left_in_peace(version, seconds):
    room = ("-Xmx512m", "-XX:ReservedCodeCacheSize=128m", "-XX:CompressedClassSpaceSize=64m")
    javac = lab.java("Javac", *room, "-XX:+TieredCompilation", "-XX:+BackgroundCompilation")
    jdk = lab.product(version)
    with lab.running(jdk, javac.with_args("100000", str(JAVA / "Heap.java"), str(JAVA / "Loops.java"))) as jvm:
        wait_until_started(jvm)
        with monitor(jdk, jvm.pid, "--json", "--interval", 0.05) as watch:
            compilations, seen = set(), []
            for event in events(watch):
                seen.append(event)
                if event["event"] == "sample" and event["thread"]["compilation"]:
                    compilations.add(json.dumps(event["thread"]["task"]))
                if event.get("at", 0) > seconds and len(compilations) >= 5:
                    break
            jvm.kill()
            seen += events(watch)
            assert (watch.wait(), watch.stderr.read()) == (0, "")
    assert not [event for event in seen if event["event"] == "flag"]
    assert seen[-1]["reason"] == "jvm_exited" and seen[-1]["pauses"]["count"] >= len(compilations) >= 5


def test_it_ends_when_nobody_reads_and_leaves_the_results_alone():
    jdk = lab.product(17)
    with lab.running(jdk, lab.java("Steady")) as jvm:
        assert jvm.stdout.readline() == "started\n"
        with monitor(jdk, jvm.pid, "--interval", 0.001, "--json") as watch:
            pauses = (event for event in events(watch) if event.get("pause_ms"))
            assert len(list(islice(pauses, 50))) == 50
            watch.stdout.close()
            assert (watch.wait(120), watch.stderr.read()) == (0, "")
        results, _ = jvm.communicate("")
    assert jvm.returncode == 0 and len(json.loads(results)) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--interval", "0"], "number of seconds"),
        (["--patience", "nan"], "number of seconds"),
        (["--save", "no/such/folder/x.c2s"], "can't be written"),
        ([], "not a HotSpot JVM"),
    ],
)
def test_mistakes_are_refused_at_once(options, words):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert words in lab.refusal("monitor", "--pid", other.pid, *options)
