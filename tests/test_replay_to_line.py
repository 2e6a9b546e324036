"""Runs the commands of docs/replay-to-line.md, and those of docs/debuggers.md."""

import re
from pathlib import Path

import lab
from debugging import EXITS, debug, frames

DOCS = Path(__file__).parents[1] / "docs"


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


def test_from_a_replay_file_to_the_line():
    crash = lab.known_crash("bad-dominance")
    page = (DOCS / "replay-to-line.md").read_text()
    flags = [flag.replace("replay_pid6555.log", str(crash.replay)) for flag in re.findall(r"-XX:[+]?Replay\S+", page)]
    replay = crash.workload.with_flags(*flags, "-XX:-CreateCoredumpOnCrash")
    # The page's indices are those of its own crash report.
    bad = re.search(r"^n:\s+(\d+)\s+Phi", crash.console, re.M)[1]
    use, inputs = re.search(r"^n->out\(\d\):\s+(\d+)\s+CallStaticJava\s+===(.*)\[\[", crash.console, re.M).groups()
    replaced = re.search(r"^n:.*!orig=\[?(\d+)", crash.console, re.M)[1]
    ours = {"236": bad, "204": use, "187": replaced, "in(12)": f"in({re.findall(r'[0-9_]+', inputs).index(bad)})"}
    steps = session("replay-to-line.md")
    commands = [re.sub(r"236|204|187|in\(12\)", lambda match: ours[match[0]], command) for command, _ in steps]
    answers = debug(lab.gdb, crash.jdk, replay, *commands, "kill")[:-1]
    assert_as_shown(steps, answers)
    assert f"node {bad} is created" in "".join(answers)


def test_break_new_leads_to_the_maker_of_the_bad_node():
    """In the program's own run, against the VM's -XX:BreakAtNode."""
    crash = lab.known_crash("bad-dominance")
    bad = re.search(r"^n:\s+(\d+)", crash.console, re.M)[1]
    workload = crash.workload.with_flags(f"-XX:BreakAtNode={bad}", "-XX:-CreateCoredumpOnCrash")
    start = ["set breakpoint pending on", f"c2-break-new {bad} --method *::vMeth"]
    start += ['break breakpoint if $c2_method_is("*::vMeth")', "run"]
    # Without DWARF gdb follows the frame pointers, which a slowdebug build keeps.
    *_, backtrace, stop, _ = debug(lab.gdb, crash.jdk, workload, *start, "bt 12", "continue", "kill")
    theirs = re.findall(r"^#\d+ +(?:0x\w+ in )?([\w:]+)", backtrace, re.M)
    makers = theirs[theirs.index("Node::verify_construction") + 1 :]
    assert f"node {bad} is created" in stop and "Parse::ensure_phi" in makers
    assert frames(stop)[: len(makers)] == makers


def test_the_session_in_the_manual():
    steps = session("debuggers.md")
    answers = debug(lab.gdb, lab.product(17), EXITS, *(command for command, _ in steps), "kill", dwarf=True)
    assert_as_shown(steps, answers[:-1])
