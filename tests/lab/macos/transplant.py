"""Move the memory of a Linux JVM over to libjvm.dylib.

C2's own objects are laid out alike on both systems, and stay where they are. What changes is every pointer into libjvm,
the objects of the threads, and the record of the signal.
"""

import bisect
import re
import struct
from pathlib import Path
from typing import NamedTuple

from .. import elf
from ..recordings import Recording
from . import macho
from .macho import READ, WRITE, Segment

MOVED_CLASSES = ("ThreadsList", "CompilerThread", "OSThread")
LIBJVM, DYLD, SPARE = 0x1_0400_0000, 0x1_0C00_0000, 0x1_1000_0000
SIGNATURE = 0x2A5B_8000_0000_0000
X86_PRSTATUS = "r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi orig_rax pc cs rflags rsp"
X86_MCONTEXT = "r8 r9 r10 r11 r12 r13 r14 r15 rdi rsi rbp rbx rdx rax rcx rsp pc"
MB = 1 << 20


class Symbol(NamedTuple):
    address: int
    size: int
    kind: str
    name: str

    @property
    def is_code(self) -> bool:
        return self.kind in "tTW"


def registers(names: str, data: bytes, offset: int) -> dict[str, int]:
    return dict(zip(names.split(), struct.unpack_from(f"<{len(names.split())}Q", data, offset), strict=True))


def read_elf_core(path: Path, order: str) -> tuple[list[Segment], list[dict[str, int]]]:
    """The data of a Linux core, without code, libraries' headers, class files and long tails of zeros; its threads."""
    segments, threads = [], []
    with open(path, "rb") as file:
        for kind, flags, offset, address, size in elf.segments(path):
            file.seek(offset)
            data = file.read(size if size < 100 * MB else 0)
            while kind == elf.PT_NOTE and data:
                name, length, note = struct.unpack_from("<III", data)
                start = 12 + name + -name % 4
                threads += [registers(order, data, start + 112)] if note == elf.NT_PRSTATUS else []
                data = data[start + length + -length % 4 :]
            if data and not flags & elf.PF_X and not data.startswith(b"\x7fELF"):
                used = len(data.rstrip(b"\0")) // MB * MB + MB
                segments.append(Segment(address, READ | flags & WRITE, bytearray(data[:used])))
    return segments, threads


