"""gdb, as `c2scope record` runs it."""

import errno
import os
from contextlib import suppress

import gdb

from c2scope import _record
from c2scope._gdb.host import GdbHost

SETTINGS = (
    "set confirm off",
    "set auto-load off",
    "set print thread-events off",
    "set print frame-info short-location",
    "set breakpoint always-inserted on",
    "handle all nostop noprint pass",
    "handle SIGINT nostop noprint pass",
    f"handle {_record.PAUSE} stop nopass",
)


def _attach(pid: int) -> None:
    # Until it has run the user's command, the process is a copy of c2scope.
    gdb.execute("set auto-solib-add off")
    gdb.execute(f"attach {pid}")
    gdb.execute("set auto-solib-add on")


def _resume() -> bool:
    try:
        gdb.execute("continue")
    except gdb.error as cause:
        # The process has ended while gdb was busy with it, and gdb has yet to notice.
        if os.strerror(errno.ESRCH) not in str(cause):
            raise
        with suppress(gdb.error):
            gdb.execute("kill")
        return False
    return bool(gdb.selected_inferior().pid)


def serve() -> None:
    for setting in SETTINGS:
        gdb.execute(setting)
    _record.serve(GdbHost, _attach, _resume, lambda: gdb.execute("kill"))
