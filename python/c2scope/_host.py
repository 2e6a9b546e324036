"""What the core asks of a debugger. Imported for type checking only.

A method that can't answer raises an exception whose text is meant for the user.
"""

from __future__ import annotations

from typing import Protocol


class Host(Protocol):
    def describe(self) -> tuple[str, bool, int]:
        """The architecture's name, whether the target is a core, and its process id or 0."""

    def read(self, address: int, length: int) -> bytes | None:
        """All the bytes, or None."""

    def mappings(self) -> list[tuple[int, int, int, str]]:
        """Start, end, file offset and path of the libraries' mappings, in address order."""

    def registers(self, thread: int, names: list[str]) -> tuple[int, list[int | None]]:
        """The program counter and the named registers, in the innermost frame of the thread with that system id."""

    def selection(self) -> tuple[int, int]:
        """The selected thread's system id, and the selected frame's stack pointer."""

    def file_settings(self) -> tuple[list[str], str | None, list[str]]:
        """The debug folders, the sysroot, and the files that the debugger has found for libjvm."""

    def evaluate(self, expression: str) -> int:
        """A pointer's or integer's value, or an object's address."""
