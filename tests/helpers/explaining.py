"""Run `explain`, and other commands on text, and read the answers."""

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
