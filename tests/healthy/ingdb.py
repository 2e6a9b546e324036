"""Runs inside gdb: stops at the entries of C2's functions, and at random instructions inside them."""

import json
import random
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import gdb

from lab.ingdb import vm

from .sites import FREQUENT, RARE

SEGV_MAPERR = 1


def main(stops: int, eagerness: float, only: list[str], options: str, crash_every: int, out: str) -> None:
    vm.prepare()
    chance, answers = random.Random(0), []
    # The first compilations are of the runtime's stubs, which skip the optimiser.
    gdb.execute("tbreak Compile::Optimize", to_string=True)
    gdb.execute("run", to_string=True)
    rare = {gdb.Breakpoint(site): site for site in only or RARE}
    frequent = {gdb.Breakpoint(site): site for site in FREQUENT if not only}
    for each in frequent:
        each.enabled = False
    hits: list[gdb.Breakpoint] = []
    gdb.events.stop.connect(lambda stop: hits.extend(getattr(stop, "breakpoints", [])))
    gdb.execute("continue", to_string=True)
    while len(answers) < stops and gdb.selected_inferior().pid and hits:
        hit = hits[0]
        site = rare.get(hit) or frequent[hit]
        if hit in rare:
            # Ever rarer, so that the stops spread over the whole run.
            hit.ignore_count = int(chance.random() * 3 * hit.hit_count**0.6 / eagerness)
        else:
            hit.enabled = False
        if chance.random() < (0.1 if hit in rare else 0.6):
            gdb.execute("set scheduler-locking on")
            gdb.execute(f"stepi {chance.randrange(1, 120)}", to_string=True)
            gdb.execute("set scheduler-locking off")
            site += " and on"
        if frequent and chance.random() < 0.25 and not any(each.enabled for each in frequent):
            armed = chance.choice([each for each in frequent if not each.pending])
            armed.enabled, armed.ignore_count = True, chance.randrange(20)
        name = f"stop {len(answers)} at {site}"
        if answer := verify(options, str(len(answers))):
            answers.append(answer | {"site": name})
            if crash_every and len(answers) % crash_every == 0:
                with segmentation_fault():
                    answers[-1]["crashed"] = verify(options, f"{len(answers) - 1}-crashed")
        hits.clear()
        gdb.execute("continue", to_string=True)
    Path(out).write_text(json.dumps(answers))


def verify(options: str, name: str) -> dict | None:
    """Nothing for a stop without a compilation or without a graph."""
    try:
        answer = json.loads(gdb.execute(f"c2-verify --json {options}", to_string=True))
    except gdb.error:
        return None
    if "result" not in answer:
        return None
    if any(finding["severity"] == "error" for finding in answer["result"]["findings"]):
        gdb.execute(f"c2-save --keep-constants -o {name}.c2s {options}", to_string=True)
    return answer


def error_variable(*names: str) -> int:
    """The address of a static member of VMError, under the first name that this JDK has."""
    for name in names:
        with suppress(gdb.error):
            return int(gdb.parse_and_eval(f"(long) &'VMError::{name}'"))
    raise LookupError(f"VMError has no {names[0]}")


@contextmanager
def segmentation_fault() -> Iterator[None]:
    """Has the VM's own handler record a SIGSEGV where the thread stands, and afterwards lets the thread run on."""
    armed = [each for each in gdb.breakpoints() if each.enabled]
    for each in armed:
        each.enabled = False
    # The handler has recorded the error by the time that it calls one of these.
    ends = [
        gdb.Breakpoint(f"VMError::{name}") for name in ("reset_signal_handlers", "install_secondary_signal_handler")
    ]
    for command in (
        "set scheduler-locking on",
        f"set $_siginfo.si_signo = {signal.SIGSEGV:d}",
        f"set $_siginfo.si_code = {SEGV_MAPERR}",
        "set $_siginfo._sifields._sigfault.si_addr = 0",
        "signal SIGSEGV",
    ):
        gdb.execute(command, to_string=True)
    yield
    # The kernel has put the address of the code that returns from a signal just below the context.
    context = vm.word(error_variable("_context"))
    for command in (
        f"set *(long *) {error_variable('_first_error_tid', 'first_error_tid')} = -1",
        f"set $pc = {vm.word(context - 8)}",
        f"set $sp = {context}",
        "stepi 2",
        "set scheduler-locking off",
    ):
        gdb.execute(command, to_string=True)
    for each in ends:
        each.delete()
    for each in armed:
        each.enabled = True
