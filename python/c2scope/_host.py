"""What the core asks of a debugger. Imported for type checking only.

A method that can't answer raises an exception whose text is meant for the user.
"""

from __future__ import annotations

from typing import Any, Protocol


class Host(Protocol):
    def describe(self) -> tuple[str, list[str] | None, int, int, bool] | None:
        """None without a target.

        Else the architecture's name; for a core, the files of which it may be one; the process id or 0; a number
        that changes when the loaded libraries do; and whether reading is so slow that small blocks are better.
        """

    def check_interrupt(self) -> None:
        """Raise `KeyboardInterrupt` if the user has pressed Ctrl-C."""

    def read(self, address: int, length: int) -> bytes | None:
        """All the bytes, or None."""

    def mappings(self) -> list[tuple[int, int, int, str]]:
        """Start, end, file offset and path of the libraries' mappings."""

    def threads(self) -> list[int]:
        """The system ids of the threads whose registers can be read."""

    def registers(self, thread: int, names: list[str]) -> tuple[int, list[int | None]]:
        """The program counter and the named registers, in the innermost frame of the thread with that system id."""

    def selection(self) -> tuple[int, int]:
        """The selected thread's system id, and the selected frame's stack pointer."""

    def is_at_event(self) -> bool:
        """Whether a breakpoint's condition or callback is running, and so only the selected thread counts."""

    def file_settings(self) -> tuple[list[str], str | None, list[str], bool]:
        """The debug folders, the sysroot, the files that were found for libjvm, and whether debuginfod is off."""

    def evaluate(self, expression: str) -> tuple[int, str | None] | None:
        """An integer and None, or an address and the name of the class there. None for what is optimised out."""

    def pointer(self, address: int, class_name: str) -> Any:
        """The debugger's own value for a pointer to that class."""

    def set_breakpoint(self, token: int, place: str | int, size: int, listed: bool) -> int:
        """Call `_core.on_breakpoint_hit` at a function's name or an address; with a size, on a write there.

        Returns the breakpoint's number. The user sees it if it is `listed`.
        """

    def clear_breakpoint(self, token: int) -> None:
        """Remove a breakpoint, unless the user has."""

    def breakpoint_states(self) -> tuple[dict[int, bool], int]:
        """Whether each of ours that still exists is enabled, and how many hardware watchpoints are the user's."""

    def pass_signals(self, names: list[str]) -> str | None:
        """Hand these signals to the target without a stop or a word. Returns what is left for the user to do."""
