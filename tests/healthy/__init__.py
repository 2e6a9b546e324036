"""Stop healthy JVMs all over C2, and keep what `verify` says at each stop."""

import json
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

import lab
from lab.second_opinion import driver_command, in_gdb, run_for


def sweep(
    jdk: lab.Jdk,
    workload: lab.Workload,
    stops: int,
    folder: Path,
    only: Sequence[str] = (),
    eagerness: float = 1,
    crash_every: int = 0,
    dwarf: bool = True,
) -> list[dict]:
    """The JSON answers, each with its `site`. Every so many also have `crashed`, the answer after a SIGSEGV there.

    An answer with an error leaves a snapshot in `folder`.
    """
    out, options = folder / "answers.json", " ".join(map(str, jdk.options if dwarf else []))
    call = in_gdb("healthy.ingdb.main", stops, eagerness, list(only), options, crash_every, str(out))
    gdb = [*driver_command(jdk), "-ex", lab.init_line("gdb"), *call, "--args", *workload.command(jdk)]
    # The usual cache holds what the DWARF said.
    cache = {} if dwarf else {"XDG_CACHE_HOME": str(lab.ROOT / "without-dwarf")}
    run_for(out, gdb, folder / "gdb.out", cwd=folder, env=os.environ | cache)
    return json.loads(out.read_text())


def run_a_little(jvm: subprocess.Popen) -> None:
    """Let it have a tenth of a second of processor time, however busy the machine is, and stop it again."""

    def ticks() -> int:
        return sum(map(int, Path(f"/proc/{jvm.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))

    until = ticks() + 10
    jvm.send_signal(signal.SIGCONT)
    lab.wait_until(lambda: jvm.poll() is not None or ticks() >= until, "the JVM to run")
    jvm.send_signal(signal.SIGSTOP)


def at_random_instants(jdk: lab.Jdk, workload: lab.Workload, stops: int, folder: Path) -> list[dict]:
    """Like `sweep`, but with `--pid` and no debugger: any instruction can be hit."""
    answers: list[dict] = []
    # On a quick machine one run of the workload ends too soon.
    for _ in range(5):
        with lab.running(jdk, workload) as jvm:
            target = ["--pid", jvm.pid, *jdk.options]
            while len(answers) < stops and jvm.poll() is None:
                run_a_little(jvm)
                done = lab.c2scope("verify", *target, "--json", status=None)
                if done.returncode == 1:
                    lab.c2scope("save", *target, "-o", folder / f"{len(answers)}.c2s")
                if done.returncode != 2:
                    answers.append(json.loads(done.stdout) | {"site": f"stop {len(answers)}"})
        if len(answers) == stops:
            break
    return answers


def errors(answers: list[dict]) -> list[str]:
    return [
        f"{answer['site']}: {finding['check']}: {finding['message']}"
        for answer in answers
        for finding in answer["result"]["findings"]
        if finding["severity"] == "error"
    ]


def likely_causes(answers: list[dict]) -> list[str]:
    """What `verify` blamed for the crashes that were injected. Any error counts."""
    return errors([answer["crashed"] | {"site": answer["site"]} for answer in answers if "crashed" in answer])
