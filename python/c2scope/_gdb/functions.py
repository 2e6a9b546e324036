"""`c2scope.live`, as functions for gdb's expressions."""

from __future__ import annotations

import gdb

from c2scope import live

PARAMETERS = {
    "node": "IDX",
    "ctrl": "NODE",
    "idom": "NODE",
    "loop": "NODE",
    "compile_id": "",
    "method_is": "PATTERN",
    "verify": "",
}


class Function(gdb.Function):  # type: ignore[misc]
    def __init__(self, name: str, parameter: str) -> None:
        self.function, self.parameter = getattr(live, name), parameter
        self.usage = f"$c2_{name}({parameter})"
        self.__doc__ = f"{self.function.__doc__}\nUsage: {self.usage}"
        super().__init__(f"c2_{name}")

    def invoke(self, *arguments: gdb.Value) -> object:
        if len(arguments) != bool(self.parameter):
            raise gdb.GdbError(f"usage: {self.usage}")
        try:
            return self.function(*(each.string() if self.parameter == "PATTERN" else each for each in arguments))
        except Exception as error:  # anything else makes gdb print a traceback
            raise gdb.GdbError(f"{self.usage}: {error}") from None


def register() -> None:
    for name, parameter in PARAMETERS.items():
        Function(name, parameter)
