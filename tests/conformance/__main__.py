"""Compare c2scope with a debug VM's own printers at many stops of live compilations."""

import argparse
import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

import lab
from lab.second_opinion import gdb_command, in_gdb, run_for

from .programs import Program, programs
from .report import COMPARISONS, Report
from .sites import PHASES

MOST_RESTARTS = 4


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m conformance", description=__doc__)
    add = parser.add_argument
    add("--jdk", nargs="+", default=[f"slowdebug{v}" for v in lab.DEBUG_VERSIONS], help="default: %(default)s")
    add("--program", nargs="+", default=["*"], metavar="GLOB", help="see --list")
    add("--only", nargs="+", default=list(COMPARISONS), choices=COMPARISONS, help="the comparisons to make")
    add("--phase", nargs="+", default=list(PHASES), choices=PHASES, help="where to stop")
    add("--stops", type=int, help="at most this many in each program")
    add("--seed", type=int, default=0, help="another seed gives other stops")
    add("--keep", metavar="STOP", help="keep a core and both texts of this stop, as a difference names it")
    add("--jobs", type=int, default=1, help="JVMs at a time")
    add("--out", type=Path, default=lab.ROOT / "conformance", help="default: %(default)s")
    add("--list", action="store_true", help="name the programs")
    return parser.parse_args()


def run(jdk: lab.Jdk, program: Program, options: argparse.Namespace) -> list[dict]:
    """The results of all stops. When the VM dies, a new one goes on from the next compilation."""
    folder = options.out.resolve() / str(jdk) / program.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    wanted = 1 if options.keep else options.stops or program.stops
    plan = {
        "offsets": lab.offsets(jdk),
        "phases": [phase for phase in program.phases if phase in options.phase],
        "only": options.only,
        "share": program.share,
        "visits": program.visits,
        "seconds": program.seconds,
        "seed": options.seed,
        "keep": options.keep,
        "first": int(options.keep.split(".")[0]) if options.keep else 1,
        "stops": wanted,
    }
    # gdb needs the caller's environment, to find c2scope's cache; the JVM must not have it.
    environment = " ".join(f"{name}={value}" for name, value in program.workload.environment.items())
    start = [*gdb_command(), "-ex", f"set exec-wrapper env -i {environment}", "-ex", lab.init_line("gdb")]
    results, began = [], time.monotonic()
    for _ in range(MOST_RESTARTS + 1 if plan["phases"] else 0):
        (folder / "finished").unlink(missing_ok=True)
        (folder / "stops.jsonl").write_text("")
        command = [*start, *in_gdb("conformance.session.main", plan), "--args", *program.workload.command(jdk)]
        run_for(folder / "finished", command, folder / "vm.out", 10 * program.seconds + 600, cwd=folder)
        latest = [json.loads(line) for line in (folder / "stops.jsonl").read_text().splitlines()]
        results += latest
        if not latest or "died" not in latest[-1] or options.keep:
            break
        plan |= {"first": latest[-1]["died"] + 1, "stops": wanted - sum("stop" in result for result in results)}
    if (folder / "gcore").exists():
        lab.CoreFile(folder / "gcore").shrink(jdk.modules)
        print(f"kept {folder}/gcore, with the texts beside it", file=sys.stderr)
    stops = sum("stop" in result for result in results)
    print(f"{jdk} {program.name}: {stops} stops in {time.monotonic() - began:.0f} s", file=sys.stderr)
    return results


def check(jdk: lab.Jdk, options: argparse.Namespace) -> list[str]:
    chosen = [p for p in programs(jdk) if any(fnmatch(p.name, pattern) for pattern in options.program)]
    if options.list:
        print(f"{jdk}:", *(program.name for program in chosen))
        return []
    report = Report(str(jdk))
    with ThreadPoolExecutor(options.jobs) as pool:
        for program, results in zip(chosen, pool.map(lambda p: run(jdk, p, options), chosen), strict=True):
            for result in results:
                report.add(program.name, result)
    file = options.out / f"{jdk}.txt"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"{report.summary()}\n\n{report.differences()}", encoding="utf-8")
    print(f"{report.summary()}\nThe differences are in {file}\n", flush=True)
    narrowed = options.stops or options.keep or options.program != ["*"] or len(options.phase) < len(PHASES)
    return report.failures(whole=not narrowed and "loops" in options.only)


def main() -> int:
    options = arguments()
    failures = [failure for name in options.jdk for failure in check(lab.named(name), options)]
    for failure in failures:
        print(f"FAILED {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
