"""The folder outside the checkout where the lab keeps what it has built."""

import fcntl
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "c2scope-dev")
KEPT_DAYS = 14


class LabError(Exception):
    """The lab could not make what a test asked for. It fails the test; nothing is skipped."""


def end_of(log: Path) -> str:
    """For the text of a `LabError`."""
    return "\n".join([f"{log} ends with:", *log.read_text(errors="replace").splitlines()[-20:]])


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes from making `path` at the same time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"waiting for another process to make {path}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, recipe: object, make: Callable[[Path], object]) -> Path:
    """The folder that `make` fills, once for each `repr(recipe)`.

    It is made in place, since a core names its files by path. A failed attempt stays there to be
    looked at until the next one.
    """
    folder = ROOT / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}"
    done = folder / ".done"
    if not done.exists():
        with locked(folder):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.write_text(f"{recipe!r}\n")
    done.touch()
    return folder


def prune() -> None:
    """Delete what `cached` has made and nothing has asked for lately, such as the cores of an older JDK."""
    for done in ROOT.glob("*/*/.done"):
        if time.time() - done.stat().st_mtime > KEPT_DAYS * 24 * 3600:
            shutil.rmtree(done.parent)


def tool(*names: str) -> str:
    """The first of these programs that is on PATH."""
    for name in names:
        if path := shutil.which(name):
            return path
    raise LabError(f"{names[0]} is not on PATH; `make setup` installs what the tests need")
