"""Stop a JVM at a function, and keep that moment in the current folder."""

import ctypes
import json
import re
import signal
from pathlib import Path

import gdb

from . import vm

PROLOGUE = re.compile(r"push +%\w+|sub +\$\w+,%rsp|mov +%\w+,-\w+\(%rbp\)|mov +%\w+,%e[ac]x")


def main(at: str, skip: int, crash: bool, offsets: dict[str, int] | None, kernel_core: bool) -> None:
    vm.prepare()
    compilations = vm.Compilations()
    phases = vm.Receivers("PhaseIdealLoop::build_and_optimize")
    run_to(at, skip, "run")
    pid, thread, _ = gdb.selected_thread().ptid
    compilation, phase = compilations.current(), phases.innermost()
    facts = {"pid": pid, "thread": thread, "compile": compilation, "phase": phase}
    compilations.delete()
    phases.delete()
    Path("backtrace.txt").write_text(gdb.execute("bt", to_string=True))
    gdb.execute("gcore gcore", to_string=True)
    if crash:
        gdb.execute("set $pc = 0")
        (gdb.execute if kernel_core else abort)("continue")
    else:
        if offsets and compilation:
            keep_truth(vm.Printers(offsets, Path("vm.out")), compilation, phase)
        gdb.execute("kill")
    Path("stop.json").write_text(json.dumps(facts))


def abort(command: str) -> None:
    """Run until the JVM has written its report and aborts, and take the core that the kernel would."""
    vm.prepare()
    gdb.execute("handle SIGABRT stop", to_string=True)
    gdb.execute(command, to_string=True)
    gdb.execute("gcore core", to_string=True)
    gdb.execute("kill", to_string=True)


def freeze(at: str, skip: int, pause: str, done: str) -> None:
    """Let an attached JVM out of PauseAtStartup, and leave it stopped by SIGSTOP at the function."""
    vm.prepare()
    Path(pause).unlink()
    run_to(at, skip, "continue")
    pid, thread, _ = gdb.selected_thread().ptid
    # Sent to this very thread, so that it cannot run on while another one takes the signal.
    ctypes.CDLL(None).tgkill(pid, thread, signal.SIGSTOP)
    gdb.execute("detach")
    Path(done).touch()


def run_to(at: str, skip: int, command: str) -> None:
    stop = gdb.Breakpoint(at)
    stop.ignore_count = skip
    gdb.execute(command)
    if stop.hit_count <= skip:
        raise gdb.GdbError(f"the JVM ended after {stop.hit_count} hits of {at}")
    stop.delete()
    finish_prologue()


def finish_prologue() -> None:
    """Unoptimised code keeps its arguments in the frame, and DWARF finds garbage until they are stored there."""
    gdb.execute("set scheduler-locking on")
    while PROLOGUE.fullmatch(gdb.selected_inferior().architecture().disassemble(vm.register("rip"))[0]["asm"].strip()):
        gdb.execute("stepi", to_string=True)
    gdb.execute("set scheduler-locking off")


def keep_truth(printers: vm.Printers, compilation: int, phase: int | None) -> None:
    """A printer that asserts on a graph in mid-transformation ends the series."""
    wanted = [("inline", compilation), ("nodes", compilation)]
    if phase and printers.field(phase, "PhaseIdealLoop::_ltree_root"):
        wanted += [("loops", phase), ("phase", phase)]
    if printers.field(compilation, "Compile::_cfg"):
        wanted += [("blocks", compilation)]
    gdb.Breakpoint("VMError::report_and_die")
    try:
        for name, receiver in wanted:
            Path(f"{name}.txt").write_text(getattr(printers, name)(receiver), encoding="utf-8")
    except gdb.error as error:
        print(f"the VM could not print {name}: {error}")
