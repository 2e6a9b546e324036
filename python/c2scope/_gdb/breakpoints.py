"""The breakpoints and watchpoints that the core has asked for, by its tokens."""

from __future__ import annotations

from typing import Callable, ClassVar

import gdb

TYPES = {4: "int", 8: "long long"}
# More than one hit ever retires.
MAX_RETIRED = 256

live: dict[int, OwnBreakpoint] = {}
_retired: list[OwnBreakpoint] = []
_pending: list[Callable[[], object]] = []


class OwnBreakpoint(gdb.Breakpoint):  # type: ignore[misc]
    on_hit: ClassVar[Callable[[OwnBreakpoint], bool]]
    token = 0

    def stop(self) -> bool:
        return self.token in live and self.on_hit()


def make(token: int, place: str | int, size: int, listed: bool) -> int:
    def create() -> None:
        if size:
            own = OwnBreakpoint(f"*({TYPES[size]} *) {place}", gdb.BP_WATCHPOINT, gdb.WP_WRITE, internal=True)
        else:
            own = OwnBreakpoint(f"*{place}" if isinstance(place, int) else f"-qualified {place}", internal=not listed)
        own.token, own.silent = token, True
        live[token] = own

    if isinstance(place, str):
        # Only a command's output can be discarded, and gdb has much to say about a function that isn't loaded yet.
        _pending.append(create)
        gdb.execute(f"python __import__('sys').modules[{__name__!r}]._pending.pop()()", to_string=True)
    else:
        create()
    if live[token].type == gdb.BP_WATCHPOINT:
        retire(token)
        raise gdb.GdbError("gdb has no hardware watchpoints for this target")
    return int(live[token].number)


def retire(token: int) -> None:
    """gdb may be deciding about a hit of this very breakpoint, so deleting it has to wait."""
    own = live.pop(token, None)
    if own is not None and own.is_valid():
        own.enabled = False
        _retired.append(own)
    # Not through `gdb.post_event`: gdb 13 crashes on exit if one is still pending.
    sweep(keep=MAX_RETIRED)


def sweep(_event: object = None, keep: int = 0) -> None:
    while len(_retired) > keep:
        own = _retired.pop(0)
        if own.is_valid():
            own.delete()


def is_users_watchpoint(breakpoint: gdb.Breakpoint) -> bool:
    hardware = (gdb.BP_HARDWARE_WATCHPOINT, gdb.BP_READ_WATCHPOINT, gdb.BP_ACCESS_WATCHPOINT)
    return not isinstance(breakpoint, OwnBreakpoint) and breakpoint.type in hardware


def states() -> tuple[dict[int, bool], int]:
    ours = {token: own.enabled for token, own in live.items() if own.is_valid()}
    return ours, sum(each.enabled for each in gdb.breakpoints() if is_users_watchpoint(each))
