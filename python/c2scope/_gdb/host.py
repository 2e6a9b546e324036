"""Lends gdb's view of the target to the core. The methods are those of `c2scope._host.Host`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

import gdb

from c2scope._gdb import breakpoints

WORD = (1 << 64) - 1
PAGE = 4096
ELF_MAGIC = b"\x7fELF"


def is_terminal() -> bool:
    """While `pipe` or a script captures the output, gdb lifts both limits of the screen."""
    return os.isatty(1) and bool(gdb.parameter("width") or gdb.parameter("height"))


def has_colour() -> bool:
    return bool(gdb.parameter("style enabled")) and not os.environ.get("NO_COLOR")


def is_libjvm(objfile: gdb.Objfile | None) -> bool:
    return objfile is not None and os.path.basename((objfile.owner or objfile).filename or "").startswith("libjvm.")


@contextmanager
def _setting(name: str, value: str) -> Iterator[None]:
    before = gdb.parameter(name)
    gdb.execute(f"set {name} {value}", to_string=True)
    try:
        yield
    finally:
        gdb.execute(f"set {name} {({True: 'on', False: 'off'}).get(before, before)}", to_string=True)


def _uses_debuginfod() -> bool:
    try:
        return bool(gdb.parameter("debuginfod enabled") == "on")
    except RuntimeError:  # built without it
        return False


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
    return [(start - start % PAGE, end, 0, path) for path, (start, end) in extents.items()]


def _mappings_of_process() -> list[tuple[int, int, int, str]]:
    """Also knows the libraries whose files gdb hasn't found."""
    mappings = []
    for line in gdb.execute("info proc mappings", to_string=True).splitlines():
        numbers, slash, path = line.partition(" /")
        words = numbers.split()
        if slash and len(words) >= 4 and words[0].startswith("0x"):
            # From gdb 16 on, a space follows the path.
            mappings.append((int(words[0], 16), int(words[1], 16), int(words[3], 16), "/" + path.rstrip(" ")))
    return mappings


class _Libraries:
    """What holds until gdb loads or unloads a file, and takes it a while to say."""

    def __init__(self) -> None:
        self.changes = 0
        self.forget()
        for event in (gdb.events.new_objfile, gdb.events.clear_objfiles, gdb.events.exited):
            event.connect(self.forget)

    def forget(self, _event: object = None) -> None:
        self.changes += 1
        self.connections: dict[int, tuple[str, list[str] | None]] = {}
        self.files: dict[int, list[str]] = {}
        self.pointer_types: dict[str, gdb.Type] = {}


_libraries = _Libraries()


def _connection(number: int) -> tuple[str, list[str] | None]:
    """Its kind, such as `native` or `extended-remote`, and a core's path. gdb 11 tells them only in its output."""
    if number not in _libraries.connections:
        rows = (line.lstrip("* ").split() for line in gdb.execute("info connections", to_string=True).splitlines())
        kind, core = next(row[1] for row in rows if row[:1] == [str(number)]), None
        if kind == "core":  # "Local core dump file:", followed by "`PATH', file type …"
            core = [gdb.execute("info target", to_string=True).partition("`")[2].partition("',")[0]]
        _libraries.connections[number] = kind, core
    return _libraries.connections[number]


