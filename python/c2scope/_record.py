"""The debugger's end of `c2scope record`: it attaches to each process that names itself, and reports on it."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Callable

from c2scope import _core

if TYPE_CHECKING:
    from c2scope._host import Host

# `record` sends this signal to have the JVM stopped for a moment.
PAUSE = "SIGURG"


def serve(
    host: Callable[[], Host], attach: Callable[[int], None], resume: Callable[[], bool], kill: Callable[[], object]
) -> None:
    """`resume` runs the process until it stops, and returns whether it is still there."""
    socket, is_attaching, has_begun = int(os.environ["C2SCOPE_RECORD_SOCKET"]), True, False

    def report(kind: str) -> None:
        os.write(socket, json.dumps({kind: json.loads(_core.recorded(host(), kind == "paused"))}).encode() + b"\n")

    try:
        while pid := int.from_bytes(os.read(socket, 4), "little"):
            is_attaching = True
            attach(pid)
            if not has_begun:
                _core.record_for_shell(host(), os.environ["C2SCOPE_RECORD"])
            is_attaching, has_begun = False, True
            os.write(socket, b"+")
            while resume():
                report("paused")
                # A debugger gets confused if somebody else kills a process that it is resuming.
                if os.read(socket, 1) != b"+":
                    kill()
                    break
            report("exited")
    except Exception as cause:
        os.write(socket, b"-" * is_attaching + json.dumps({"failed": str(cause)}).encode() + b"\n")
