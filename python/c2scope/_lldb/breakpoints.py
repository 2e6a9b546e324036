"""The breakpoints and watchpoints that the core has asked for, by its tokens."""

from __future__ import annotations

from typing import NamedTuple

import lldb

# lldb finds a class or function by a name that starts in a module that it has imported itself.
LOADER = "c2scope_loader"
# The breakpoints of this name are left out of `breakpoint list` and of a plain `breakpoint delete`.
HIDDEN = "c2scope"


class OwnBreakpoint(NamedTuple):
    target: lldb.SBTarget
    is_watchpoint: bool
    number: int

    def find(self) -> lldb.SBBreakpoint | lldb.SBWatchpoint:
        return (self.target.FindWatchpointByID if self.is_watchpoint else self.target.FindBreakpointByID)(self.number)


live: dict[int, OwnBreakpoint] = {}
_retired: list[OwnBreakpoint] = []


def run(debugger: lldb.SBDebugger, command: str) -> str:
    result = lldb.SBCommandReturnObject()
    debugger.GetCommandInterpreter().HandleCommand(command, result)
    if not result.Succeeded():
        raise RuntimeError(result.GetError().strip())
    return str(result.GetOutput())


def make(target: lldb.SBTarget, token: int, place: str | int, size: int, listed: bool) -> int:
    if size:
        error = lldb.SBError()
        point = target.WatchAddress(place, size, False, True, error)
        if error.Fail():
            raise RuntimeError(f"lldb can't set a hardware watchpoint: {error.GetCString()}")
        run(target.GetDebugger(), f"watchpoint command add -F {LOADER}.on_watchpoint {point.GetID()}")
    else:
        point = (target.BreakpointCreateByAddress if isinstance(place, int) else target.BreakpointCreateByName)(place)
        point.SetScriptCallbackFunction(f"{LOADER}.on_breakpoint")
        if not listed:
            name = lldb.SBBreakpointName(target, HIDDEN)
            name.SetAllowList(False)
            name.SetAllowDelete(False)
            name.SetAllowDisable(False)
            point.AddName(HIDDEN)
    live[token] = OwnBreakpoint(target, bool(size), point.GetID())
    return live[token].number


def retire(token: int) -> None:
    own = live.pop(token, None)
    if own and own.is_watchpoint:
        # Else lldb would switch it on again after its callback.
        own.find().SetEnabled(False)
        own.target.DeleteWatchpoint(own.number)
    elif own and own.find().MatchesName(HIDDEN):
        # Else a stop here would be blamed on a breakpoint "which has been deleted".
        own.find().SetEnabled(False)
        _retired.append(own)
    elif own:
        own.target.BreakpointDelete(own.number)


def sweep() -> None:
    while _retired:
        own = _retired.pop()
        own.target.BreakpointDelete(own.number)


def token_of(number: int, *, is_watchpoint: bool) -> int | None:
    tokens = (token for token, own in live.items() if (own.number, own.is_watchpoint) == (number, is_watchpoint))
    return next(tokens, None)


def states(target: lldb.SBTarget) -> tuple[dict[int, bool], int]:
    points = {token: own.find() for token, own in live.items()}
    users = [each for each in target.watchpoint_iter() if token_of(each.GetID(), is_watchpoint=True) is None]
    ours = {token: point.IsEnabled() for token, point in points.items() if point.IsValid()}
    return ours, sum(each.IsEnabled() for each in users)
