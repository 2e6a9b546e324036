"""Save, unpack and edit snapshots."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import lab

from . import CHECKOUT

KEPT = CHECKOUT / "tests/snapshots"
HEADER_SIZE = 20


def save(target: object, path: Path, *options: str) -> Path:
    lab.c2scope("save", target, "-o", path, *options)
    return path


def unpacked(snapshot: Path) -> bytes:
    return subprocess.run([lab.tool("zstd"), "-dc", snapshot], capture_output=True, check=True).stdout


def edited(snapshot: Path, change: Callable[[dict], object], path: Path) -> Path:
    """A copy with another content, made as docs/snapshots.md describes the format."""
    model = json.loads(unpacked(snapshot))
    change(model)
    content = json.dumps(model).encode()
    zstd = [lab.tool("zstd"), "-c", f"--stream-size={len(content)}"]
    frame = subprocess.run(zstd, input=content, capture_output=True, check=True).stdout
    path.write_bytes(snapshot.read_bytes()[:HEADER_SIZE] + frame)
    return path


def compilation_in(model: dict) -> dict:
    return next(thread["compilation"] for thread in model["threads"] if thread["compilation"])
