"""What the benchmark times. Each function yields rows of the table."""

import json
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import lab
from lab.second_opinion import gdb_command, in_gdb, run_for

from . import inflate, reports
from .table import Row, at_most, faster
from .timing import Timed, duration, measure, side_by_side

SLOW_RUNS = 3
# Two runs of one command differ by this much.
NOISE = 1.1


def ours(command: str, recording: lab.Recording, *arguments: object, runs_a_round: int = 7, **options) -> Timed:
    """Runs it once, which fills the layout cache."""
    words = [lab.tool("c2scope"), command, *recording.target, *arguments]
    lab.run(words)
    return Timed(words, runs_a_round, **options)


def plain_gdb(jdk: lab.Jdk) -> list[str]:
    """gdb as it comes: it reads DWARF, and keeps no index."""
    return [word for word in gdb_command(jdk) if word != "-readnever"]


def gdb_on(recording: lab.Recording, *call: str) -> list:
    return [*plain_gdb(recording.jdk), *call, recording.jdk.java, recording.core]


def loops(jdk: lab.Jdk) -> Iterator[Row]:
    core, tree, name = lab.record_nest(jdk), "Loop: N0/N0", f"JDK {jdk.version}"
    peer, cold, warm = side_by_side(
        Timed(gdb_on(core, *in_gdb("bench.peer.print_loops", core.stop["phase"])), expect=tree),
        ours("dump-loop", core, runs_a_round=3, expect=tree, empty_cache=True),
        ours("dump-loop", core, expect=tree),
    )
    yield faster(f"`dump-loop`, empty cache, {name}", cold, f"gdb: {peer}", peer.seconds / cold.seconds, 5, 10)
    yield at_most("its memory", "", "", cold.megabytes / peer.megabytes, 0.6, None)
    yield faster(f"`dump-loop`, warm cache, {name}", warm, f"gdb: {peer}", peer.seconds / warm.seconds, 100, 250)
    floor = min(inflate.seconds(jdk) for _ in range(SLOW_RUNS))
    yield Row("inflating `.debug_info` alone", "", duration(floor), f"gdb takes {peer.seconds / floor:.1f} times that")
    setting = f"settings set target.debug-file-search-paths {jdk.debug_dir}"
    lldb = [lab.tool("lldb-19"), "--no-lldbinit", "--batch", "-O", setting, "-o", "bt", jdk.java, "--core", core.core]
    yield Row("lldb's start and `bt`", "", str(measure(lldb, 1, "report_and_die")), "")


def graphs(jdk: lab.Jdk) -> Iterator[Row]:
    wide, narrow = lab.record_wide(jdk), lab.record_wide(jdk, loops=15)
    count = [len(lab.result("graph", each)["nodes"]) for each in (wide, narrow)]
    with tempfile.TemporaryDirectory() as scratch:
        others = {"verify": [], "explain": [], "save": ["-o", f"{scratch}/wide.c2s"]}
        peer, graph, small, *costs = side_by_side(
            Timed(gdb_on(wide, *in_gdb("bench.peer.print_edges", wide.stop["compile"])), expect=" nodes"),
            *(ours("graph", each, expect="CountedLoop") for each in (wide, narrow)),
            *(ours(command, wide, *arguments, runs_a_round=3) for command, arguments in others.items()),
        )
    work = f"`graph` of {count[0]:,} nodes, JDK {jdk.version}"
    yield faster(work, graph, f"gdb: {peer}", peer.seconds / graph.seconds, 40, 100)
    for command, cost in zip(others, costs, strict=True):
        yield at_most(f"`{command}` on that graph", cost, "`graph`", cost.seconds / graph.seconds, 3, 1.5)
    growth = max(graph.seconds / small.seconds, graph.megabytes / small.megabytes)
    yield at_most(f"{count[0] / count[1]:.1f} times the nodes", graph, f"{count[1]:,} nodes: {small}", growth, 12, 10)


