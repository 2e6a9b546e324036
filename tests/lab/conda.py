"""conda-forge's JDKs: another vendor's builds, without DWARF. They need `micromamba` on PATH."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, tool
from .jdks import Jdk


@dataclass(frozen=True)
class CondaJdk(Jdk):
    release: str = ""
    """17 for the newest 17, or 17.0.3."""

    def __str__(self) -> str:
        return f"conda{self.release}"

    @property
    def root(self) -> Path:
        def install(folder: Path) -> None:
            create = [tool("micromamba"), "create", "--yes", "--quiet", "--no-deps", "--prefix", folder / "env"]
            subprocess.run([*create, "--override-channels", "-c", "conda-forge", f"openjdk={self.release}"], check=True)

        return cached(f"jdks/{self}", self.release, install) / "env"

    @property
    def home(self) -> Path:
        """The oldest packages put the JDK at the top of the environment."""
        return next(home for home in (self.root / "lib/jvm", self.root) if (home / "bin/java").exists())


def jdk(release: int | str) -> Jdk:
    return CondaJdk(int(str(release).partition(".")[0]), "conda", str(release))
