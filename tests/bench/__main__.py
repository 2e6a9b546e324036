"""Print the benchmark's table as Markdown. The exit status is 1 if a row misses what it must reach."""

import argparse
import sys

import lab

from . import recording, work
from .table import HEADER

# Those of `EACH_JDK` run on every JDK that is asked for, and the others on 17.
GROUPS = {
    "loops": [work.loops, work.without_dwarf],
    "graphs": [work.graphs],
    "growth": [work.growth, work.heaps],
    "live": [work.monitor, work.debugger],
    "record": [recording.rows],
    "texts": [work.texts],
}
EACH_JDK = ("loops", "graphs")


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="one group of rows; may be repeated")
    parser.add_argument("--jdk", action="append", type=int, choices=lab.PRODUCT_VERSIONS, help="default: 17 and 25")
    arguments, misses = parser.parse_args(), 0
    print(HEADER)
    for group in arguments.only or GROUPS:
        for version in (arguments.jdk or [17, 25]) if group in EACH_JDK else [17]:
            for row in (row for rows in GROUPS[group] for row in rows(lab.product(version))):
                print(row, flush=True)
                misses += row.holds is False
    return 1 if misses else 0


sys.exit(main())
