"""Tells the core about hits of its breakpoints, and about what the user does to them."""

from __future__ import annotations

import gdb

from c2scope import _core
from c2scope._gdb import breakpoints
from c2scope._gdb.host import GdbHost, has_colour, is_terminal


def _is_ignored(handle: breakpoints.OwnBreakpoint, hit: breakpoints.OwnBreakpoint) -> bool:
    """gdb itself applies `ignore` only to the breakpoint that was hit."""
    ignored = bool(handle is not hit and handle.ignore_count)
    handle.ignore_count -= ignored
    return ignored


def _on_hit(own: breakpoints.OwnBreakpoint) -> bool:
    handles = dict(breakpoints.live)  # one that ends with this hit is gone afterwards
    text, tokens = _core.on_breakpoint_hit(GdbHost(), own.token, is_terminal() and has_colour())
    gdb.write(text)
    stopping = [handles[token] for token in tokens if not _is_ignored(handles[token], own)]
    if stopping and own not in stopping:
        own.commands = "".join(handle.commands or "" for handle in stopping)
    return bool(stopping)


def _update() -> None:
    if breakpoints.live:
        gdb.write(_core.update_breakpoints(GdbHost()))


def _on_deleted(breakpoint: gdb.Breakpoint) -> None:
    if (
        not isinstance(breakpoint, breakpoints.OwnBreakpoint)
        or breakpoints.live.pop(breakpoint.token, None) is not None
    ):
        _update()


def _on_modified(breakpoint: gdb.Breakpoint) -> None:
    # The JVM raises its first signal long before such a condition is first evaluated.
    if "$c2_" in (breakpoint.condition or ""):
        gdb.write(_core.pass_signals(GdbHost()))
    if breakpoints.is_users_watchpoint(breakpoint):
        _update()


def _on_exited(_event: object) -> None:
    if breakpoints.live:
        gdb.write(_core.forget_process(GdbHost()))
        breakpoints.sweep()


def register() -> None:
    breakpoints.OwnBreakpoint.on_hit = _on_hit
    gdb.events.breakpoint_created.connect(_on_modified)
    gdb.events.breakpoint_modified.connect(_on_modified)
    gdb.events.breakpoint_deleted.connect(_on_deleted)
    gdb.events.stop.connect(breakpoints.sweep)
    gdb.events.exited.connect(_on_exited)
