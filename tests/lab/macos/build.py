"""Make and keep the library, its dSYM and the cores."""

import importlib.util
import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .. import arm64
from ..cache import LabError, cached, tool
from ..jdks import RECIPES, debug, product
from ..recordings import Recording, record_nest
from ..second_opinion import gdb_command, in_gdb, lldb_command, run_for
from . import macho
from .transplant import MOVED_CLASSES, Symbol, Transplant

RECIPE_VERSION = 1
ARCHITECTURES = ("x86_64", "arm64")
# From the library's folder.
DWARF_FILE = "libjvm.dylib.dSYM/Contents/Resources/DWARF/libjvm.dylib"
# The dyld of a core that has no list of images in its notes.
DYLD = """
.text
.globl __dyld_start
__dyld_start: ret
.section __DATA,__all_image_info
.globl _dyld_all_image_infos
_dyld_all_image_infos: .space 368
"""


def original(arch: str) -> Recording:
    return arm64.crash() if arch == "arm64" else record_nest(product(17))


def symbols(file: Path, *options: str) -> list[Symbol]:
    listing = subprocess.check_output([tool("llvm-nm-19"), "--format=posix", *options, file], text=True)
    rows = (line.split() for line in listing.splitlines())
    return [Symbol(int(address, 16), int(size, 16), kind, name) for name, kind, address, size in rows]


def link(arch: str, folder: Path, name: str, assembly: str, *objects: Path) -> None:
    (folder / f"{name}.s").write_text(assembly)
    subprocess.run([tool("clang-19"), "-target", f"{arch}-apple-macos11", "-c", f"{name}.s"], cwd=folder, check=True)
    options = ["-dylib", "-arch", arch, "-platform_version", "macos", "11.0", "11.0", "-no_fixup_chains"]
    inputs = [*objects, f"{name}.o"]
    command = [tool("ld64.lld-19"), *options, "-install_name", f"@rpath/{name}", "-o", name, *inputs]
    subprocess.run(command, cwd=folder, check=True)


def stubs(linux: list[Symbol], objects: list[Path]) -> str:
    """All the rest of HotSpot by name: an empty function, or room for a variable."""
    listed = [symbol for file in objects for symbol in symbols(file)]
    taken = {symbol.name for symbol in listed if symbol.kind != "U"} | {"___dso_handle"}
    places = defaultdict(list)
    for symbol in linux:
        if f"_{symbol.name}" not in taken:
            taken.add(f"_{symbol.name}")
            places[symbol.address, symbol.size, symbol.is_code].append(f"_{symbol.name}")
    for number, name in enumerate(sorted({symbol.name for symbol in listed} - taken)):
        places[-1 - number, 8, not name.startswith("___stack_chk_guard")].append(name)
    lines = []
    for (_, size, is_code), names in places.items():
        lines += [".text\n.p2align 4" if is_code else ".data\n.p2align 3"]
        lines += [f'.private_extern "{name}"\n"{name}":' for name in names]
        lines += ["ret\n.p2align 4" if is_code else f".space {size}"]
    return "\n".join(lines) + "\n"


def linux_symbols(recording: Recording) -> list[Symbol]:
    return [symbol for symbol in symbols(recording.jdk.libjvm, "--defined-only") if symbol.size]


def compiled(arch: str) -> Path:
    """A folder of object files."""
    recipe = RECIPES / "darwin-objects"

    def make(folder: Path) -> None:
        zig = importlib.util.find_spec("ziglang")
        if not zig:
            raise LabError("macOS's headers come with the Python package ziglang; `make setup` installs it")
        headers = Path(zig.origin).parent / "lib/libc/include/any-darwin-any"
        subprocess.run([recipe, arch, debug(17).source, headers], cwd=folder, check=True)

    return cached(f"macos/objects-{arch}", (recipe.read_text(), debug(17).identity), make)


