"""The JDK releases on which the tests are run, and when releases and bug reports were made."""

import re
import shutil
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import lab

# conda-forge's builds, oldest first. Debian's current build ends each line that the lab has.
LINES = {
    8: "8.0.192 8.0.265 8.0.282 8.0.302 8.0.312 8.0.332 8.0.382 8.0.412 8.0.472",
    11: "11.0.1 11.0.8 11.0.9.1 11.0.15 11.0.20 11.0.21 11.0.22 11.0.23 11.0.25 11.0.26 11.0.27 11.0.29 11.0.30",
    17: "17.0.3 17.0.8 17.0.9 17.0.10 17.0.11 17.0.13 17.0.14 17.0.15 17.0.17 17.0.18",
    20: "20.0.0 20.0.2",
    21: "21.0.0 21.0.1 21.0.2 21.0.3 21.0.4 21.0.5 21.0.6 21.0.7 21.0.8 21.0.9 21.0.10",
    22: "22.0.1",
    23: "23.0.1 23.0.2",
    24: "24.0.1 24.0.2",
    25: "25.0.1 25.0.2",
}
LONG_TERM = (8, 11, 17, 21, 25)
# About the first bug id of each year from 2018 on.
FIRST_YEAR, FIRST_IDS = 2018, (8194400, 8216000, 8236600, 8259000, 8279400, 8299500, 8322800, 8346900, 8374400, 8400000)


def year_reported(bug: int) -> float:
    position = min(max(bisect_right(FIRST_IDS, bug), 1), len(FIRST_IDS) - 1) - 1
    return FIRST_YEAR + position + (bug - FIRST_IDS[position]) / (FIRST_IDS[position + 1] - FIRST_IDS[position])


def numbers(release: str) -> tuple[int, int]:
    """(17, 3) for 17.0.3+7, and (8, 412) for 1.8.0_412, 8.0.412 and 8u412."""
    feature, update = re.match(r"(?:1\.(?=8))?(\d+)(?:(?:\.0[._]|u)(\d+))?", release).groups()
    return int(feature), int(update or 0)


def short_name(release: str) -> str:
    feature, update = numbers(release)
    return f"8u{update}" if feature == 8 else f"{feature}.0.{update}" if update else str(feature)


@dataclass
class Release:
    version: str
    home: Path
    """conda-forge's build is installed there on first use, unless it is there already."""
    is_ours_to_remove: bool = False

    @cached_property
    def java(self) -> Path:
        if not self.home.exists():
            create = [lab.tool("micromamba"), "create", "--yes", "--quiet", "--no-deps", "--prefix", self.home]
            channel = ["--override-channels", "-c", "conda-forge"]
            # Its usual cache would keep every JDK.
            packages = self.home.with_name("packages")
            done = lab.run([*create, *channel, f"openjdk={self.version}"], {"CONDA_PKGS_DIRS": str(packages)})
            if done.returncode:
                raise lab.LabError(f"openjdk {self.version} can't be installed:\n{done.stderr}")
            for each in sorted(packages.rglob("openjdk-[0-9]*")):
                shutil.rmtree(each) if each.is_dir() else each.unlink(missing_ok=True)
            self.is_ours_to_remove = True
        return next(path for path in (self.home / "lib/jvm/bin/java", self.home / "bin/java") if path.exists())

    @cached_property
    def year(self) -> float:
        feature, update = numbers(self.version)
        if feature == 8:
            # It prints no date. Its number rose by ten a quarter, from 112 in October 2016.
            return 2016.8 + (update - 112) / 40
        year, month = re.search(r'" (\d{4})-(\d\d)', lab.run([self.java, "-version"]).stderr).groups()
        return int(year) + (int(month) - 0.5) / 12

    def remove(self) -> None:
        if self.is_ours_to_remove:
            shutil.rmtree(self.home)
            self.is_ours_to_remove = False
            del self.java


def lines(folder: Path) -> dict[int, list[Release]]:
    found = {line: [Release(each, folder / f"conda{each}") for each in text.split()] for line, text in LINES.items()}
    for line in lab.PRODUCT_VERSIONS:
        jdk = lab.product(line)
        version = re.search(r'"(.*?)"', lab.run([jdk.java, "-version"]).stderr)[1]
        if numbers(version) > numbers(found[line][-1].version):
            found[line].append(Release(version, jdk.home))
    return found
