"""Print the benchmark's table as Markdown. The exit status is 1 if a row misses what it must reach."""

import argparse
import sys

import lab

from . import work
from .table import HEADER

GROUPS = {
    "loops": [(work.loops, version) for version in lab.PRODUCT_VERSIONS],
    "graphs": [*((work.graphs, version) for version in lab.PRODUCT_VERSIONS), (work.heaps, 17)],
    "live": [(work.monitor, 17), (work.debugger, 17)],
    "texts": [(work.texts, 17)],
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="one group of rows; may be repeated")
    misses = 0
    groups = parser.parse_args().only or GROUPS
    print(HEADER)
    for rows, version in (each for group in groups for each in GROUPS[group]):
        for row in rows(lab.product(version)):
            print(row, flush=True)
            misses += row.holds is False
    return 1 if misses else 0


sys.exit(main())
