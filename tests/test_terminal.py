"""At gdb's prompt: completion, colour, and a limit to long answers."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import lab
from lab.second_opinion import gdb_command


def test_completion_in_gdb(tmp_path):
    (tmp_path / "some-file").touch()
    lines = ["c2-dump-loop --bo", "c2-graph --format ht", "c2-break-phase loop-o", f"c2-save -o {tmp_path}/so"]
    ends = ["--body", "html", "loop-opts", f"{tmp_path}/some-file"]
    assert [answer.split()[-1] for answer in lab.gdb(None, *(f"complete {line}" for line in lines))] == ends


def on_terminal(command: list) -> str:
    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen([str(word) for word in command], env=environment, **streams):
        os.close(theirs)
        chunks = []
        # OSError is how Linux says that the other end is closed.
        with open(ours, "rb", buffering=0) as screen, suppress(OSError):
            while chunk := screen.read(1 << 16):
                chunks.append(chunk)
    return b"".join(chunks).decode().replace("\r\n", "\n")


def test_a_terminal_gets_colour_and_no_flood(nest17):
    huge = f"c2-node {' '.join(str(node['idx']) for node in nest17.walk['nodes'][:200])} --fields"
    commands = ["set height 0", "set width 200", lab.init_line("gdb")]
    for command in ("c2-threads", "pipe c2-threads | cat", "set style enabled off", "c2-threads", huge):
        commands += ["echo ---\\n", command]
    commands += ["echo ---\\n", f"{huge} --no-limit", "echo ---\\n", f"pipe {huge} | wc -l", "echo ---\\n", "quit"]
    gdb = [word for word in gdb_command(nest17.jdk) if word != "-batch"]
    screen = on_terminal([*gdb, *(word for each in commands for word in ("-ex", each)), nest17.jdk.java, nest17.core])
    _, styled, piped, _, plain, capped, whole, count, _ = screen.replace("\x1b[m", "").split("---\n")
    assert "\x1b[" in styled and piped == plain == re.sub(r"\x1b\[\d*m", "", styled)
    assert whole.count("\n") == int(count) > 1000
    assert capped.endswith(f"# {int(count) - 1000} more lines are left out; add --no-limit to see them\n")
