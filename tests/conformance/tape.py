"""A process's memory at many stops, each kept as the blocks that changed, and played back as an ELF core.

A core for every stop would cost 100 MB and a second. On tape a stop costs a few hundred kilobytes.
"""

import contextlib
import os
import pickle
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from lab import elf
from lab.elf import PAGE

BLOCK = 8 * PAGE
# Every such stretch of the address space has a fixed place in the sparse core, after the headers.
SLOT = 1 << 24
MAPPING = re.compile(r"(\w+)-(\w+) r(.)(.). (\w+) \S+ \d+ *(.*)")
# In the top byte of a pagemap entry: present or swapped, and not a file's page.
IS_PRIVATE = bytes(bool(flags & 0xC0) and not flags & 0x20 for flags in range(256))


def append(tape: Path, entry: dict) -> None:
    with open(tape, "ab") as out:
        pickle.dump(zlib.compress(pickle.dumps(entry), 1), out)


def entries(tape: Path) -> Iterator[dict]:
    with open(tape, "rb") as file:
        while file.peek(1):
            yield pickle.loads(zlib.decompress(pickle.load(file)))


def pieces(start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """The range, cut at each multiple of `size`."""
    for at in range(start - start % size, end, size):
        yield max(at, start), min(at + size, end)


class Camera:
    """Takes frames of a stopped process."""

    def __init__(self, pid: int) -> None:
        self.pid, self.proc = pid, Path(f"/proc/{pid}")
        self.memory, self.pagemap = (os.open(self.proc / name, os.O_RDONLY) for name in ("mem", "pagemap"))
        self.blocks: dict[int, bytes] = {}

    def read(self, low: int, high: int) -> bytes:
        """With zeros for a page that is mapped but can't be read, as JDK 27 has some."""
        with contextlib.suppress(OSError):
            if len(data := os.pread(self.memory, high - low, low)) == high - low:
                return data
        return b"".join(self.read(*page) for page in pieces(low, high, PAGE)) if high - low > PAGE else bytes(PAGE)

    def frame(self, thread: int, registers: list[int]) -> dict:
        before, self.blocks = self.blocks, {}
        segments, files, unchanged = [], [], set()
        for line in (self.proc / "maps").read_text().splitlines():
            if not (mapping := MAPPING.fullmatch(line)) or mapping[6].startswith("[v"):
                continue
            start, end, offset = (int(mapping[group], 16) for group in (1, 2, 5))
            writable, is_file = mapping[3] == "w", Path(mapping[6]).is_absolute()
            pages = os.pread(self.pagemap, (end - start) // PAGE * 8, start // PAGE * 8)[7::8].translate(IS_PRIVATE)
            segments.append((start, end, elf.PF_R | elf.PF_W * writable | elf.PF_X * (mapping[4] == "x")))
            if is_file:
                files.append((start, end, offset, mapping[6]))
            if is_file and not writable and 1 not in pages:
                unchanged.add(files[-1])
                continue
            for low, high in pieces(start, end, BLOCK):
                if is_file or 1 in pages[(low - start) // PAGE : (high - start) // PAGE]:
                    self.blocks[low] = self.read(low, high)
        gone = {at: bytes(len(old)) for at, old in before.items() if len(self.blocks.get(at, b"")) != len(old)}
        changed = {at: data for at, data in self.blocks.items() if before.get(at) != data}
        return {
            "process": (self.pid, thread, registers, (self.proc / "auxv").read_bytes()),
            "segments": segments,
            "files": files,
            "unchanged files": unchanged,
            "writes": [*gone.items(), *changed.items()],
        }


class Projector:
    """Keeps one core file at the latest frame. It must be shown every frame of a tape, in order."""

    def __init__(self, core: Path) -> None:
        self.core = core
        self.slots: dict[int, int] = {}
        self.copied = set()
        core.write_bytes(b"")

    def offset(self, address: int) -> int:
        return self.slots.setdefault(address // SLOT, len(self.slots) + 1) * SLOT + address % SLOT

    def show(self, frame: dict) -> None:
        headers = self.headers(frame)
        with open(self.core, "r+b", buffering=0) as core:
            os.pwrite(core.fileno(), headers, 0)
            for address, data in [*frame["writes"], *self.libraries(frame["unchanged files"])]:
                os.pwrite(core.fileno(), data, self.offset(address))
            core.truncate((len(self.slots) + 1) * SLOT)

    def libraries(self, mappings: set) -> Iterator[tuple[int, bytes]]:
        """HotSpot's cores hold the code of its libraries. The tape leaves that on disk."""
        for start, end, offset, path in mappings - self.copied:
            if not path.endswith("/modules"):
                with open(path, "rb") as file:
                    file.seek(offset)
                    yield from ((low, file.read(high - low)) for low, high in pieces(start, end, SLOT))
        self.copied = mappings

    def headers(self, frame: dict) -> bytes:
        loads = [
            elf.Segment(elf.PT_LOAD, flags, self.offset(low), low, high - low)
            for start, end, flags in frame["segments"]
            for low, high in pieces(start, end, SLOT)
        ]
        text, start = notes(frame), elf.headers_size(len(loads) + 1)
        return elf.core_headers([elf.Segment(elf.PT_NOTE, 0, start, 0, len(text)), *loads]) + text


def notes(frame: dict) -> bytes:
    pid, thread, registers, auxv = frame["process"]
    files = struct.pack("<2Q", len(frame["files"]), PAGE)
    files += b"".join(struct.pack("<3Q", start, end, offset // PAGE) for start, end, offset, _ in frame["files"])
    files += b"".join(os.fsencode(path) + b"\0" for *_, path in frame["files"])
    contents = {
        elf.NT_PRSTATUS: struct.pack("<32xI76x27Q8x", thread, *registers),
        elf.NT_PRPSINFO: struct.pack("<24xI12x16s80s", pid, b"java", b"java"),
        elf.NT_AUXV: auxv,
        elf.NT_FILE: files,
    }
    return elf.notes(contents)
