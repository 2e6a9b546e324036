"""The file that `c2scope init` tells gdb and lldb to load.

It imports the package beside it without touching `sys.path`, so the rest of c2scope's environment stays out of the
debugger's Python.
"""


def _import_c2scope() -> None:
    import importlib.machinery
    import importlib.util
    import os
    import sys

    if "c2scope" in sys.modules:
        return
    spec = importlib.machinery.PathFinder.find_spec("c2scope", [os.path.dirname(os.path.dirname(__file__))])
    if spec is None or spec.loader is None:
        raise ImportError(f"{__file__} is not inside the c2scope package")
    sys.modules["c2scope"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["c2scope"])


def __lldb_init_module(debugger: object, _session: object) -> None:
    _import_c2scope()
    from c2scope import _lldb

    _lldb.register(debugger)


if __name__ == "__main__":  # gdb's `source`
    _import_c2scope()
    __import__("c2scope._gdb", fromlist=["register"]).register()
