"""Keep a JVM's memory at one call of each of some functions."""

from pathlib import Path

import gdb

from conformance import tape
from lab import elf
from lab.ingdb import vm


def main(stops: dict[str, int], out: str) -> None:
    vm.prepare()
    left = [gdb.Breakpoint(function) for function in stops]
    for breakpoint, skip in zip(left, stops.values(), strict=True):
        breakpoint.ignore_count = skip
    gdb.execute("run")
    camera = tape.Camera(gdb.selected_inferior().pid)
    while gdb.selected_inferior().pid:
        registers = [vm.register(name) for name in elf.X86_REGISTERS]
        tape.append(Path(out), camera.frame(gdb.selected_thread().ptid[1], registers))
        for breakpoint in left:
            breakpoint.enabled &= breakpoint.hit_count <= stops[breakpoint.location]
        gdb.execute("continue" if any(each.enabled and not each.pending for each in left) else "kill")
