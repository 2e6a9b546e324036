"""The few parts of Mach-O that a core is made of."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PAGE = 16384
CPU = {"x86_64": (0x01000007, 3), "arm64": (0x0100000C, 0)}
MH_CORE, MH_DYLINKER = 4, 7
LC_THREAD, LC_ID_DYLIB, LC_ID_DYLINKER, LC_SEGMENT_64, LC_NOTE = 4, 0xD, 0xF, 0x19, 0x31
READ, WRITE = 1, 2
X86_STATE = "rax rbx rcx rdx rdi rsi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 pc rflags cs fs gs"
ARM_STATE = " ".join(f"x{number}" for number in range(31)) + " sp pc cpsr"


class Segment(NamedTuple):
    address: int
    protection: int
    data: bytearray


def commands(image: bytes) -> Iterator[tuple[int, int]]:
    """The kind and offset of each load command."""
    offset = 32
    for _ in range(struct.unpack_from("<I", image, 16)[0]):
        kind, size = struct.unpack_from("<II", image, offset)
        yield kind, offset
        offset += size


def load(image: bytes, base: int) -> list[Segment]:
    """The segments of an image as they are mapped, before any pointer is set."""
    segments = []
    for kind, offset in commands(image):
        if kind == LC_SEGMENT_64:
            address, size, start, stored, protection = struct.unpack_from("<QQQQ4xI", image, offset + 24)
            data = bytearray(image[start : start + stored]).ljust(size + -size % 4096, b"\0")
            segments.append(Segment(base + address, protection, data))
    return segments


def as_dyld(library: bytes) -> bytes:
    image = bytearray(library)
    struct.pack_into("<I", image, 12, MH_DYLINKER)
    struct.pack_into("<I", image, next(at for kind, at in commands(library) if kind == LC_ID_DYLIB), LC_ID_DYLINKER)
    return bytes(image)


def thread_state(arch: str, registers: dict[str, int]) -> bytes:
    names = (ARM_STATE if arch == "arm64" else X86_STATE).split()
    return struct.pack(f"<{len(names)}Q", *(registers.get(name, 0) for name in names))


def thread_command(arch: str, registers: dict[str, int]) -> bytes:
    """The kernel wraps x86_THREAD_STATE64 in x86_THREAD_STATE; lldb writes it bare."""
    body = thread_state(arch, registers)
    for flavour in [6] if arch == "arm64" else [4, 7]:
        body = struct.pack("<II", flavour, len(body) // 4) + body
    return struct.pack("<II", LC_THREAD, 8 + len(body)) + body


def write_core(path: Path, arch: str, segments: list[Segment], threads: list[dict[str, int]]) -> None:
    states = b"".join(thread_command(arch, registers) for registers in threads)
    notes = 1 if arch == "arm64" else 0
    size = 72 * len(segments) + len(states) + 40 * notes
    # How many bits of a signed pointer are its address. The note's content follows its command, which is the last.
    states += notes * struct.pack("<II16sQQII8x", LC_NOTE, 40, b"addrable bits", 32 + size, 16, 3, 47)
    table = struct.pack("<8I", 0xFEEDFACF, *CPU[arch], MH_CORE, len(segments) + len(threads) + notes, size, 0, 0)
    with open(path, "wb") as file:
        file.seek(48 + size + -(48 + size) % PAGE)
        for address, protection, data in sorted(segments):
            place = (address, len(data), file.tell(), len(data))
            table += struct.pack("<II16x4QII8x", LC_SEGMENT_64, 72, *place, protection, protection)
            file.write(data)
        file.seek(0)
        file.write(table + states)
