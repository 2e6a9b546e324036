"""Run `explain`, and other commands on text, and read the answers."""

import shlex
import subprocess

import lab


def explain(*arguments: object) -> dict:
    return lab.result("explain", *arguments)


def explain_text(text: str) -> dict:
    return lab.result("explain", "-", input=text)


def on_text(text: str, command: str = "explain", *arguments: object, **options) -> subprocess.CompletedProcess:
    """Run a command with the text on its standard input."""
    return lab.c2scope(command, "-", *arguments, input=text, **options)


def functions(explained: dict) -> list:
    return [frame["function"] for frame in explained["crash"]["frames"] if not frame["inlined"]]


def pasted(command, words, **options):
    """Run a JVM's command line from a shell, with words from the screen pasted in after `java`."""
    return lab.run(["sh", "-c", f"{shlex.quote(command[0])} {words} {shlex.join(command[1:])}"], **options)


def line_with(text, screen):
    return next(line.strip() for line in screen.splitlines() if text in line and not line.startswith("#"))


def pastes(explained: dict) -> list[str]:
    """The flags and commands that are offered, in order."""
    return [step["paste"] for step in explained["next_steps"] if step["paste"]]
