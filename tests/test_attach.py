"""`--pid` leaves the JVM unharmed, also when c2scope is killed at the worst moment."""

import json
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lab

STEADY = lab.java("Steady", "-XX:CompileThreshold=1000", "-XX:CompileCommand=dontinline,Steady$Work::sum")
INSPECTIONS = 100


def steady_result() -> int:
    """What Steady.Work computes."""
    return sum(-1 if i == 19_000 else (n := i & 15) + 3 * sum(range(n)) for i in range(1, 20_001))


def test_a_hundred_inspections_with_random_kills():
    jdk, dice = lab.product(17), random.Random(2)
    with lab.running(jdk, STEADY.with_flags(*lab.compile_only("Steady$Work::*"))) as jvm:
        assert jvm.stdout.readline() == "started\n"
        target = ["--pid", str(jvm.pid), *jdk.options]
        compiler = lab.c2_threads(jvm.pid)[0]
        status = Path(f"/proc/{jvm.pid}/task/{compiler}/status")
        lab.c2scope("threads", *target)  # fills the layout cache
        start = time.monotonic()
        lab.c2scope("threads", *target)
        duration = time.monotonic() - start  # only to aim the kills
        killed_while_attached = 0
        for _ in range(INSPECTIONS):
            command = [lab.tool("c2scope"), dice.choice(["threads", "dump-loop"]), *target]
            fate = dice.choice(["finish", "killed at random", "killed while attached"])
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as inspector:
                if fate == "killed at random":
                    time.sleep(dice.uniform(0, duration))
                elif fate == "killed while attached":
                    while inspector.poll() is None and "TracerPid:\t0\n" in status.read_text():
                        pass
                    killed_while_attached += inspector.returncode is None
                if fate != "finish":
                    inspector.kill()
                errors = inspector.communicate()[1]
            assert inspector.returncode in (0, 2, -9) and "panicked" not in errors and "attach" not in errors, errors
            lab.wait_until(lambda: not lab.thread_states(jvm.pid) & {"t", "T"}, "the JVM to run on")
        assert killed_while_attached
        assert jvm.communicate(timeout=120)[0] == f"[{steady_result()}]\n"
        assert jvm.returncode == 0


def test_ctrl_z_leaves_no_thread_stopped():
    jdk = lab.product(17)
    with lab.frozen(jdk, lab.wide(15), "PhaseIdealLoop::split_if_with_blocks") as jvm:
        command = [lab.tool("c2scope"), "graph", "--pid", jvm.pid, *jdk.options]
        lab.run(command)  # fills the layout cache

        def is_traced() -> bool:
            return "t" in lab.thread_states(jvm.pid)

        def is_caught_while_attached() -> bool:
            # The kernel drops SIGTSTP for an orphaned process group.
            with lab.started(command, stdout=subprocess.DEVNULL, process_group=0) as reader:
                while reader.poll() is None and not is_traced():
                    pass
                reader.send_signal(signal.SIGTSTP)
                lab.wait_until(lambda: reader.poll() is not None or lab.thread_states(reader.pid) == {"T"}, "a stop")
                was_stopped = reader.returncode is None
                assert not is_traced()
                reader.send_signal(signal.SIGCONT)
                assert reader.wait() == 0
                return was_stopped

        lab.wait_until(is_caught_while_attached, "Ctrl-Z to come at the right moment")


def test_readers_of_one_jvm_take_turns():
    jdk = lab.product(17)
    with lab.frozen(jdk, lab.wide(15), "PhaseIdealLoop::split_if_with_blocks") as jvm:
        target = ["--pid", jvm.pid, *jdk.options]
        expected = lab.c2scope("graph", *target).stdout
        monitor = [lab.tool("c2scope"), "monitor", *target, "--json", "--interval", 0.001]
        with lab.started(monitor, stdout=subprocess.PIPE) as watch:
            watch.stdout.readline()
            with ThreadPoolExecutor(3) as pool:
                assert set(pool.map(lambda _: lab.c2scope("graph", *target).stdout, range(9))) == {expected}
            watch.send_signal(signal.SIGINT)
            assert json.loads(watch.stdout.readlines()[-1])["result"]["reason"] == "interrupted"
