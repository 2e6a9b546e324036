"""c2scope inside lldb."""

import sys

import lldb

from c2scope import _core
from c2scope._lldb import callbacks
from c2scope._lldb.breakpoints import LOADER
from c2scope._lldb.commands import Command


def register(debugger: lldb.SBDebugger) -> None:
    exported = vars(sys.modules[LOADER])
    for function in (callbacks.on_breakpoint, callbacks.on_watchpoint, callbacks.has_summary, callbacks.summary):
        exported[function.__name__] = function
    for name, help_text in _core.debugger_commands():
        class_name = "c2_" + name.replace("-", "_")
        exported[class_name] = type(class_name, (Command,), {"name": name, "help_text": help_text})
        debugger.HandleCommand(f"command script add --overwrite -C variable-path -c {LOADER}.{class_name} c2-{name}")

    category = debugger.GetCategory("c2scope") or debugger.CreateCategory("c2scope")
    category.AddTypeSummary(
        lldb.SBTypeNameSpecifier(f"{LOADER}.has_summary", lldb.eFormatterMatchCallback),
        lldb.SBTypeSummary.CreateWithFunctionName(f"{LOADER}.summary", lldb.eTypeOptionSkipPointers),
    )
    category.SetEnabled(True)
