"""conda-forge's JDKs: another vendor's builds, without DWARF. They need `micromamba` on PATH."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, tool
from .jdks import Jdk


@dataclass(frozen=True)
class CondaJdk(Jdk):
    @property
    def root(self) -> Path:
        def install(folder: Path) -> None:
            create = [tool("micromamba"), "create", "--yes", "--quiet", "--no-deps", "--prefix", folder / "env"]
            subprocess.run([*create, "--override-channels", "-c", "conda-forge", f"openjdk={self.version}"], check=True)

        return cached(f"jdks/{self}", self.version, install) / "env"

    @property
    def home(self) -> Path:
        return self.root / "lib/jvm"


def jdk(version: int) -> Jdk:
    return CondaJdk(version, "conda")
