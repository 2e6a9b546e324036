"""Real crashes of Debian's AArch64 JDK under qemu-user, and what gdb-multiarch reads from their cores."""

import json
import re
import resource
import subprocess
from functools import cached_property
from pathlib import Path

from .cache import cached, locked, tool
from .cores import CoreFile
from .jdks import Jdk, _provide
from .live import wait_until
from .recordings import IN_LOOP_OPTS, Recording
from .second_opinion import gdb_command, in_gdb, run_for
from .workloads import NEST

RECIPE_VERSION = 1
AFTER_MATCHING = "PhaseOutput::Output"


class ArmJdk(Jdk):
    @property
    def home(self) -> Path:
        return self.root / f"usr/lib/jvm/java-{self.version}-openjdk-arm64"

    @property
    def is_debug(self) -> bool:
        return False

    @property
    def options(self) -> list[str]:
        return ["--sysroot", str(self.root)]

    def gdb(self, dwarf: bool = False) -> list[str]:
        settings = [f"sysroot {self.root}", f"solib-search-path {self.home}/lib:{self.home}/lib/server"]
        options = [word for setting in settings for word in ("-iex", f"set {setting}")]
        return [tool("gdb-multiarch"), *gdb_command(self, dwarf)[1:], *options]


class ArmRecording(Recording):
    @cached_property
    def walk(self) -> dict:
        out = self.folder / "walk.json"
        with locked(out):
            if not out.exists():
                call = in_gdb("lab.ingdb.walk.main", self.stop["compile"], self.stop["phase"], str(out))
                # gdb finds no library in qemu's core by itself.
                load = ["-ex", f"add-symbol-file {self.jdk.libjvm} -o {libjvm_address(self)}"]
                run_for(out, [*self.jdk.gdb(dwarf=True), *load, *call, "-c", self.core], self.folder / "walk.out")
        return json.loads(out.read_text())


def libjvm_address(crash: Recording) -> int:
    """From the list of mappings in its hs_err file."""
    return int(re.search(r"^(\w+)-\w+ .*/libjvm.so$", crash.hs_err.read_text(errors="replace"), re.MULTILINE)[1], 16)


def jdk() -> ArmJdk:
    return _provide(ArmJdk(17, "arm"), ".unpacked-17-arm64-dwarf", "debian-jdk", "--arm64")


def crash(at: str = IN_LOOP_OPTS, skip: int = 5) -> ArmRecording:
    """A SIGSEGV on entry to the function `at`. qemu's core has no list of files and none of libjvm's code."""
    arm = jdk()

    def make(folder: Path) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        qemu = [tool("qemu-aarch64"), "-L", arm.root, "-g", "stub", *NEST.with_flags("-XX:+UseSerialGC").command(arm)]
        with (
            open(folder / "vm.out", "w") as out,
            subprocess.Popen(qemu, cwd=folder, env={}, stdin=subprocess.DEVNULL, stdout=out, stderr=out) as jvm,
        ):
            try:
                wait_until((folder / "stub").exists, "qemu to listen")
                call = in_gdb("lab.ingdb.emulated.crash", at, skip)
                run_for(folder / "stop.json", [*arm.gdb(), *call, arm.java], folder / "gdb.out", cwd=folder)
                jvm.wait(timeout=600)
            finally:
                jvm.kill()
        for of_qemu_itself in folder.glob("core*"):
            of_qemu_itself.unlink()
        CoreFile(next(folder.glob("qemu_java_*.core")).rename(folder / "core")).shrink(arm.modules)

    return ArmRecording(arm, NEST, cached("cores/arm17-Nest", (RECIPE_VERSION, arm.identity, at, skip), make))
