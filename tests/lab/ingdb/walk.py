"""Read C2's structures through gdb's own types, from libjvm's DWARF."""

import json
from contextlib import suppress
from pathlib import Path

import gdb

from . import vm

# Its unit describes all that is read here, which spares gdb from expanding the others.
HOME = "PhaseIdealLoop::build_loop_tree()"


def struct(name: str) -> gdb.Type:
    return gdb.lookup_type(name, gdb.lookup_global_symbol(HOME).symtab.static_block())


def offsets(fields: list[str], out: str) -> None:
    """Write the offset of each `Class::field` that this JDK has."""
    found = {}
    for name in fields:
        owner, _, field = name.rpartition("::")
        if struct(owner).has_key(field):
            found[name] = struct(owner)[field].bitpos // 8
    Path(out).write_text(json.dumps(found))


def crashed_phase() -> gdb.Value:
    """The innermost PhaseIdealLoop that the crashed thread's frames have in a variable."""
    for frame in vm.frames():
        for name in ("this", "phase"):
            with suppress(ValueError, RuntimeError):
                value = frame.read_var(name)
                if value.type.unqualified().target().unqualified().name == "PhaseIdealLoop" and int(value):
                    return value
    raise gdb.GdbError("no frame has a PhaseIdealLoop")


def main(compilation: int | None, phase: int | None, out: str) -> None:
    if not compilation:
        found = crashed_phase()
        compilation, phase = int(found["C"]), int(found)
    c2 = gdb.Value(compilation).cast(struct("Compile").pointer())
    walk = {
        "compile_id": int(c2["_compile_id"]),
        "entry_bci": int(c2["_entry_bci"]),
        "unique": int(c2["_unique"]),
        "nodes": nodes(c2["_root"].cast(struct("Node").pointer())),
        "loops": [],
    }
    if phase:
        root = gdb.Value(phase).cast(struct("PhaseIdealLoop").pointer())["_ltree_root"]
        walk["loops"] = list(loops(root, 0))
    Path(out).write_text(json.dumps(walk))


def loops(loop: gdb.Value, depth: int):
    while loop:
        head, tail = loop["_head"], loop["_tail"]
        yield {
            "address": int(loop),
            "depth": depth,
            "head": int(head["_idx"]),
            "tail": int(tail["_idx"]),
        }
        yield from loops(loop["_child"], depth + 1)
        loop = loop["_next"]


def nodes(root: gdb.Value) -> list[dict]:
    """Every node that the root reaches through inputs."""
    pointer, memory = root.type, gdb.selected_inferior()
    classes: dict[int, str] = {}
    found: dict[int, dict] = {}
    pending = [int(root)]
    while pending:
        address = pending.pop()
        if not address or address in found:
            continue
        node = gdb.Value(address).cast(pointer).dereference()
        vtable = memory.read_memory(address, 8).cast("B").cast("Q")[0]
        if vtable not in classes:
            symbol = gdb.execute(f"info symbol {vtable}", to_string=True)
            classes[vtable] = symbol.removeprefix("vtable for ").split(" + ")[0]
        size = 8 * int(node["_max"])
        edges = list(memory.read_memory(node["_in"], size).cast("B").cast("Q")) if size else []
        required = int(node["_cnt"])
        found[address] = {
            "address": address,
            "idx": int(node["_idx"]),
            "class": classes[vtable],
            "inputs": edges[:required],
            "precedence": [edge for edge in edges[required:] if edge],
        }
        pending += edges
    for node in found.values():
        for kind in ("inputs", "precedence"):
            node[kind] = [found[edge]["idx"] if edge else None for edge in node[kind]]
    return sorted(found.values(), key=lambda node: node["idx"])
