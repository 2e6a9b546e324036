"""The breakpoints and watchpoints that the core has asked for, by its tokens."""

from __future__ import annotations

from typing import NamedTuple

import lldb

# lldb finds a class or function by a name that starts in a module that it has imported itself.
LOADER = "c2scope_loader"
# The breakpoints of this name are left out of `breakpoint list` and of a plain `breakpoint delete`.
HIDDEN = "c2scope"


class Trap(NamedTuple):
    target: lldb.SBTarget
    is_watchpoint: bool
    number: int

    def find(self) -> lldb.SBBreakpoint | lldb.SBWatchpoint:
        return (self.target.FindWatchpointByID if self.is_watchpoint else self.target.FindBreakpointByID)(self.number)


live: dict[int, Trap] = {}
_retired: list[Trap] = []


def run(debugger: lldb.SBDebugger, command: str) -> None:
    result = lldb.SBCommandReturnObject()
    debugger.GetCommandInterpreter().HandleCommand(command, result)
    if not result.Succeeded():
        raise RuntimeError(result.GetError().strip())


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
    live[token] = Trap(target, bool(size), point.GetID())
    return live[token].number


def retire(token: int) -> None:
    trap = live.pop(token, None)
    if trap and trap.is_watchpoint:
        # Else lldb would switch it on again after its callback.
        trap.find().SetEnabled(False)
        trap.target.DeleteWatchpoint(trap.number)
    elif trap and trap.find().MatchesName(HIDDEN):
        # Else a stop here would be blamed on a breakpoint "which has been deleted".
        trap.find().SetEnabled(False)
        _retired.append(trap)
    elif trap:
        trap.target.BreakpointDelete(trap.number)


def sweep() -> None:
    while _retired:
        trap = _retired.pop()
        trap.target.BreakpointDelete(trap.number)


def token_of(number: int, *, is_watchpoint: bool) -> int | None:
    tokens = (token for token, trap in live.items() if (trap.number, trap.is_watchpoint) == (number, is_watchpoint))
    return next(tokens, None)


def states(target: lldb.SBTarget) -> tuple[dict[int, bool], int]:
    points = {token: trap.find() for token, trap in live.items()}
    users = [each for each in target.watchpoint_iter() if token_of(each.GetID(), is_watchpoint=True) is None]
    ours = {token: point.IsEnabled() for token, point in points.items() if point.IsValid()}
    return ours, sum(each.IsEnabled() for each in users)
