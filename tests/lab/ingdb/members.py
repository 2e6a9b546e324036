"""Where the members of some classes lie, as gdb reads it from the DWARF."""

import json
from pathlib import Path

import gdb


def flatten(struct: gdb.Type, base: int = 0):
    for field in struct.fields():
        if field.is_base_class:
            yield from flatten(field.type, base + field.bitpos // 8)
        elif hasattr(field, "bitpos") and field.name:
            yield field.name, (base + field.bitpos // 8, field.type.sizeof)


def main(classes: list[str], out: str) -> None:
    found = {name: dict(flatten(gdb.lookup_type(name))) for name in classes}
    Path(out).write_text(json.dumps(found))
