"""Real crashes of several kinds, and facts from their consoles."""

import re
from pathlib import Path

import pytest

import corpus
import lab

PROGRAM = lab.java("Crashes", lab.NO_OSR, javac_flags=("-source", "11", "-target", "11", "-nowarn"))


def over_limit(pattern: str, *flags: str) -> lab.Workload:
    """From JDK 22 on, a product build can be told to crash in the compilation of a method."""
    return PROGRAM.with_flags(*lab.compile_only(pattern), "-XX:CompileCommand=MemLimit,*::*,200k~crash", *flags)


def hs_err_of(jdk: lab.Jdk, workload: lab.Workload) -> Path:
    """The hs_err file of a crash, for tests that need no core."""
    command = workload.with_flags("-XX:-CreateCoredumpOnCrash", "-XX:ErrorFile=hs_err.log").command(jdk)
    folder = lab.cached("hs_err/Crashes", (jdk.identity, command), lambda folder: lab.run(command, cwd=folder))
    return folder / "hs_err.log"


def failed_assert(crash: lab.Recording) -> str:
    return re.search(r"#  (assert.*)", crash.console)[1]


def bad_node(crash: lab.Recording) -> int:
    """The Phi that the VM's report of a bad graph is about."""
    return int(re.search(r"^n:\s+(\d+)\s+Phi", crash.console, re.MULTILINE)[1])


def crashes_of_corpus(quick: tuple[int, ...]) -> list:
    """Each label with each of its JVMs, as a test's parameters. All are long but these bugs on conda's 21.0.0."""
    return [
        pytest.param(label, jvm, id=f"{label.bug}-{jvm}", marks=[] if is_quick else [pytest.mark.long])
        for label in corpus.LABELS.values()
        for jvm in label.jvms
        for is_quick in [label.bug in quick and jvm == "conda21.0.0"]
    ]
