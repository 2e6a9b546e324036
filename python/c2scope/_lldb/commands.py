"""Registers the core's commands as `c2-NAME`."""

from __future__ import annotations

import os
import sys

import lldb

from c2scope import _core
from c2scope._lldb.host import LldbHost

NO_ANSWER = 2


class Command:
    """lldb makes the instances, so each command is a subclass that holds its own name and help."""

    name: str
    help_text: str

    def __init__(self, _debugger: lldb.SBDebugger, _session: object) -> None:
        pass

    def __call__(
        self, debugger: lldb.SBDebugger, line: str, context: lldb.SBExecutionContext, result: lldb.SBCommandReturnObject
    ) -> None:
        colour = debugger.GetUseColor() and os.isatty(1) and not os.environ.get("NO_COLOR")
        status, answer, aside = _core.run_in_debugger(LldbHost(debugger, context), self.name, line, colour)
        if answer:
            result.AppendMessage(answer.removesuffix("\n"))
        if status == NO_ANSWER and aside:
            result.SetError(aside.rstrip())
        elif aside:
            result.AppendWarning(aside.rstrip())

    def get_short_help(self) -> str:
        return self.help_text.partition("\n")[0]

    def get_long_help(self) -> str:
        return self.help_text.partition("\n")[2]


def register(debugger: lldb.SBDebugger) -> None:
    # lldb finds a class by a name that starts in a module that it has imported itself.
    loader = sys.modules["c2scope_loader"]
    for name, help_text, _options in _core.debugger_commands():
        class_name = name.replace("-", "_")
        setattr(loader, class_name, type(class_name, (Command,), {"name": name, "help_text": help_text}))
        debugger.HandleCommand(f"command script add --overwrite --class c2scope_loader.{class_name} c2-{name}")
