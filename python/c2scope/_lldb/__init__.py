"""c2scope inside lldb."""

import sys

import lldb

from c2scope import _core
from c2scope._lldb import callbacks
from c2scope._lldb.breakpoints import LOADER, run
from c2scope._lldb.commands import Command


def register(debugger: lldb.SBDebugger) -> None:
    exported = vars(sys.modules[LOADER])
    for function in (callbacks.on_breakpoint, callbacks.on_watchpoint, callbacks.has_summary, callbacks.summary):
        exported[function.__name__] = function
    help_on_adding, interpreter = run(debugger, "help command script add"), debugger.GetCommandInterpreter()
    completion = "-C variable-path" if "--completion-type" in help_on_adding else ""  # from lldb 17 on
    for name, help_text in _core.debugger_commands():
        class_name = "c2_" + name.replace("-", "_")
        exported[class_name] = type(class_name, (Command,), {"name": name, "help_text": help_text})
        # The file may be loaded twice, and lldb 14 has no --overwrite.
        interpreter.HandleCommand(f"command script delete c2-{name}", lldb.SBCommandReturnObject())
        run(debugger, f"command script add {completion} -c {LOADER}.{class_name} c2-{name}")

    if hasattr(lldb, "eFormatterMatchCallback"):  # from lldb 16 on
        types = lldb.SBTypeNameSpecifier(f"{LOADER}.has_summary", lldb.eFormatterMatchCallback)
        _add_summaries(debugger, types)


def _add_summaries(debugger: lldb.SBDebugger, types: lldb.SBTypeNameSpecifier) -> None:
    category = debugger.GetCategory("c2scope") or debugger.CreateCategory("c2scope")
    category.AddTypeSummary(
        types,
        lldb.SBTypeSummary.CreateWithFunctionName(f"{LOADER}.summary", lldb.eTypeOptionSkipPointers),
    )
    category.SetEnabled(True)
