"""Adds a short summary to C2's pointers in `print` and `bt`."""

from __future__ import annotations

import gdb

from c2scope import _core
from c2scope._gdb.host import GdbHost, is_libjvm


class Summary:
    def __init__(self, text: str) -> None:
        self.text = text

    def to_string(self) -> str:
        return self.text


class Printer:
    """`disable pretty-printer global c2scope` turns it off."""

    name = "c2scope"
    enabled = True

    def __call__(self, value: gdb.Value) -> Summary | None:
        declared = value.type.strip_typedefs()
        is_pointer = declared.code == gdb.TYPE_CODE_PTR
        pointee = declared.target().strip_typedefs() if is_pointer else declared
        if pointee.code != gdb.TYPE_CODE_STRUCT or not _core.has_summary(pointee.tag or "", is_pointer):
            return None
        if not is_libjvm(pointee.objfile):
            return None
        try:
            address = int(value if is_pointer else value.address or 0)
        except gdb.error:  # optimised out
            return None
        summary = address and _core.summary(GdbHost(), pointee.tag, address)
        return Summary(f"{'' if is_pointer else '@'}{address:#x} <{summary}>") if summary else None


def register() -> None:
    others = [each for each in gdb.pretty_printers if not isinstance(each, Printer)]
    gdb.pretty_printers[:] = [*others, Printer()]