class Transplant:
    def __init__(self, arch: str, linux: Recording, old: list[Symbol], dylib: Path, new: list[Symbol]) -> None:
        self.arch, self.dylib = arch, dylib
        self.segments, self.threads = read_elf_core(linux.core, macho.ARM_STATE if arch == "arm64" else X86_PRSTATUS)
        self.old_base = linux.libjvm_address
        self.new = {symbol.name[1:]: LIBJVM + symbol.address for symbol in new}
        self.old = sorted(old)
        self.moved: dict[int, int] = {}
        self.spare = bytearray(MB)
        self.spare_used = 0
        self.segments += [*macho.load(dylib.read_bytes(), LIBJVM), Segment(SPARE, READ | WRITE, self.spare)]
        self.keep_constants(linux.jdk.libjvm)
        self.copy_variables()

    def view(self, address: int, size: int) -> memoryview:
        segment = next(each for each in self.segments if 0 <= address - each.address < len(each.data))
        return memoryview(segment.data)[address - segment.address :][:size]

    def word(self, address: int, size: int = 8) -> int:
        return int.from_bytes(self.view(address, size), "little")

    def set_word(self, address: int, value: int) -> None:
        self.view(address, 8)[:] = value.to_bytes(8, "little", signed=value < 0)

    def allocate(self, data: bytes) -> int:
        start, self.spare_used = self.spare_used, self.spare_used + len(data) + -len(data) % 16
        self.spare[start : start + len(data)] = data
        return SPARE + start

    def keep_constants(self, libjvm: Path) -> None:
        """String literals have no symbols, so they stay at their old addresses."""
        constants = [symbol for symbol in self.old if symbol.kind in "rR"]
        start, end = self.old_base + constants[0].address // MB * MB, self.old_base + constants[-1].address
        end = min(each.address for each in self.segments if each.address > end)
        self.segments = [each for each in self.segments if not self.old_base <= each.address < end]
        data = libjvm.read_bytes()[start - self.old_base : end - self.old_base]
        self.segments.append(Segment(start, READ, bytearray(data)))

    def copy_variables(self) -> None:
        starts = sorted({*self.new.values(), 2**63})
        writable = [each for each in self.segments if LIBJVM <= each.address < DYLD and each.protection & WRITE]
        for symbol in self.old:
            address = self.new[symbol.name]
            if symbol.is_code or address < writable[0].address:
                continue
            place = self.view(address, min(symbol.size, starts[bisect.bisect(starts, address)] - address))
            if symbol.name.startswith("_ZTV") and any(place):  # a vtable that clang made
                place[:] = b"".join(struct.pack("<Q", at and LIBJVM + at) for at in place.cast("Q"))
            elif symbol.address > 4096:  # not thread-local
                value = self.view(self.old_base + symbol.address, len(place))
                place[: len(value)] = value

    def move(self, address: int, old: dict, new: dict, has_vtable: bool) -> int:
        data = bytearray(max(offset + size for offset, size in new.values()))
        data[: 8 * has_vtable] = self.view(address, 8 * has_vtable)
        for name in old.keys() & new.keys():
            size = min(old[name][1], new[name][1])
            data[new[name][0] : new[name][0] + size] = self.view(address + old[name][0], size)
        self.moved[address] = self.allocate(data)
        return self.moved[address]

    def move_threads(self, old: dict, new: dict) -> None:
        threads = self.word(self.new["_ZN17ThreadsSMRSupport17_java_thread_listE"])
        array = self.word(threads + old["ThreadsList"]["_threads"][0])
        vtable = self.old_base + 16 + next(each.address for each in self.old if each.name == "_ZTV14CompilerThread")
        for at in range(self.word(threads + old["ThreadsList"]["_length"][0], 4)):
            thread = self.word(array + 8 * at)
            if self.word(thread) == vtable:
                moved = self.move(thread, old["CompilerThread"], new["CompilerThread"], has_vtable=True)
                self.set_word(array + 8 * at, moved)
                field = moved + new["CompilerThread"]["_osthread"][0]
                self.set_word(field, self.move(self.word(field), old["OSThread"], new["OSThread"], has_vtable=False))

    def translate(self, pointer: int) -> int:
        offset = pointer - self.old_base
        symbol = self.old[bisect.bisect(self.old, (offset, 2**63)) - 1]
        within = offset - symbol.address
        if not 0 <= within < symbol.size or symbol.kind in "rR":
            return self.moved.get(pointer, pointer)
        if symbol.is_code and within:  # a return address
            return self.new[symbol.name] + 8 | (SIGNATURE if self.arch == "arm64" else 0)
        return self.new[symbol.name] + within

    def translate_pointers(self) -> None:
        ends = (self.old_base, self.old_base + self.old[-1].address, *self.moved)
        high_halves = b"|".join(re.escape(struct.pack("<I", half)) for half in {end >> 32 for end in ends})
        for segment in self.segments:
            words = memoryview(segment.data).cast("Q")
            for match in re.finditer(high_halves, segment.data if segment.protection & WRITE else b""):
                if match.start() % 8 == 4:
                    words[match.start() // 8] = self.translate(words[match.start() // 8])

    def add_dyld(self, library: Path) -> None:
        text, data, *rest = macho.load(macho.as_dyld(library.read_bytes()), DYLD)
        images = self.allocate(struct.pack("<QQQ", LIBJVM, self.allocate(bytes(self.dylib) + b"\0"), 0))
        struct.pack_into("<IIQ8x??6xQ64xQ", data.data, 0, 15, 1, images, False, True, DYLD, data.address)
        self.segments += [text, data, *rest]

    def crash(self) -> list[dict[str, int]]:
        """Rewrite the signal's record in macOS's form. Returns the threads."""
        context = self.new["_ZN7VMError8_contextE"]
        order, offset = (macho.ARM_STATE, 184) if self.arch == "arm64" else (X86_MCONTEXT, 40)
        self.at_fault = registers(order, self.view(self.word(context), 512), offset)
        machine = self.allocate(bytes(16) + macho.thread_state(self.arch, self.at_fault))
        self.set_word(context, self.allocate(struct.pack("<48xQ", machine)))
        self.set_word(self.new["_ZN7VMError8_siginfoE"], self.allocate(struct.pack("<iiiiiiQ", 11, 0, 1, 7, 7, 7, 0)))
        return [{name: self.translate(value) for name, value in thread.items()} for thread in self.threads]

    def undo_crash(self) -> list[dict[str, int]]:
        """The crashed thread, which a core lists first, is back in its function, and now comes last."""
        self.set_word(self.new["_ZN7VMError16_first_error_tidE"], -1)
        function = next(name for name in self.new if name.startswith("_ZN13IdealLoopTree15iteration_splitE"))
        return [*self.threads[1:], self.at_fault | {"pc": self.new[function] + 8}]