class GdbHost:
    def __init__(self) -> None:
        self.inferior = gdb.selected_inferior()

    def describe(self) -> tuple[str, list[str] | None, int, int, bool] | None:
        if gdb.selected_thread() is None:
            return None
        try:
            architecture = gdb.newest_frame().architecture()
        except gdb.error:
            raise gdb.GdbError("the target is running; stop it with `interrupt -a`") from None
        kind, core = _connection(self.inferior.connection_num)
        epoch = hash((_libraries.changes, self.inferior.connection_num, self.inferior.pid))
        return architecture.name(), core, self.inferior.pid, epoch, "remote" in kind

    def check_interrupt(self) -> None:
        """gdb leaves Ctrl-C to Python, which raises it as soon as it runs any code."""

    def read(self, address: int, length: int) -> bytes | None:
        try:
            return bytes(self.inferior.read_memory(address, length))
        except gdb.MemoryError:
            return None

    def mappings(self) -> list[tuple[int, int, int, str]]:
        mappings = _mappings_of_sections()
        starts = [start for start, *_, path in mappings if "libjvm." in path]
        # patchelf moves a library's first sections away, and then they don't tell where it begins.
        is_right = starts and all(self.read(start, len(ELF_MAGIC)) in (ELF_MAGIC, None) for start in starts)
        return mappings if is_right else _mappings_of_process()

    def threads(self) -> list[int]:
        return [
            _system_id(each) for each in ([gdb.selected_thread()] if self.is_at_event() else self.inferior.threads())
        ]

    def registers(self, thread: int, names: list[str]) -> tuple[int, list[int | None]]:
        def innermost() -> tuple[int, list[int | None]]:
            frame = gdb.newest_frame()
            return frame.pc(), [_register(frame, name) for name in names]

        selected_thread = gdb.selected_thread()
        if thread == _system_id(selected_thread):
            return innermost()
        if self.is_at_event():
            raise gdb.GdbError(f"thread {thread} is running")
        wanted = next((each for each in self.inferior.threads() if _system_id(each) == thread), None)
        if wanted is None:
            raise gdb.GdbError(f"gdb knows no thread {thread}")
        selected_frame = gdb.selected_frame()
        try:
            wanted.switch()
            return innermost()
        finally:
            selected_thread.switch()
            selected_frame.select()

    def selection(self) -> tuple[int, int]:
        return _system_id(gdb.selected_thread()), _register(gdb.selected_frame(), "sp") or 0

    def is_at_event(self) -> bool:
        """Until gdb has decided to stop, it calls even the thread that it has halted running."""
        return bool(gdb.selected_thread().is_running())

    def file_settings(self) -> tuple[list[str], str | None, list[str], bool]:
        folders = [folder for folder in str(gdb.parameter("debug-file-directory")).split(os.pathsep) if folder]
        sysroot = str(gdb.parameter("sysroot")).removeprefix("target:")
        if self.inferior.num not in _libraries.files:
            files = [each.filename.removeprefix("target:") for each in gdb.objfiles() if is_libjvm(each)]
            _libraries.files[self.inferior.num] = files
        return folders, sysroot or None, _libraries.files[self.inferior.num], not _uses_debuginfod()

    def evaluate(self, expression: str) -> tuple[int, str | None] | None:
        with _setting("may-call-functions", "off"), _setting("language", "c++"):
            value = gdb.parse_and_eval(expression)
        if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value if value.is_optimized_out else value.referenced_value()
        if value.is_optimized_out:
            return None
        if value.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
            if value.address is None:
                raise gdb.GdbError("the object is not in memory")
            value = value.address
        declared = value.type.strip_typedefs()
        if declared.code == gdb.TYPE_CODE_PTR:
            return int(value) & WORD, declared.target().strip_typedefs().tag or ""
        return int(value) & WORD, None

    def pointer(self, address: int, class_name: str) -> gdb.Value:
        if class_name not in _libraries.pointer_types:
            try:
                with _setting("language", "c++"):
                    pointee = gdb.lookup_type(class_name)
            except gdb.error:  # gdb has no DWARF
                pointee = gdb.lookup_type("void")
            _libraries.pointer_types[class_name] = pointee.pointer()
        return gdb.Value(address).cast(_libraries.pointer_types[class_name])

    set_breakpoint = staticmethod(breakpoints.make)
    clear_breakpoint = staticmethod(breakpoints.retire)
    breakpoint_states = staticmethod(breakpoints.states)

    def pass_signals(self, names: list[str]) -> None:
        gdb.execute(f"handle {' '.join(names)} nostop noprint pass", to_string=True)
