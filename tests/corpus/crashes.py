"""Run a regression test on a JVM that still has its bug, and keep the core."""

import re
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import lab
from lab import conda
from lab.second_opinion import gdb_command, in_gdb

from . import jdk_tests

SMALL_VM = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+UnlockExperimentalVMOptions",
    "-Xmx128m",
    "-XX:-UsePerfData",
    "-XX:ReservedCodeCacheSize=48m",
    "-XX:CompressedClassSpaceSize=32m",
]
# A test that compiles in the background may finish before C2 fails.
ATTEMPTS = 4


class Crash(NamedTuple):
    jdk: lab.Jdk
    folder: Path

    @property
    def core(self) -> Path:
        return next(self.folder.glob("core*"))

    @property
    def hs_err(self) -> Path:
        return next(self.folder.glob("hs_err*"))

    @property
    def target(self) -> list:
        """The core and the way to its DWARF, for c2scope's command line."""
        return [self.core, *(self.jdk.options if self.jdk.level == "product" else [])]


def jvm_named(name: str) -> lab.Jdk:
    """conda21.0.0, product17 or slowdebug17"""
    return conda.jdk(name.removeprefix("conda")) if name.startswith("conda") else lab.named(name)


def arguments_of(test: jdk_tests.JdkTest) -> list:
    collector = [] if any(re.match(r"-XX:\+Use\w+GC$", word) for word in test.arguments) else ["-XX:+UseG1GC"]
    return [*SMALL_VM, *collector, "-cp", test.classes, *test.arguments]


def run_in(folder: Path, command: list, seconds: float) -> tuple[int | None, float]:
    """The exit status, or `None` if it was stopped after so much processor time; and the time that it had used."""
    with open(folder / "vm.out", "wb") as log:
        jvm = subprocess.Popen(command, cwd=folder, env={}, stdout=log, stderr=log)
    used, deadline = 0.0, time.monotonic() + 120
    while jvm.poll() is None and time.monotonic() < deadline and (used <= seconds or any(folder.glob("hs_err*"))):
        used = sum(map(int, Path(f"/proc/{jvm.pid}/stat").read_text().rpartition(")")[2].split()[11:13])) / 100
        time.sleep(0.03)
    status = jvm.poll()
    jvm.kill()
    jvm.wait()
    return status, used


def is_c2s(hs_err: Path) -> bool:
    return bool(re.search(r"Current thread.*C2 Compiler", hs_err.read_text(errors="replace")))


def run(jdk: lab.Jdk, test: jdk_tests.JdkTest, folder: Path, seconds: float) -> bool:
    """Whether C2 crashed within so much of the JVM's processor time."""
    witness = [] if lab.kernel_writes_cores() else [*gdb_command(), *in_gdb("lab.ingdb.record.abort", "run"), "--args"]
    run_in(folder, [*witness, jdk.java, *arguments_of(test)], seconds)
    return any(map(is_c2s, folder.glob("hs_err*")))


def crash(jvm: str, test_name: str) -> Crash | None:
    """`None` if it no longer crashes, as after Debian has taken the fix."""
    jdk, test = jvm_named(jvm), jdk_tests.named(test_name)

    def make(folder: Path) -> None:
        jdk_tests.compile_missing([test])
        any(run(jdk, test, folder, 20) for _ in range(ATTEMPTS))

    folder = lab.cached(f"corpus/{jvm}-{test_name}", (jdk.identity, test.arguments), make)
    return Crash(jdk, folder) if any(folder.glob("core*")) else None
