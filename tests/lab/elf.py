"""The few parts of ELF that a core is made of."""

import struct
from pathlib import Path
from typing import NamedTuple

PAGE = 4096
HEADER_SIZE = 64
PROGRAM_HEADER = struct.Struct("<2I6Q")
PT_LOAD, PT_NOTE = 1, 4
PF_X, PF_W, PF_R = 1, 2, 4
NT_PRSTATUS, NT_PRPSINFO, NT_AUXV, NT_FILE = 1, 3, 6, 0x46494C45
# The kernel's user_regs_struct on x86-64, which NT_PRSTATUS holds.
X86_REGISTERS = (
    *("r15", "r14", "r13", "r12", "rbp", "rbx", "r11", "r10", "r9", "r8", "rax", "rcx", "rdx", "rsi", "rdi"),
    *("orig_rax", "rip", "cs", "eflags", "rsp", "ss", "fs_base", "gs_base", "ds", "es", "fs", "gs"),
)


class Segment(NamedTuple):
    kind: int
    flags: int
    offset: int
    address: int
    size: int


def segments(path: Path) -> list[Segment]:
    with open(path, "rb") as file:
        table, count = struct.unpack("<32xQ16xH", file.read(58))
        file.seek(table)
        headers = PROGRAM_HEADER.iter_unpack(file.read(PROGRAM_HEADER.size * count))
    return [Segment(kind, flags, offset, address, size) for kind, flags, offset, address, _, size, _, _ in headers]


def headers_size(count: int) -> int:
    """Of the file header and a table of `count` segments."""
    return HEADER_SIZE + PROGRAM_HEADER.size * count


def core_headers(table: list[Segment]) -> bytes:
    """The start of an x86-64 core."""
    sizes = (HEADER_SIZE, PROGRAM_HEADER.size, len(table))
    headers = struct.pack("<16sHHIQQQIHHH6x", b"\x7fELF\2\1\1", 4, 62, 1, 0, HEADER_SIZE, 0, 0, *sizes)
    for kind, flags, offset, address, size in table:
        in_memory, alignment = (size, PAGE) if kind == PT_LOAD else (0, 4)
        headers += PROGRAM_HEADER.pack(kind, flags, offset, address, 0, size, in_memory, alignment)
    return headers


def notes(contents: dict[int, bytes]) -> bytes:
    return b"".join(
        struct.pack("<3I8s", 5, len(data), kind, b"CORE") + data + bytes(-len(data) % 4)
        for kind, data in contents.items()
    )
