"""Registers the core's commands as `c2-NAME`."""

from __future__ import annotations

import os

import gdb

from c2scope import _core
from c2scope._gdb.host import GdbHost

NO_ANSWER = 2


class Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str, help_text: str, options: list[str]) -> None:
        self.__doc__ = help_text.rstrip()
        self.name = name
        self.options = options
        super().__init__(f"c2-{name}", gdb.COMMAND_DATA)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        colour = from_tty and os.isatty(1) and bool(gdb.parameter("style enabled")) and not os.environ.get("NO_COLOR")
        status, answer, aside = _core.run_in_debugger(GdbHost(), self.name, argument, colour)
        gdb.write(answer)
        if status == NO_ANSWER and aside:
            raise gdb.GdbError(aside.rstrip())
        gdb.write(aside, gdb.STDERR)


def register() -> None:
    for name, help_text, options in _core.debugger_commands():
        Command(name, help_text, options)
