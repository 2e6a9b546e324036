"""Small questions about the running compilation, cheap enough for a breakpoint's callback.

In gdb the same are `$c2_node(IDX)` and so on. In lldb, pass the callback's `frame`:

    def third_round(frame, location, session):
        return c2scope.live.method_is("Foo::bar", frame) and c2scope.live.verify(frame) > 0

A node is given as its index, its address, or the debugger's value of a pointer to it. Pointers come back as the
debugger's values (`gdb.Value`, `lldb.SBValue`), typed as their real class, and null where there is nothing.
"""

from __future__ import annotations

from typing import Any

from c2scope import _core
from c2scope._debugger import current_host


def _pointer(question: str, subject: Any, frame: Any) -> Any:
    host = current_host(frame)
    number = subject.GetValueAsUnsigned() if hasattr(subject, "GetValueAsUnsigned") else int(subject)
    return host.pointer(*_core.live_pointer(host, question, number))


def node(idx: Any, frame: Any = None) -> Any:
    """The node with that index."""
    return _pointer("node", idx, frame)


def ctrl(node: Any, frame: Any = None) -> Any:
    """The control that the loop optimiser stores for a data node."""
    return _pointer("ctrl", node, frame)


def idom(node: Any, frame: Any = None) -> Any:
    """The immediate dominator that the loop optimiser stores for a control node."""
    return _pointer("idom", node, frame)


def loop(node: Any, frame: Any = None) -> Any:
    """The `IdealLoopTree` that the loop optimiser has placed a node in."""
    return _pointer("loop", node, frame)


def compile_id(frame: Any = None) -> int:
    """The id of the C2 compilation, or 0 if the thread runs none."""
    return _core.live_compile_id(current_host(frame))


def method_is(pattern: str, frame: Any = None) -> bool:
    """Whether C2 is compiling a method that matches a pattern such as `Foo::bar` or `java.util.*::get*`."""
    return _core.live_method_is(current_host(frame), pattern)


def verify(frame: Any = None) -> int:
    """The number of errors that `c2-verify` finds."""
    return _core.live_verify(current_host(frame))
