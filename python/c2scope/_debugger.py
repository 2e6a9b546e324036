"""The debugger whose Python this is, and what the code for gdb and for lldb shares."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from c2scope._host import Host

# The status of a command that could not answer. Its stderr is then the reason, and else holds warnings.
NO_ANSWER = 2


def current_host(frame: Any = None) -> Host:
    """`frame` is the one that lldb hands to a callback; by default, the selected one."""
    if "_gdb" in sys.builtin_module_names or "_gdb" in sys.modules:
        from c2scope._gdb.host import GdbHost

        return GdbHost()
    if "lldb" in sys.modules:
        from c2scope._lldb.host import LldbHost

        return LldbHost.selected() if frame is None else LldbHost.at_event(frame)
    raise RuntimeError("this works only inside gdb or lldb")
