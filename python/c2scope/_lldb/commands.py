"""The core's commands, as `c2-NAME`."""

from __future__ import annotations

import os
import sys

import lldb

from c2scope import _core
from c2scope._debugger import NO_ANSWER
from c2scope._lldb.host import LldbHost


def has_colour(debugger: lldb.SBDebugger) -> bool:
    return bool(debugger.GetUseColor()) and os.isatty(1) and not os.environ.get("NO_COLOR")


class Command:
    """lldb makes the instances, so each command is a subclass that holds its own name and help."""

    name: str
    help_text: str

    def __init__(self, _debugger: lldb.SBDebugger, _session: object) -> None:
        pass

    def __call__(
        self, debugger: lldb.SBDebugger, line: str, context: lldb.SBExecutionContext, result: lldb.SBCommandReturnObject
    ) -> None:
        # A script that runs the command wants the whole answer, and plain.
        terminal = os.isatty(1) and sys._getframe().f_back is None
        host, colour = LldbHost(context, debugger), terminal and has_colour(debugger)
        try:
            status, answer, stderr = _core.run_in_debugger(host, self.name, line, terminal, colour)
        except KeyboardInterrupt:  # lldb would print a traceback
            status, answer, stderr = NO_ANSWER, "", "interrupted"
        if answer:
            result.AppendMessage(answer.removesuffix("\n"))
        if status == NO_ANSWER and stderr:
            result.SetError(stderr.rstrip())
        elif stderr:
            result.AppendWarning(stderr.rstrip())

    def get_short_help(self) -> str:
        return self.help_text.partition("\n")[0]

    def get_long_help(self) -> str:
        return self.help_text.partition("\n")[2]
