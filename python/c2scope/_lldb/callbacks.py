"""What lldb calls on a hit of one of the core's breakpoints, and to summarise a value."""

from __future__ import annotations

import sys

import lldb

from c2scope import _core
from c2scope._lldb import breakpoints
from c2scope._lldb.commands import has_colour
from c2scope._lldb.host import LldbHost, is_libjvm


def _on_hit(frame: lldb.SBFrame, token: int | None, session: dict[str, object]) -> bool:
    if token is None:
        return False
    breakpoints.sweep()
    host = LldbHost.at_event(frame)
    text, stopping = _core.on_breakpoint_hit(host, token, has_colour(host.debugger))
    print(text, end="", flush=True)
    # lldb's wrapper expects every name of the session among its globals, also those that new callbacks have just added.
    vars(sys.modules["__main__"]).update(session)
    return bool(stopping)


def on_breakpoint(frame: lldb.SBFrame, location: lldb.SBBreakpointLocation, session: dict[str, object]) -> bool:
    return _on_hit(frame, breakpoints.token_of(location.GetBreakpoint().GetID(), is_watchpoint=False), session)


def on_watchpoint(frame: lldb.SBFrame, watchpoint: lldb.SBWatchpoint, session: dict[str, object]) -> bool:
    return _on_hit(frame, breakpoints.token_of(watchpoint.GetID(), is_watchpoint=True), session)


def _class_of(declared: lldb.SBType) -> lldb.SBType:
    declared = declared.GetCanonicalType().GetDereferencedType()
    return (declared.GetPointeeType() if declared.IsPointerType() else declared).GetUnqualifiedType()


def _shape(declared: lldb.SBType) -> tuple[int, list[str]]:
    """An expression's type is a copy that belongs to no library, so only its members tell whose it is."""
    return declared.GetByteSize(), [field.GetName() for field in declared.fields]


def has_summary(declared: lldb.SBType, _session: object) -> bool:
    return _core.has_summary(_class_of(declared).GetName() or "", declared.IsPointerType())


def summary(value: lldb.SBValue, _session: object) -> str:
    """Empty for another library's class of the same name, which lldb then shows as it would have."""
    value = value.GetStaticValue()
    target, pointee = value.GetTarget(), _class_of(value.GetType())
    jvms = (each.FindFirstType(f"::{pointee.GetName()}") for each in target.module_iter() if is_libjvm(each))
    if _shape(pointee) not in map(_shape, filter(None, jvms)):
        return ""
    is_indirect = value.GetType().IsPointerType() or value.GetType().IsReferenceType()
    address = value.GetValueAsUnsigned() if is_indirect else value.GetLoadAddress()
    text = _core.summary(LldbHost.of_target(target, target.GetDebugger()), pointee.GetName(), address)
    return f"<{text}>" if text else ""
