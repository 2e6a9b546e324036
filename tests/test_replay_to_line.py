"""Runs the commands of docs/replay-to-line.md, and those of docs/debuggers.md."""

import os
import re

import pytest

import corpus
import lab
from helpers import CHECKOUT, crashes
from helpers.debugging import EXITS, debug

DOCS = CHECKOUT / "docs"


def session(page: str) -> list[tuple[str, str]]:
    """Each command after a gdb prompt, with the output that the page shows."""
    return re.findall(r"^\(gdb\) (.*)\n((?:(?!\(gdb\) |```).*\n)*)", (DOCS / page).read_text(), re.M)


def assert_as_shown(steps: list[tuple[str, str]], answers: list[str]) -> None:
    """Numbers, spacing and the JDK's name vary, and `...` stands for what the page leaves out."""

    def plain(text: str) -> str:
        return re.sub(r"[ \t]+", "", re.sub(r"JDK \S+|0x[0-9a-f]+|\d+", "N", text))

    for (command, shown), answer in zip(steps, answers, strict=True):
        for piece in re.split(r"\.\.\.|\n", shown):
            assert plain(piece) in plain(answer), f"{command}\n{answer}"


def test_one_command(tmp_path):
    jdk, test = corpus.jvm_named("conda21.0.0"), corpus.jdk_tests.named("TestNodeSunkFromPreLoop")
    corpus.jdk_tests.compile_missing([test])
    environment = {"PATH": f"{jdk.java.parent}:{os.environ['PATH']}", "CLASSPATH": str(test.classes)}
    steps = re.findall(
        r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", (DOCS / "replay-to-line.md").read_text().replace("…", "..."), re.M
    )
    answers = [
        lab.run(["sh", "-c", f"ulimit -c 0; {command} 2>&1"], environment, cwd=tmp_path).stdout for command, _ in steps
    ]
    assert len(steps) == 2
    assert_as_shown(steps, answers)


@pytest.mark.debug_vm
def test_from_a_replay_file_to_the_line():
    crash = lab.known_crash("bad-dominance")
    page = (DOCS / "replay-to-line.md").read_text()
    flags = [flag.replace("replay_pid6555.log", str(crash.replay)) for flag in re.findall(r"-XX:[+]?Replay\S+", page)]
    replay = crash.workload.with_flags(*flags, "-XX:-CreateCoredumpOnCrash")
    # The page's indices are those of its own crash report.
    bad = crashes.bad_node(crash)
    use, inputs = re.search(r"^n->out\(\d\):\s+(\d+)\s+CallStaticJava\s+===(.*)\[\[", crash.console, re.M).groups()
    replaced = re.search(r"^n:.*!orig=\[?(\d+)", crash.console, re.M)[1]
    ours = {
        "236": str(bad),
        "204": use,
        "187": replaced,
        "in(12)": f"in({re.findall(r'[0-9_]+', inputs).index(str(bad))})",
    }
    steps = session("replay-to-line.md")
    commands = [re.sub(r"236|204|187|in\(12\)", lambda match: ours[match[0]], command) for command, _ in steps]
    answers = debug(lab.gdb, crash.jdk, replay, *commands, "kill")[:-1]
    assert_as_shown(steps, answers)
    assert f"node {bad} is created" in "".join(answers)


def test_the_session_in_the_manual():
    steps = session("debuggers.md")
    answers = debug(lab.gdb, lab.product(17), EXITS, *(command for command, _ in steps), "kill", dwarf=True)
    assert_as_shown(steps, answers[:-1])
