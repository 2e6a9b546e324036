"""Cores that are cut short or corrupt; corrupt debug files and cache entries."""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import lab
from helpers.marks import long
from lab import elf, macos

# How an answer marks a part that it could not read.
MARKED = re.compile(r"^ *(#|\*\*\*)|\?|unreadable|unknown")


def cut_points(size: int) -> list[int]:
    """Half of them evenly spread, and the others crowded at both ends, where the headers and libjvm are."""
    dice = random.Random(size)
    points = {size * step // 51 for step in range(1, 51)}
    while len(points) < 100:
        distance = int(size ** dice.uniform(0.2, 0.9))
        points.add(distance if dice.random() < 0.2 else size - distance)
    return sorted(points, reverse=True)


def lines_of(text: str) -> set[str]:
    """Without the gaps between a table's columns, which depend on all its rows."""
    return {re.sub(r"(?<=\S) +", " ", line) for line in text.splitlines()}


def cut_at_100_points(core: Path, options: list, command: str, folder: Path) -> list[int]:
    whole = lines_of(lab.c2scope(command, core, *options).stdout)
    copy = lab.sparse_copy(core, folder / "core")
    statuses = []
    for size in cut_points(core.stat().st_size):
        os.truncate(copy, size)
        done = lab.c2scope(command, copy, *options, status=None)
        statuses.append(done.returncode)
        assert done.returncode in (0, 2)
        lines = lines_of(done.stdout)
        assert "truncated" in done.stdout + done.stderr or lines == whole, (size, done.stderr)
        faulted = re.findall(r"^\*\*\* loop (N\d+/N\d+):", done.stdout, re.MULTILINE)
        changed = [line for line in lines - whole if not any(f"Loop: {loop} " in line for loop in faulted)]
        assert [line for line in changed if not MARKED.search(line)] == [], size
    return statuses


def test_a_core_cut_at_100_points(nest17, tmp_path):
    assert set(cut_at_100_points(nest17.core, nest17.jdk.options, "dump-loop", tmp_path)) == {0, 2}


@pytest.mark.long
@pytest.mark.parametrize("command", ["threads", "dump-loop", "graph", "verify"])
@pytest.mark.parametrize("kind", ["kernel", "gcore", "macos"])
def test_each_kind_of_core_cut_at_100_points(nest17, kind, command, tmp_path):
    """The constructed Mach-O core has libjvm first, so that it loses stacks and graphs instead."""
    core = macos.constructed("x86_64").crashed if kind == "macos" else nest17.gcore if kind == "gcore" else nest17.core
    assert 2 in cut_at_100_points(core, nest17.jdk.options, command, tmp_path)


def test_a_truncated_core_says_how_much_is_missing(nest17, tmp_path):
    core = nest17.copy_core(tmp_path / "core").path
    os.truncate(core, core.stat().st_size - 100_000_000)
    answers = [lab.refusal("threads", core, *nest17.jdk.options)]
    answers += lab.gdb([nest17.jdk.java, core], "c2-threads", jdk=nest17.jdk)
    assert all(re.search(r"truncated: the last (100\.0|99\.9)\d MB of", answer) for answer in answers), answers


def test_a_gcore_that_has_lost_its_notes_still_gives_the_graph(nest17, tmp_path):
    core = lab.sparse_copy(nest17.gcore, tmp_path / "core")
    os.truncate(core, max(segment.offset + segment.size for segment in lab.CoreFile(core).segments))
    text = lab.c2scope("graph", core, *nest17.jdk.options).stdout
    assert "all registers" in text
    assert {node["idx"] for node in nest17.walk["nodes"]} <= set(lab.node_indices(text))


@pytest.mark.parametrize("count", [150, *long(10_000)])
def test_corrupt_memory(count):
    done = lab.run([sys.executable, "-m", "corruption", count], cwd=Path(__file__).parent, timeout=7200)
    assert done.returncode == 0, done.stdout + done.stderr


def test_corrupt_headers_and_notes(nest17, tmp_path):
    core = nest17.copy_core(tmp_path / "core")
    dice = random.Random(0)
    with open(core.path, "r+b", buffering=0) as file:
        intact = file.read(elf.headers_size(len(core.segments)) + 2048)
        for _ in range(30):
            damaged = bytearray(intact)
            for _ in range(20):
                damaged[dice.randrange(16, len(intact))] = dice.choice([0, 0x7F, 0xFF])
            os.pwrite(file.fileno(), damaged, 0)
            assert lab.c2scope("dump-loop", core.path, *nest17.jdk.options, status=None).returncode in (0, 2)


@pytest.mark.debug_vm
def test_corrupt_debug_files(tmp_path):
    """A dSYM, because it is small and has no checksum that would catch the damage first."""
    mac = macos.constructed("x86_64")
    intact = (mac.library.parent / macos.DWARF_FILE).read_bytes()
    dice, statuses = random.Random(0), set()
    for number in range(8):
        damaged = bytearray(intact if number else intact[: len(intact) // 2])
        for _ in range(2**number):
            damaged[dice.randrange(len(damaged))] = dice.randrange(256)
        (tmp_path / "dwarf").write_bytes(damaged)
        empty_cache = {"XDG_CACHE_HOME": str(tmp_path / str(number))}
        done = lab.c2scope("dump-loop", mac.crashed, "--debug-file", tmp_path / "dwarf", status=None, env=empty_cache)
        statuses.add(done.returncode)
    assert 2 in statuses and statuses <= {0, 2}


@pytest.mark.debug_vm
def test_runs_at_once_and_corrupt_entries_leave_a_good_cache(tmp_path, cold):
    mac = macos.constructed("x86_64")
    command, env = [lab.tool("c2scope"), "dump-loop", mac.crashed], os.environ | cold
    runs = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    answers = [run.communicate()[0] for run in runs]
    entries = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert entries
    for position in (0, -1, None):
        for entry in entries:
            damaged = bytearray(entry.read_bytes())
            damaged[len(damaged) // 2 if position is None else position] ^= 1
            entry.write_bytes(damaged)
        answers.append(lab.run(command, env=env).stdout)
    assert all(lab.loop_shape(answer) == lab.loop_shape(mac.walk["loops"]) for answer in answers)
