"""Other versions of gdb, lldb and elfutils than the system's: conda-forge's, which need `micromamba`, and Debian's."""

import subprocess
from pathlib import Path

from .cache import cached, tool
from .jdks import RECIPES

DEBIANS_LLDBS = (14, 16)


def from_conda(package: str, version: object, program: str | None = None) -> Path:
    """A script that starts the program. An embedded Python finds its library through the first python on PATH."""
    name = program or package

    def install(folder: Path) -> None:
        create = [tool("micromamba"), "create", "--yes", "--quiet", "--prefix", folder / "env"]
        subprocess.run([*create, "--override-channels", "-c", "conda-forge", f"{package}={version}"], check=True)
        (folder / name).write_text(f"#!/bin/sh\nPATH='{folder}/env/bin':$PATH exec {name} \"$@\"\n")
        (folder / name).chmod(0o755)

    return cached(f"debuggers/{package}", (package, version, name), install) / name


def gdb(version: object) -> Path:
    return from_conda("gdb", version)


def lldb(version: int) -> Path:
    if version not in DEBIANS_LLDBS:
        return from_conda("lldb", version)

    def unpack(folder: Path) -> None:
        subprocess.run([RECIPES / "debian-lldb", str(version), folder], check=True)

    return cached(f"debuggers/lldb{version}", (version, (RECIPES / "debian-lldb").read_text()), unpack) / "lldb"