def heaps(jdk: lab.Jdk) -> Iterator[Row]:
    def with_heap(megabytes: int) -> Timed:
        workload = lab.NEST.with_flags(f"-Xms{megabytes}m", f"-Xmx{megabytes}m", "-XX:+AlwaysPreTouch")
        return ours("graph", lab.record(jdk, workload, skip=lab.NEST_SKIP, crash=True), runs_a_round=1, expect="Root")

    small, large = side_by_side(with_heap(128), with_heap(1280), rounds=63)
    growth = max(large.seconds / small.seconds, large.megabytes / small.megabytes)
    yield at_most("`graph` with ten times the Java heap", large, f"128 MB heap: {small}", growth, NOISE, None)


def monitor(jdk: lab.Jdk) -> Iterator[Row]:
    with lab.running(jdk, lab.wide(150).with_flags("-Xcomp")) as jvm:
        lab.wait_until(lambda: lab.c2_threads(jvm.pid), "C2 to start")
        watched = lab.c2scope("monitor", "--pid", jvm.pid, *jdk.options, "--json", "--interval", 0.02, "--duration", 4)
    pauses = json.loads(watched.stdout.splitlines()[-1])["result"]["pauses"]
    longest = pauses["longest_ms"]
    result = f"the longest of {pauses['count']}: {longest:.2f} ms"
    yield Row(
        "the pause for a `monitor` sample", f"{pauses['median_ms']:.2f} ms", "", result, longest < 20, longest < 2
    )


def answer_of(function: str, gdb: list, *arguments: object, target: list, **options):
    """Run a function of the peer in gdb, and read what it writes to its last argument."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "answer.json")
        call = in_gdb(f"bench.peer.{function}", *arguments, str(out))
        run_for(out, [*gdb, *call, *target], Path(scratch, "gdb.out"), cwd=scratch, **options)
        return json.loads(out.read_text())


def debugger(jdk: lab.Jdk) -> Iterator[Row]:
    core, init_line = lab.record_nest(jdk), lab.init_line("gdb")
    start = measure(gdb_on(core), SLOW_RUNS).seconds
    loading = answer_of("time_loading", plain_gdb(jdk), init_line, target=[jdk.java, core.core])
    share = loading / start
    yield Row(
        "loading the extension", duration(loading), f"gdb's start: {duration(start)}", f"{share:.1%}", share < 0.05
    )
    java, gdb = lab.NEST.command(jdk), [*plain_gdb(jdk), "-ex", init_line]
    server = [lab.tool("gdbserver"), "--once", "--no-startup-with-shell"]
    # A pipe charges for every byte, so there c2scope is held only against the script that does the same work.
    connections = {
        "live": (nullcontext(), "bare"),
        "gdbserver on loopback": (listening([*server, "127.0.0.1:0", *java]), "bare"),
        "gdbserver through a pipe": (nullcontext("| " + shlex.join(map(str, [*server, "-", *java]))), "whole"),
    }
    for name, (connect, peer) in connections.items():
        with connect as remote:
            times = answer_of("time_repeats", gdb, lab.IN_LOOP_OPTS, lab.NEST_SKIP, remote, target=["--args", *java])
        peers = f"gdb: {duration(times['whole'])}; without predicates: {duration(times['bare'])}"
        factor = times[peer] / times["c2scope"]
        yield faster(f"a repeated `c2-dump-loop`, {name}", duration(times["c2scope"]), peers, factor, 1, 10)


@contextmanager
def listening(command: list[str]) -> Iterator[str]:
    """Start a gdbserver, and yield its address."""
    with lab.started(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
        port = next(line.split()[-1] for line in server.stderr if line.startswith("Listening on port"))
        yield f"127.0.0.1:{port}"


def texts(jdk: lab.Jdk) -> Iterator[Row]:
    hs_err, explain = lab.record_nest(jdk).hs_err, [lab.tool("c2scope"), "explain"]
    with tempfile.TemporaryDirectory() as scratch:
        many = measure([*explain, reports.many_reports(hs_err, Path(scratch, "many"))], SLOW_RUNS, "1000")
        yield Row("`explain` on 1,000 reports", str(many), "2 s", "", many.seconds < 2)
        log = measure([*explain, reports.long_log(hs_err, Path(scratch, "long.log"))], 1, "SIGSEGV")
        yield Row("`explain` on a 500 MB log", str(log), "100 MB", "", log.megabytes < 100)
