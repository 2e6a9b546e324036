"""Runs inside lldb, without c2scope: reads layouts and C2's structures through lldb's own types."""

import json
from pathlib import Path

import lldb


def flatten(struct: lldb.SBType, base: int = 0):
    for parent in struct.bases:
        yield from flatten(parent.type, base + parent.byte_offset)
    for field in struct.fields:
        yield field.name, (base + field.byte_offset, field.type.size)


def members(classes: list[str], out: str) -> None:
    target = lldb.debugger.GetSelectedTarget()
    Path(out).write_text(json.dumps({name: dict(flatten(target.FindFirstType(name))) for name in classes}))


def member(value: lldb.SBValue, name: str) -> lldb.SBValue:
    found = value.GetChildMemberWithName(name)
    assert found.error.success, (name, str(found.error))
    return found


def loops(loop: lldb.SBValue, depth: int):
    while loop.unsigned:
        head, tail = (member(member(loop, end), "_idx").unsigned for end in ("_head", "_tail"))
        yield {"depth": depth, "head": head, "tail": tail}
        yield from loops(member(loop, "_child"), depth + 1)
        loop = member(loop, "_next")


def walk_and_save(compilation: int, phase: int, copy: str, out: str) -> None:
    target = lldb.debugger.GetSelectedTarget()

    def at(name: str, address: int) -> lldb.SBValue:
        return target.CreateValueFromAddress(name, lldb.SBAddress(address, target), target.FindFirstType(name))

    def word(address: int) -> int:
        return target.process.ReadPointerFromMemory(address, lldb.SBError())

    found, pending = {}, [member(at("Compile", compilation), "_root").unsigned]
    while pending:
        address = pending.pop()
        if address and address not in found:
            node = at("Node", address)
            inputs = [word(member(node, "_in").unsigned + 8 * i) for i in range(member(node, "_cnt").unsigned)]
            name = target.ResolveLoadAddress(word(address)).symbol.name.removeprefix("vtable for ")
            found[address] = {"idx": member(node, "_idx").unsigned, "class": name, "inputs": inputs}
            pending += inputs
    for node in found.values():
        node["inputs"] = [found[edge]["idx"] if edge else None for edge in node["inputs"]]
    walk = {
        "nodes": sorted(found.values(), key=lambda node: node["idx"]),
        "loops": list(loops(member(at("PhaseIdealLoop", phase), "_ltree_root"), 0)),
    }
    lldb.debugger.HandleCommand(f"process save-core --plugin-name=mach-o --style=full {copy}")
    Path(out).write_text(json.dumps(walk))
