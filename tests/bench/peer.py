"""The peer, run inside gdb: a script that walks the same structures through gdb's own types."""

import itertools
import json
import re
import statistics
import time
from pathlib import Path

import gdb

from lab.ingdb import vm, walk

FIRST_ARGUMENT = 5
CLASSES: dict[int, str] = {}
TYPES: dict[str, gdb.Type] = {}


def cast(value: gdb.Value, name: str) -> gdb.Value:
    if name not in TYPES:
        TYPES[name] = walk.struct(name).pointer()
    return value.cast(TYPES[name])


def class_of(node: gdb.Value) -> str:
    vtable = gdb.selected_inferior().read_memory(node, 8).cast("B").cast("Q")[0]
    if vtable not in CLASSES:
        CLASSES[vtable] = gdb.execute(f"info symbol {vtable}", to_string=True).split()[2]
    return CLASSES[vtable]


def bound(node: gdb.Value) -> str:
    return str(int(cast(cast(node, "TypeNode")["_type"], "TypeInt")["_lo"])) if class_of(node) == "ConINode" else "int"


def counted(head: gdb.Value) -> str:
    compare = head["_in"][2]["_in"][0]["_in"][1]["_in"][1]
    increment = compare["_in"][1]
    init, limit, stride = increment["_in"][1]["_in"][1], compare["_in"][2], increment["_in"][2]
    loop = cast(head, "CountedLoopNode")
    trips, flags = float(loop["_profile_trip_cnt"]), int(loop["_loop_flags"])
    return f" counted [{bound(init)},{bound(limit)}),{bound(stride)} ({trips:.0f} iters) flags={flags:#x}"


def trap_reason(control: gdb.Value) -> str:
    uses = (control["_out"][position] for position in range(int(control["_outcnt"])))
    call = next(node for node in itertools.chain([control], uses) if class_of(node) == "CallStaticJavaNode")
    request = int(bound(call["_in"][FIRST_ARGUMENT]))
    return str(gdb.Value(~request >> 3 & 31).cast(gdb.lookup_type("Deoptimization::DeoptReason"))).split("::")[-1]


def predicates(head: gdb.Value) -> str:
    """As JDK 17 has them: above the loop, groups of tests that share a trap, each with a marker at its bottom."""
    entry, trap, reasons = head["_in"][1], None, []
    entry = entry["_in"][1] if class_of(entry) == "OuterStripMinedLoopNode" else entry
    while class_of(entry) in ("IfTrueNode", "IfFalseNode") and "Reason_predicate" not in reasons:
        test = entry["_in"][0]
        failure = test["_out"][int(test["_out"][0] == entry)]["_out"][0]
        if trap is None or failure != trap:
            if class_of(test["_in"][1]) != "Conv2BNode":
                break
            trap = failure
            reasons.append(trap_reason(trap))
        entry = test["_in"][0]
    return "".join(f" {reason}" for reason in reasons)


def loop_lines(loop: gdb.Value, with_predicates: bool = False):
    while loop:
        head, safepoints = loop["_head"], loop["_safepts"]
        line = f"{'  ' * int(loop['_nest'])}Loop: N{int(head['_idx'])}/N{int(loop['_tail']['_idx'])}"
        line += predicates(head) if with_predicates and class_of(head).endswith("LoopNode") else ""
        line += counted(head) if class_of(head) == "CountedLoopNode" else ""
        line += "".join(f" {flag[1:]}" for flag in ("_irreducible", "_has_call", "_has_sfpt") if loop[flag])
        if safepoints:
            line += f" sfpts={[int(safepoints['_nodes'][i]['_idx']) for i in range(int(safepoints['_cnt']))]}"
        yield line
        yield from loop_lines(loop["_child"], with_predicates)
        loop = loop["_next"]


def dump_loop(with_predicates: bool) -> str:
    """The tree of the PhaseIdealLoop that the selected thread's frames hold."""
    return "\n".join(loop_lines(walk.crashed_phase()["_ltree_root"], with_predicates))


def print_loops(phase: int) -> None:
    """It is told where the phase is, which spares gdb from reading the units of the stack's frames."""
    print("\n".join(loop_lines(cast(gdb.Value(phase), "PhaseIdealLoop")["_ltree_root"])))


def print_edges(compilation: int) -> None:
    root = cast(gdb.Value(compilation), "Compile")["_root"]
    print(len(walk.nodes(cast(root, "Node"))), "nodes")


def time_loading(init_line: str, out: str) -> None:
    start = time.perf_counter()
    gdb.execute(init_line)
    Path(out).write_text(json.dumps(time.perf_counter() - start))


def time_repeats(at: str, skip: int, remote: str | None, out: str) -> None:
    """Stop a JVM, and time each way to the tree there. Each runs once before, and a step lies between any two."""
    vm.prepare()
    gdb.execute("set breakpoint pending on")
    if remote:
        gdb.execute("set sysroot /")
        gdb.execute(f"target remote {remote}")
    stop = gdb.Breakpoint(at)
    stop.ignore_count = skip
    gdb.execute("continue" if remote else "run")
    gdb.execute("set scheduler-locking on")
    ways = {
        "c2scope": lambda: gdb.execute("c2-dump-loop", to_string=True),
        "whole": lambda: dump_loop(True),
        "bare": lambda: dump_loop(False),
    }
    assert ways["whole"]().count("Reason_") == len(re.findall("predicated|limit_check", ways["c2scope"]()))
    times = {name: [] for name in ways}
    for _ in range(6):
        for name, way in ways.items():
            gdb.execute("stepi", to_string=True)
            start = time.perf_counter()
            assert "Loop: N0/N0" in way()
            times[name].append(time.perf_counter() - start)
    gdb.execute("kill")
    Path(out).write_text(json.dumps({name: statistics.median(each[1:]) for name, each in times.items()}))