def library(arch: str) -> Path:
    """libjvm.dylib, with its dSYM beside it."""
    linux, objects = original(arch), sorted(compiled(arch).glob("*.o"))

    def make(folder: Path) -> None:
        link(arch, folder, "libjvm.dylib", stubs(linux_symbols(linux), objects), *objects)
        link(arch, folder, "dyld", DYLD)
        subprocess.run([tool("dsymutil-19"), "libjvm.dylib"], cwd=folder, check=True)
        for file in [*folder.glob("*.o"), *folder.glob("*.s")]:
            file.unlink()

    return cached(f"macos/{arch}", (RECIPE_VERSION, objects, linux.jdk.identity), make) / "libjvm.dylib"


def in_lldb(result: Path, dylib: Path, target: list, function: str, *arguments: object) -> dict:
    """Call a function of `inlldb`, which writes `result`."""
    script = Path(__file__).with_name("inlldb.py")
    # Only on a Mac does lldb look for a dSYM by itself.
    call = ["-o", f"target symbols add {dylib.parent / DWARF_FILE}"]
    call += ["-o", f"command script import {script}", "-o", f"script inlldb.{function}(*{(*arguments, str(result))!r})"]
    run_for(result, [*lldb_command(), *call, *target], result.with_suffix(".out"))
    return json.loads(result.read_text())


def linux_members(recording: Recording) -> dict:
    jdk = recording.jdk

    def make(folder: Path) -> None:
        gdb = jdk.gdb(dwarf=True) if isinstance(jdk, arm64.ArmJdk) else gdb_command(jdk, dwarf=True)
        call = in_gdb("lab.ingdb.members.main", MOVED_CLASSES, str(folder / "members.json"))
        run_for(folder / "members.json", [*gdb, *call, jdk.libjvm], folder / "gdb.out")

    return json.loads((cached(f"members/{jdk}", (jdk.identity, MOVED_CLASSES), make) / "members.json").read_text())


@dataclass(frozen=True)
class MacCore:
    arch: str
    library: Path
    original: Recording
    folder: Path

    @property
    def crashed(self) -> Path:
        """As the kernel writes it after a SIGSEGV: no list of images, and the fault only in `VMError`."""
        return self.folder / "crashed"

    @property
    def stopped(self) -> Path:
        """The same moment with no crash, so that only the threads' states lead to the stack."""
        return self.folder / "stopped"

    @property
    def by_lldb(self) -> Path:
        """`stopped`, opened and saved by lldb."""
        return self.folder / "by-lldb"

    def lldb_target(self, core: Path) -> list:
        return ["--arch", f"{self.arch}-apple-macosx", self.library, "--core", core]

    @cached_property
    def walk(self) -> dict:
        """What lldb reads from `stopped` through its own types, in the form of `Recording.walk`."""
        return json.loads((self.folder / "walk.json").read_text())


def constructed(arch: str) -> MacCore:
    linux, dylib = original(arch), library(arch)

    def make(folder: Path) -> None:
        mac = MacCore(arch, dylib, linux, folder)
        members = in_lldb(folder / "members.json", dylib, [dylib], "members", MOVED_CLASSES)
        memory = Transplant(arch, linux, linux_symbols(linux), dylib, symbols(dylib, "--defined-only"))
        memory.move_threads(linux_members(linux), members)
        memory.translate_pointers()
        memory.add_dyld(dylib.with_name("dyld"))
        macho.write_core(mac.crashed, arch, memory.segments, memory.crash())
        macho.write_core(mac.stopped, arch, memory.segments, memory.undo_crash())
        arguments = (linux.stop["compile"], linux.stop["phase"], str(mac.by_lldb))
        in_lldb(folder / "walk.json", dylib, mac.lldb_target(mac.stopped), "walk_and_save", *arguments)

    return MacCore(arch, dylib, linux, cached(f"cores/macos-{arch}", (RECIPE_VERSION, dylib, linux.folder), make))
