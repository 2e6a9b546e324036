"""Damage a core's memory at random, run a command on it under limits, and undo the damage.

python -m corruption COUNT [FIRST_SEED]
"""

import os
import random
import re
import resource
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import lab
from c2scope import _core

MEMORY_LIMIT, CPU_SECONDS = 2 << 30, 20
COMMANDS = (
    "graph",
    "graph --json",
    "verify",
    "explain",
    "dump-loop --nodes",
    "dump-loop --body",
    "inline",
    "threads",
    "save -o {folder}/snapshot",
)
VARIABLES = re.compile(r"^(\w+) [bBdD] _ZN(?:7VMError|17ThreadsSMRSupport17_java_thread_list)", re.MULTILINE)


def words(core: lab.CoreFile, start: int, size: int) -> dict[int, int]:
    try:
        return {address: core.read(address) for address in range(start & ~7, start + size, 8)}
    except lab.LabError:
        return {}


def objects(core: lab.CoreFile, addresses: Iterable[int], size: int) -> dict[int, int]:
    return {address: word for start in addresses for address, word in words(core, start, size).items()}


def reached(core: lab.CoreFile, holders: dict[int, int], size: int) -> dict[int, int]:
    """The first words of all that `holders` point to."""
    pointers = {word for word in holders.values() if word >> 32 and word % 8 == 0}
    return objects(core, sorted(pointers), size)


def regions(recording: lab.Recording, core: lab.CoreFile) -> dict[str, dict[int, int]]:
    """The words that c2scope has reason to read, found from gdb's walk."""
    walk, stop = recording.walk, recording.stop
    listing = lab.run([lab.tool("nm"), recording.jdk.libjvm]).stdout
    variables = [recording.libjvm_address + int(offset, 16) for offset in VARIABLES.findall(listing)]

    found = {
        "nodes": objects(core, (node["address"] for node in walk["nodes"]), 64),
        "loops": objects(core, (loop["address"] for loop in walk["loops"]), 128),
        "phase": objects(core, [stop["phase"]], 320),
        "Compile": objects(core, [stop["compile"]], 1024),
        "stack": words(core, stop["phase"] - 1024, stop["compile"] - stop["phase"] + 1024),
        "variables": objects(core, variables, 8),
    }
    found["stack"] = {address: word for address, word in found["stack"].items() if word >> 32}
    for name, size in (("nodes", 48), ("phase", 64), ("Compile", 96), ("variables", 256)):
        found[f"from {name}"] = reached(core, found[name], size)
        found[f"two steps from {name}"] = reached(core, found[f"from {name}"], 64)
    return found


def damage(dice: random.Random, word: int, address: int, neighbours: list[int]) -> int:
    half = dice.choice([0, 32])
    count = dice.choice([0, 1, 0xFFFF, 0xFF_FFFF, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF])
    choices = [0, 2**64 - 1, 2**64 - 8, dice.getrandbits(64), address, word ^ 1 << dice.randrange(64), word + 8]
    choices += [dice.choice(neighbours), dice.choice(neighbours), word & ~(0xFFFF_FFFF << half) | count << half]
    return dice.choice([*choices, choices[-1]]) % 2**64


def run(arguments: list[str], output: Path) -> tuple[int, str]:
    """In a fork, which spares each run the start of Python."""
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        file = os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        os.dup2(file, 1)
        os.dup2(file, 2)
        os._exit(_core.main(["c2scope", *arguments]))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), output.read_text(errors="replace")


def main(count: int, first: int = 0) -> int:
    recording = lab.record_nest(lab.product(17))
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        core = recording.copy_core(Path(folder, "core"))

        def answer(command: str) -> tuple[int, str]:
            Path(folder, "snapshot").unlink(missing_ok=True)
            name, *options = command.format(folder=folder).split()
            return run([name, str(core.path), *recording.jdk.options, *options], Path(folder, "output"))

        intact = {command: answer(command) for command in COMMANDS}
        assert all(status == 0 for status, _ in intact.values()), intact
        places = [(name, list(found), list(found.values())) for name, found in regions(recording, core).items()]
        for seed in range(first, first + count):
            dice = random.Random(seed)
            name, addresses, values = dice.choice(places)
            share = max(1, len(addresses) // dice.choice([20, 200, 2000]))
            before = {address: core.read(address) for address in dice.sample(addresses, share)}
            for address, word in before.items():
                core.write(address, damage(dice, word, address, values))
            command = dice.choice(COMMANDS)
            status, text = answer(command)
            for address, word in before.items():
                core.write(address, word)
            if status not in (0, 1, 2) or "panicked" in text or "please report" in text:
                outcomes["failed"] += 1
                print(f"seed {seed}, {name}, {command}: status {status}\n{text[-400:]}", flush=True)
            else:
                outcomes["unnoticed" if (status, text) == intact[command] else f"changed, status {status}"] += 1
    print(f"{count} corruptions:", dict(sorted(outcomes.items())))
    return 1 if outcomes["failed"] or outcomes["unnoticed"] == count else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
