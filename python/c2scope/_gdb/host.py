"""Lends gdb's view of the target to the core. The methods are those of `c2scope._host.Host`."""

from __future__ import annotations

import os

import gdb

WORD = (1 << 64) - 1
PAGE = 4096


def _system_id(thread: gdb.InferiorThread) -> int:
    _pid, lwp, tid = thread.ptid
    return int(lwp or tid)


def _register(frame: gdb.Frame, name: str) -> int | None:
    try:
        return int(frame.read_register(name)) & WORD
    except (gdb.error, ValueError):
        return None


def _mappings_of_sections() -> list[tuple[int, int, int, str]]:
    """From lines such as `0x7f00 - 0x7f24 is .note.gnu.build-id in /lib/libc.so.6`, which cost the target nothing."""
    extents: dict[str, tuple[int, int]] = {}
    for line in gdb.execute("info files", to_string=True).splitlines():
        words = line.split(None, 6)
        if len(words) == 7 and words[1::2][:3] == ["-", "is", "in"] and words[0].startswith("0x"):
            start, end, path = int(words[0], 16), int(words[2], 16), words[6].removeprefix("target:")
            low, high = extents.get(path, (start, end))
            extents[path] = min(low, start), max(high, end)
    # A library's first section shares a page with its header.
    return sorted((start - start % PAGE, end, 0, path) for path, (start, end) in extents.items())


def _mappings_of_process() -> list[tuple[int, int, int, str]]:
    """Also knows the libraries whose files gdb hasn't found."""
    mappings = []
    for line in gdb.execute("info proc mappings", to_string=True).splitlines():
        numbers, slash, path = line.partition(" /")
        words = numbers.split()
        if slash and len(words) >= 4 and words[0].startswith("0x"):
            mappings.append((int(words[0], 16), int(words[1], 16), int(words[3], 16), "/" + path))
    return mappings


class GdbHost:
    def __init__(self) -> None:
        self.inferior = gdb.selected_inferior()

    def describe(self) -> tuple[str, bool, int]:
        if not self.inferior.threads():
            raise gdb.GdbError("gdb has no process and no core open")
        if any(thread.is_running() for thread in self.inferior.threads()):
            raise gdb.GdbError("the target is running; stop it with `interrupt -a`")
        is_core = self.inferior.connection.type == "core"
        return self.inferior.architecture().name(), is_core, self.inferior.pid

    def read(self, address: int, length: int) -> bytes | None:
        try:
            return bytes(self.inferior.read_memory(address, length))
        except gdb.MemoryError:
            return None

    def mappings(self) -> list[tuple[int, int, int, str]]:
        mappings = _mappings_of_sections()
        return mappings if any("libjvm" in path for *_, path in mappings) else _mappings_of_process()

    def registers(self, thread: int, names: list[str]) -> tuple[int, list[int | None]]:
        wanted = next((each for each in self.inferior.threads() if _system_id(each) == thread), None)
        if wanted is None:
            raise gdb.GdbError(f"gdb knows no thread {thread}")
        selected_thread, selected_frame = gdb.selected_thread(), gdb.selected_frame()
        is_other = wanted != selected_thread
        try:
            if is_other:
                wanted.switch()
            frame = gdb.newest_frame()
            return frame.pc(), [_register(frame, name) for name in names]
        finally:
            if is_other:
                selected_thread.switch()
                selected_frame.select()

    def selection(self) -> tuple[int, int]:
        return _system_id(gdb.selected_thread()), _register(gdb.selected_frame(), "sp") or 0

    def file_settings(self) -> tuple[list[str], str | None, list[str]]:
        folders = [folder for folder in str(gdb.parameter("debug-file-directory")).split(os.pathsep) if folder]
        sysroot = str(gdb.parameter("sysroot")).removeprefix("target:")
        files = [each.filename for each in gdb.objfiles() if "libjvm" in ((each.owner or each).filename or "")]
        return folders, sysroot or None, [name.removeprefix("target:") for name in files]

    def evaluate(self, expression: str) -> int:
        value = gdb.parse_and_eval(expression)
        if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        if value.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
            value = value.address
        return int(value) & WORD
