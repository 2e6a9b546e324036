"""The file that `c2scope init` tells gdb and lldb to load.

It imports the package beside it without touching `sys.path`, so the rest of c2scope's environment stays out of the
debugger's Python. A debugger that is too old must still start quietly, so even Python 2 can run this file, and its
types are in comments.
"""
# ruff: noqa: UP031, UP036


def _c2scope_load(kind, version, debugger):  # type: (str, str, object) -> None
    import os
    import re
    import sys

    oldest = {"gdb": 11, "lldb": 14}[kind]
    major = re.search(r"\d+", version)
    if major and int(major.group()) < oldest:
        return _c2scope_refuse(debugger, "%s %d or later, and this is %s" % (kind, oldest, major.group()))
    if sys.version_info[:2] < (3, 9):
        return _c2scope_refuse(debugger, "Python 3.9 or later, and this %s has %s" % (kind, sys.version.split()[0]))

    import importlib.machinery
    import importlib.util

    if "c2scope" not in sys.modules:
        spec = importlib.machinery.PathFinder.find_spec("c2scope", [os.path.dirname(os.path.dirname(__file__))])
        if spec is None or spec.loader is None:
            raise ImportError(__file__ + " is not inside the c2scope package")
        sys.modules["c2scope"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["c2scope"])
    importlib.import_module("c2scope._" + kind).register(*([debugger] if debugger else []))
    return None


def _c2scope_refuse(debugger, need):  # type: (object, str) -> None
    """Register commands that only say what is missing. The core, which knows their names, can't be loaded."""
    message = "c2scope needs " + need + "; the c2scope program needs no debugger"
    names = "explain threads dump-loop node bfs find idom inline blocks graph verify save diff record"
    names += " watch break-new break-phase"
    if debugger:
        globals()["refuse"] = lambda _debugger, _line, result, _session: result.SetError(message)
        for name in names.split():
            debugger.HandleCommand("command script add -f c2scope_loader.refuse c2-" + name)  # type: ignore[attr-defined]
        return

    import gdb

    def invoke(*_arguments):  # type: (*object) -> None
        raise gdb.GdbError(message)

    members = {"invoke": invoke, "__doc__": message}
    for name in names.split():
        type("Refusal", (gdb.Command,), members)("c2-" + name, gdb.COMMAND_DATA)


def __lldb_init_module(debugger, _session):  # type: (object, object) -> None
    _c2scope_load("lldb", debugger.GetVersionString(), debugger)  # type: ignore[attr-defined]


if __name__ == "__main__":  # gdb's `source`
    _c2scope_load("gdb", __import__("gdb").VERSION.split(") ")[-1], None)
