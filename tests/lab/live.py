"""JVMs that are still alive, for `--pid` and for debuggers to attach to."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .cache import LabError
from .jdks import Jdk
from .recordings import IN_LOOP_OPTS
from .second_opinion import driver_command, in_gdb, run_for
from .workloads import Workload


def wait_until(condition: Callable[[], object], what: str, seconds: int = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"waited {seconds} seconds for {what}")
        time.sleep(0.02)


@contextmanager
def running(jdk: Jdk, workload: Workload, folder: Path | None = None) -> Iterator[subprocess.Popen]:
    """A JVM with pipes to its standard input and output. It is killed on leaving the block."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(
            workload.command(jdk), cwd=folder or scratch, env=workload.environment, text=True, **pipes
        ) as jvm,
    ):
        try:
            yield jvm
        finally:
            jvm.kill()


@contextmanager
def frozen(jdk: Jdk, workload: Workload, at: str = IN_LOOP_OPTS, skip: int = 0) -> Iterator[subprocess.Popen]:
    """A JVM held by SIGSTOP on entry to the function `at`, with no debugger attached."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        running(jdk, workload.with_flags("-XX:+PauseAtStartup"), Path(scratch)) as jvm,
    ):
        pause, done = Path(scratch, f"vm.paused.{jvm.pid}"), Path(scratch, "frozen")
        wait_until(pause.exists, "the JVM to start")
        call = in_gdb("lab.ingdb.record.freeze", at, skip, str(pause), str(done))
        run_for(done, [*driver_command(jdk), "-p", str(jvm.pid), *call], Path(scratch, "gdb.out"))
        wait_until(lambda: thread_states(jvm.pid) == {"T"}, "the JVM to stop")
        yield jvm


def thread_states(pid: int) -> set[str]:
    """The kernel's state letters of a process's threads: T is stopped, t is held by a tracer."""
    states = set()
    for stat in Path(f"/proc/{pid}/task").glob("*/stat"):
        try:
            states.add(stat.read_text().rpartition(")")[2].split()[0])
        except (FileNotFoundError, ProcessLookupError):
            continue
    return states


def thread_names(pid: int) -> dict[int, str]:
    names = {}
    for task in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # a thread that has just ended
            names[int(task.name)] = (task / "comm").read_text().strip()
    return names
