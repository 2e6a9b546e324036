"""Run the product as its users do: the `c2scope` on PATH, in a shell, in gdb and in lldb."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .cache import LabError, tool
from .jdks import Jdk
from .recordings import Recording
from .second_opinion import gdb_command, lldb_command

TIMEOUT = 600
MARK = "--- next command ---"


def run(command: Iterable[object], env: dict[str, str] | None = None, **options):
    """A finished process with its output as text. `env` adds to the environment."""
    stdin = None if "input" in options else subprocess.DEVNULL
    defaults = {"timeout": TIMEOUT, "stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run(
        [str(word) for word in command],
        env=os.environ | {"LC_ALL": "C.UTF-8"} | (env or {}),
        encoding="utf-8",
        errors="replace",
        check=False,
        **defaults | options,
    )


def c2scope(*arguments: object, status: int | None = 0, **options) -> subprocess.CompletedProcess:
    """Run the command and check its exit status, unless that is None.

    A `Recording` among the arguments stands for its core and the way to its DWARF.
    """
    words = [w for a in arguments for w in (a.target if isinstance(a, Recording) else [a])]
    done = run([tool("c2scope"), *words], **options)
    report = f"c2scope {' '.join(map(str, words))}: status {done.returncode}\n{done.stdout}{done.stderr}"
    assert status in (None, done.returncode), report
    assert "panicked at" not in done.stderr and "Traceback" not in done.stderr, report
    return done


def result(*arguments: object, **options) -> dict:
    """The `result` of the command's JSON answer."""
    return json.loads(c2scope(*arguments, "--json", **options).stdout)["result"]


def refusal(*arguments: object, **options) -> str:
    """Why the command gives no answer."""
    done = c2scope(*arguments, status=2, **options)
    assert not done.stdout, done.stdout
    return done.stderr


@cache
def init_line(debugger: str) -> str:
    return c2scope("init", debugger).stdout.strip()


def gdb(
    target: Recording | list | None,
    *commands: str,
    jdk: Jdk | None = None,
    dwarf: bool = False,
    under=(),
    program=None,
    **options,
) -> list[str]:
    """One gdb with the extension loaded. Returns what each command printed, errors included.

    `target` is a recording, or gdb's own arguments for one: `["-p", pid]`, `["--args", …]`. gdb reads
    no DWARF itself unless `dwarf` is set, which C++ expressions such as `this` need. `under` is a
    command, such as strace, to run gdb with, and `program` another gdb than the system's.
    """
    if isinstance(target, Recording):
        jdk, target = jdk or target.jdk, [target.jdk.java, target.core]
    script = [word for command in commands for word in ("-ex", f"echo {MARK}\\n", "-ex", command)]
    start = [*under, program or tool("gdb"), *gdb_command(jdk, dwarf)[1:], "-ex", init_line("gdb")]
    done = run([*start, *script, "-ex", f"echo {MARK}\\n", *(target or [])], stderr=subprocess.STDOUT, **options)
    assert done.returncode >= 0, f"gdb died of signal {-done.returncode}:\n{done.stdout}"
    return _answers(done.stdout, commands)


def lldb(
    target: Recording | list | None,
    *commands: str,
    jdk: Jdk | None = None,
    dwarf: bool = False,
    program=None,
    **options,
) -> list[str]:
    """One lldb with the extension loaded. Returns what each command printed, errors included.

    `target` is a recording, or lldb's own arguments for one, such as `["-p", pid]`. Unless `dwarf` is set, lldb
    learns where a product build's DWARF is only after it has opened the target, and so doesn't inflate it.
    """
    if isinstance(target, Recording):
        jdk, target = jdk or target.jdk, [target.jdk.java, "--core", target.core]
    settings = ["target.preload-symbols false", "interpreter.stop-command-source-on-error false"]
    settings += ["interpreter.echo-commands false", "auto-confirm true"]
    early = [word for setting in settings for word in ("-O", f"settings set {setting}")]
    if jdk:
        early += ["-O" if dwarf else "-o", f"settings set target.debug-file-search-paths {jdk.debug_dir}"]
    mark = f"script print({MARK!r}, flush=True)"
    lines = [init_line("lldb"), *(line for command in commands for line in (mark, command)), mark]
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "commands")
        script.write_text("\n".join(lines) + "\n", encoding="utf-8")
        source = f"command source --stop-on-error false --stop-on-continue false {script}"
        start = [program or lldb_command()[0], *lldb_command()[1:], "--no-use-colors", *early]
        done = run([*start, "-o", source, *(target or [])], stderr=subprocess.STDOUT, **options)
    return _answers(done.stdout, commands)


def _answers(output: str, commands: tuple[str, ...]) -> list[str]:
    parts = output.split(f"{MARK}\n")
    if len(parts) != len(commands) + 2:
        raise LabError(f"the debugger did not get through its commands:\n{output}")
    assert "Traceback" not in output and "panicked at" not in output, output
    return parts[1:-1]
