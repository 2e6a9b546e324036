"""Real crashes of Debian's AArch64 JDK under qemu-user, and what gdb-multiarch reads from their cores."""

import resource
import subprocess
from pathlib import Path

from .cache import cached, tool
from .cores import CoreFile
from .jdks import Jdk, provide
from .live import started, wait_until
from .recordings import IN_LOOP_OPTS, NEST_SKIP, Recording
from .second_opinion import gdb_command, gdb_settings, in_gdb, run_for
from .workloads import NEST

RECIPE_VERSION = 1
AFTER_MATCHING = "PhaseOutput::Output"


class ArmJdk(Jdk):
    @property
    def home(self) -> Path:
        return self.root / f"usr/lib/jvm/java-{self.version}-openjdk-arm64"

    @property
    def options(self) -> list[str]:
        return ["--sysroot", str(self.root)]

    def gdb(self, dwarf: bool = False) -> list[str]:
        paths = gdb_settings(f"sysroot {self.root}", f"solib-search-path {self.home}/lib:{self.home}/lib/server")
        return [tool("gdb-multiarch"), *gdb_command(self, dwarf)[1:], *paths]


class ArmRecording(Recording):
    def walk_command(self, out: Path) -> list:
        call = in_gdb("lab.ingdb.walk.main", self.stop["compile"], self.stop["phase"], str(out))
        # gdb finds no library in qemu's core by itself.
        load = ["-ex", f"add-symbol-file {self.jdk.libjvm} -o {self.libjvm_address}"]
        return [*self.jdk.gdb(dwarf=True), *load, *call, "-c", self.core]


def jdk() -> ArmJdk:
    return provide(ArmJdk(17, "arm"), ".unpacked-17-arm64-dwarf", "debian-jdk", "--arm64")


def crash(at: str = IN_LOOP_OPTS, skip: int = NEST_SKIP) -> ArmRecording:
    """A SIGSEGV on entry to the function `at`. qemu's core has no list of files and none of libjvm's code."""
    arm = jdk()

    def make(folder: Path) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        qemu = [tool("qemu-aarch64"), "-L", arm.root, "-g", "stub", *NEST.with_flags("-XX:+UseSerialGC").command(arm)]
        with (
            open(folder / "vm.out", "w") as out,
            started(qemu, cwd=folder, env={}, stdin=subprocess.DEVNULL, stdout=out, stderr=out) as jvm,
        ):
            wait_until((folder / "stub").exists, "qemu to listen")
            call = in_gdb("lab.ingdb.emulated.crash", at, skip)
            run_for(folder / "stop.json", [*arm.gdb(), *call, arm.java], folder / "gdb.out", cwd=folder)
            jvm.wait(timeout=600)
        for of_qemu_itself in folder.glob("core*"):
            of_qemu_itself.unlink()
        CoreFile(next(folder.glob("qemu_java_*.core")).rename(folder / "core")).shrink(arm.modules)

    return ArmRecording(arm, NEST, cached("cores/arm17-Nest", (RECIPE_VERSION, arm.identity, at, skip), make))
