"""Reads the node graph and loop tree of HotSpot's C2 compiler from cores, live JVMs and crash reports.

Start with `open(path)`, `attach(pid)` or, inside gdb or lldb, `current()`. `__init__.pyi`, beside this file, documents
the whole API.
"""


# The shell program and the debuggers import this package too, and must not pay for making the API's classes.
def __getattr__(name: str) -> object:
    if not name.startswith("_") or name in ("__all__", "__version__"):
        from c2scope import _api

        if name == "__all__" or name in _api.__all__:
            return getattr(_api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> object:
    return __getattr__("__all__")
