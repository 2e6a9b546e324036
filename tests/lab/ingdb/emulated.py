"""Crash an AArch64 JVM that waits at qemu's stub in the current folder."""

import json
from contextlib import suppress
from pathlib import Path

import gdb

from . import vm


def run_to_entry(function: str, skip: int = 0) -> None:
    """Stop before the first instruction, where the arguments are still in x0 and up."""
    stop = gdb.Breakpoint(f"*'{function}'")
    stop.ignore_count = skip
    gdb.execute("continue")
    stop.delete()


def crash(at: str, skip: int) -> None:
    vm.prepare()
    gdb.execute("target remote stub")
    gdb.execute("tbreak JNI_CreateJavaVM")
    gdb.execute("continue")
    run_to_entry("Compile::Optimize")
    compilation = vm.register("x0")
    run_to_entry(at, skip)
    phase = vm.register("x1") if at.startswith("IdealLoopTree::") else None
    Path("stop.json").write_text(json.dumps({"compile": compilation, "phase": phase}))
    gdb.execute("set $pc = 0")
    with suppress(gdb.error):  # qemu ends without a word
        gdb.execute("continue")
