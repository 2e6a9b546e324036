"""JVMs that are still alive, for `--pid` and for debuggers to attach to."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .cache import LabError
from .jdks import Jdk
from .recordings import IN_LOOP_OPTS
from .second_opinion import driver_command, in_gdb, run_for
from .workloads import Workload

PATIENCE_SECONDS = 120


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"waited {PATIENCE_SECONDS} seconds for {what}")
        time.sleep(0.02)


@contextmanager
def started(command: Iterable[object], **options) -> Iterator[subprocess.Popen]:
    """A process that is killed on leaving the block."""
    with subprocess.Popen([str(word) for word in command], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def running(jdk: Jdk, workload: Workload, folder: Path | None = None) -> Iterator[subprocess.Popen]:
    """A JVM with pipes to its standard input and output. It is killed on leaving the block."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        tempfile.TemporaryDirectory() as scratch,
        started(workload.command(jdk), cwd=folder or scratch, env=workload.environment, **pipes) as jvm,
    ):
        yield jvm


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
    return {stat.rpartition(")")[2].split()[0] for stat in _of_each_thread(pid, "stat").values()}


def thread_names(pid: int) -> dict[int, str]:
    """The kernel keeps their first 15 characters."""
    return {thread: name.strip() for thread, name in _of_each_thread(pid, "comm").items()}


def c2_threads(pid: int) -> list[int]:
    return [thread for thread, name in thread_names(pid).items() if name.startswith("C2")]


def _of_each_thread(pid: int, file: str) -> dict[int, str]:
    contents = {}
    for path in Path(f"/proc/{pid}/task").glob(f"*/{file}"):
        with suppress(FileNotFoundError, ProcessLookupError):  # a thread that has just ended
            contents[int(path.parent.name)] = path.read_text()
    return contents
