"""Start a debugger without c2scope, as a rule on the code in `ingdb`."""

import json
import subprocess
from pathlib import Path

from .cache import ROOT, LabError, cached, end_of, tool
from .jdks import Jdk

# What the VM's printers are called on.
FIELDS = (
    "PhaseIdealLoop::_ltree_root",
    "PhaseIdealLoop::_idom",
    "PhaseIdealLoop::_verify_only",
    "Compile::_root",
    "Compile::_ilt",
    "Compile::_cfg",
    "Compile::_compile_id",
    "Compile::_unique",
    "IdealLoopTree::_head",
    "IdealLoopTree::_tail",
    "IdealLoopTree::_child",
    "IdealLoopTree::_next",
    "Node::_idx",
    "Node::_in",
    "Node::_cnt",
)


def gdb_settings(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("-iex", f"set {setting}")]


def gdb_command(jdk: Jdk | None = None, dwarf: bool = False) -> list[str]:
    """A quiet gdb in batch mode. Reading DWARF takes it 5 to 20 seconds, so by default it doesn't."""
    settings = ["auto-load off", "debuginfod enabled off", "confirm off"]
    if jdk:
        settings += [f"debug-file-directory {jdk.debug_dir}"]
    if dwarf:
        settings += [f"index-cache directory {ROOT / 'gdb-index'}", "index-cache enabled on"]
    return [tool("gdb"), "-q", "-batch", "-nx", *([] if dwarf else ["-readnever"]), *gdb_settings(*settings)]


def lldb_command() -> list[str]:
    return [tool("lldb-19", "lldb"), "--no-lldbinit", "--batch"]


def driver_command(jdk: Jdk) -> list[str]:
    """A gdb that stops a JVM without reading DWARF.

    -readnever also drops the unwind tables, which optimised code needs. A product build's DWARF is
    out of gdb's sight anyway. That of 8 has none, but keeps its symbols there.
    """
    return [word for word in gdb_command(jdk if jdk.version == 8 else None) if jdk.is_debug or word != "-readnever"]


def in_gdb(function: str, *arguments: object) -> list[str]:
    """gdb's options for calling a function of the tests, such as `lab.ingdb.walk.main`."""
    path = f"import sys; sys.dont_write_bytecode = True; sys.path.append({str(Path(__file__).parents[1])!r})"
    module = function.rpartition(".")[0]
    return ["-ex", f"python {path}; import {module}; {function}(*{arguments!a})"]


def run_for(result: Path, command: list, log: Path, timeout: int = 1200, **options) -> None:
    """Run a command that must write `result`."""
    with open(log, "ab") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        subprocess.run(command, timeout=timeout, check=False, **streams, **options)
    if not result.exists():
        raise LabError(f"{result} was not written; {end_of(log)}")


def offsets(jdk: Jdk, fields: tuple[str, ...] = FIELDS) -> dict[str, int]:
    """The offset of each `Class::field` that the JDK has, as gdb reads it from the DWARF."""

    def make(folder: Path) -> None:
        out = folder / "offsets.json"
        call = in_gdb("lab.ingdb.walk.offsets", fields, str(out))
        run_for(out, [*gdb_command(jdk, dwarf=True), *call, jdk.libjvm], folder / "gdb.out")

    folder = cached(f"offsets/{jdk}", (jdk.identity, fields), make)
    return json.loads((folder / "offsets.json").read_text())
