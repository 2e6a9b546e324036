"""`make demo`: stop a real product JVM in the loop optimiser, and show its core in gdb."""

import shlex
import sys

import lab

COMMANDS = ("c2-threads", "c2-dump-loop")


def show_snapshot() -> int:
    lab.ROOT.mkdir(parents=True, exist_ok=True)
    snapshot = lab.ROOT / "demo.c2s"
    suggestions = lab.c2scope("demo", "-o", snapshot).stdout
    print(f"$ c2scope dump-loop {snapshot}\n{lab.c2scope('dump-loop', snapshot).stdout}\n{suggestions}", end="")
    return 0


def main() -> int:
    try:
        print("Unpacking Debian's OpenJDK 17 and its debug information ...", flush=True)
        jdk = lab.product(17)
        print("Stopping it inside C2's loop optimiser, and keeping a core ...", flush=True)
        recording = lab.record(jdk, lab.NEST, skip=lab.NEST_SKIP)
    except (lab.LabError, OSError) as error:
        print(f"{error}\n\nNo real JVM is to be had here; using the bundled snapshot.\n", flush=True)
        return show_snapshot()
    answers = lab.gdb(recording, *COMMANDS)
    for command, answer in zip(COMMANDS, answers, strict=True):
        print(f"\n(gdb) {command}\n{answer}", end="")
    settings = ["-iex", f"set debug-file-directory {jdk.debug_dir}", "-ex", lab.init_line("gdb")]
    print("\nTo go on from here, in gdb or in a shell:")
    print(" ", shlex.join(["gdb", "-q", *settings, str(jdk.java), str(recording.core)]))
    print(" ", shlex.join([lab.tool("c2scope"), "dump-loop", *recording.target, "--body"]))
    return 0 if "Loop: N0/N0" in answers[-1] else 1


if __name__ == "__main__":
    sys.exit(main())
