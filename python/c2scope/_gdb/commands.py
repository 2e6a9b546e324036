"""The core's commands, as `c2-NAME`."""

from __future__ import annotations

import gdb

from c2scope import _core
from c2scope._debugger import NO_ANSWER
from c2scope._gdb.host import GdbHost, has_colour, is_terminal


class Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str, help_text: str) -> None:
        self.__doc__ = help_text.rstrip()
        self.name = name
        super().__init__(f"c2-{name}", gdb.COMMAND_DATA)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        terminal = from_tty and is_terminal()
        status, answer, stderr = _core.run_in_debugger(
            GdbHost(), self.name, argument, terminal, terminal and has_colour()
        )
        gdb.write(answer)
        if status == NO_ANSWER and stderr:
            raise gdb.GdbError(stderr.rstrip())
        gdb.write(stderr, gdb.STDERR)

    def complete(self, text: str, word: str | None) -> list[str] | int:
        kind, typed, candidates = _core.complete(self.name, text)
        if kind == "expression":
            return int(gdb.COMPLETE_EXPRESSION)
        if kind == "file":  # gdb's own completer would take the whole line for the name
            import glob

            candidates = glob.glob(glob.escape(typed) + "*")
        # gdb's own idea of a word ends at a hyphen.
        kept = len(typed.removesuffix(word or ""))
        return [candidate[kept:] for candidate in candidates]


def register() -> None:
    for name, help_text in _core.debugger_commands():
        Command(name, help_text)
