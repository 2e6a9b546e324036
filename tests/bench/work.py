"""What the benchmark times. Each function yields rows of the table."""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import lab
from lab.second_opinion import gdb_command, in_gdb, run_for

from . import inflate, reports, shapes
from .table import Row, at_most, faster, under
from .timing import Cost, Timed, duration, measure, side_by_side

SLOW_RUNS = 3
# On a virtual machine, single runs on the largest graph differ twofold.
GROWTH_ROUNDS = 5
TREE = "Loop: N0/N0"
COLD, WARM, NEITHER = "both start-ups, no cache", "both start-ups, our cache", "no start-up"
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


def gdb_on(recording: lab.Recording, *call: str, index_cache: bool = False) -> list:
    gdb = gdb_command(recording.jdk, dwarf=True) if index_cache else plain_gdb(recording.jdk)
    return [*gdb, *call, recording.jdk.java, recording.core]


def drgn_on(recording: lab.Recording, work: str, address: int) -> list:
    script = Path(__file__).with_name("drgn_peer.py")
    return [sys.executable, script, recording.core, recording.jdk.debug_dir, work, str(address)]


def against(work: str, cost: Cost, peers: dict[str, Cost], must: float, goal: float, includes: str) -> Row:
    """The row has one peer, the fastest."""
    name, peer = min(peers.items(), key=lambda each: each[1].seconds)
    includes += " and gdb's" if "index" in name else ""
    return faster(work, cost, f"{name}: {peer}", peer.seconds / cost.seconds, must, goal, includes=includes)


def loops(jdk: lab.Jdk) -> Iterator[Row]:
    core, name = lab.record_nest(jdk), f"JDK {jdk.version}"
    walk = in_gdb("bench.peer.print_loops", core.stop["phase"])
    # gdb's own walk of the core has filled its index cache.
    assert core.walk["loops"]
    with lab.frozen(jdk, lab.NEST, skip=lab.NEST_SKIP) as jvm:
        drgn, gdb, indexed, first_tree, first_explain, tree, explain, live = side_by_side(
            Timed(drgn_on(core, "loops", core.stop["phase"]), expect=TREE),
            Timed(gdb_on(core, *walk), expect=TREE, most_runs=1),
            Timed(gdb_on(core, *walk, index_cache=True), expect=TREE, most_runs=2),
            ours("dump-loop", core, runs_a_round=2, expect=TREE, empty_cache=True),
            ours("explain", core, runs_a_round=1, expect=".cpp:", empty_cache=True),
            ours("dump-loop", core, expect=TREE),
            ours("explain", core, expect=".cpp:"),
            Timed([lab.tool("c2scope"), "explain", "--pid", str(jvm.pid), *jdk.options], 7, expect=".cpp:"),
        )
    uncached = {"drgn": drgn, "gdb": gdb}
    everyone = uncached | {"gdb with its index cache": indexed}
    floor = inflate.seconds(jdk)
    peers = "; ".join(f"{peer}: {cost}" for peer, cost in everyone.items())
    yield Row(f"**{name}**, the loop tree", "", peers, f"inflating alone: {duration(floor)}", includes="")
    yield against("first `dump-loop`", first_tree, uncached, 3, drgn.seconds / floor, COLD)
    yield against("the same", first_tree, {"gdb": gdb}, 5, 10, COLD)
    yield at_most("its memory", "", "gdb's", first_tree.megabytes / gdb.megabytes, 0.6, None, includes=COLD)
    yield against("first `explain`", first_explain, uncached, 2, 3, COLD)
    yield under("its memory", "", first_explain.megabytes, 200, "MB")
    yield against("warm `dump-loop`", tree, everyone, 100, 200, WARM)
    yield against("warm `explain`", explain, everyone, 20, 50, WARM)
    yield against("warm `explain` of a live JVM", live, everyone, 20, 50, WARM)


def graphs(jdk: lab.Jdk) -> Iterator[Row]:
    wide = lab.record_wide(jdk)
    count = len(lab.result("graph", wide)["nodes"])
    walk = in_gdb("bench.peer.print_edges", wide.stop["compile"])
    assert lab.record_nest(jdk).walk["loops"]
    with tempfile.TemporaryDirectory() as scratch:
        timed = {"verify": [], "explain": [], "save": ["-o", f"{scratch}/wide.c2s"]}
        weighed = {"graph --json": ["--json"], "the page": ["-o", f"{scratch}/wide.html"]}
        drgn, gdb, indexed, graph, *costs = side_by_side(
            Timed(drgn_on(wide, "edges", wide.stop["compile"]), expect=" nodes", most_runs=2),
            Timed(gdb_on(wide, *walk), expect=" nodes", most_runs=1),
            Timed(gdb_on(wide, *walk, index_cache=True), expect=" nodes", most_runs=1),
            ours("graph", wide, expect="CountedLoop"),
            *(ours(command, wide, *arguments, runs_a_round=2) for command, arguments in timed.items()),
            *(ours("graph", wide, *arguments, runs_a_round=1, most_runs=1) for arguments in weighed.values()),
        )
    peers = {"drgn": drgn, "gdb": gdb, "gdb with its index cache": indexed}
    yield against(f"**JDK {jdk.version}**, `graph` of {count:,} nodes", graph, peers, 20, 50, WARM)
    yield against("the same", graph, {"gdb": gdb}, 40, 100, WARM)
    for command, cost in zip(timed, costs, strict=False):
        yield at_most(f"`{command}` on it", cost, "`graph`", cost.seconds / graph.seconds, 3, 1.5, includes=WARM)
    for name, cost in zip(weighed, costs[len(timed) :], strict=True):
        yield at_most(f"the memory of {name}", cost, "`graph`", cost.megabytes / graph.megabytes, 1.5, 1, includes=WARM)


def growth(jdk: lab.Jdk) -> Iterator[Row]:
    """A row for each shape: the command whose time or memory grows most."""
    pairs = {
        name: [shapes.record(jdk, each, n) for n in (most // 10, most)] for name, (each, most) in shapes.SHAPES.items()
    }
    pairs["unrolled loops"] = [lab.record_wide(jdk, loops) for loops in (15, 150)]
    for shape, pair in pairs.items():
        with tempfile.TemporaryDirectory() as scratch:
            smaller, larger = (shapes.commands(each, scratch) for each in pair)
            costs = {name: side_by_side(Timed(smaller[name]), Timed(larger[name]), rounds=1) for name in smaller}

            def factor(name: str, costs=costs) -> float:
                small, large = costs[name]
                return max(large.seconds / small.seconds, large.megabytes / small.megabytes)

            # One run is a rough measure, so whichever looks worst is measured properly.
            measured = set()
            while (worst := max(costs, key=factor)) not in measured:
                costs[worst] = side_by_side(Timed(smaller[worst], 3), Timed(larger[worst], 3), rounds=GROWTH_ROUNDS)
                measured.add(worst)
        small, large = costs[worst]
        work = f"ten times the nodes, {shape}: `{worst}`"
        yield at_most(work, large, f"a tenth: {small}", factor(worst), 13, 10, includes=WARM)


def without_dwarf(jdk: lab.Jdk) -> Iterator[Row]:
    core = lab.record_nest(jdk).core
    [first] = side_by_side(Timed([lab.tool("c2scope"), "explain", core], 3, "no DWARF", empty_cache=True))
    yield under(f"first `explain` without DWARF, JDK {jdk.version}", first, first.seconds, 0.3, "s")


def heaps(jdk: lab.Jdk) -> Iterator[Row]:
    def with_heap(megabytes: int) -> Timed:
        workload = lab.NEST.with_flags(f"-Xms{megabytes}m", f"-Xmx{megabytes}m", "-XX:+AlwaysPreTouch")
        return ours("graph", lab.record(jdk, workload, skip=lab.NEST_SKIP, crash=True), runs_a_round=1, expect="Root")

    small, large = side_by_side(with_heap(128), with_heap(1280), rounds=63)
    factor = max(large.seconds / small.seconds, large.megabytes / small.megabytes)
    work = "`graph` with ten times the Java heap"
    yield at_most(work, large, f"128 MB heap: {small}", factor, NOISE, None, includes=WARM)


def monitor(jdk: lab.Jdk) -> Iterator[Row]:
    with lab.running(jdk, lab.wide(150).with_flags("-Xcomp")) as jvm:
        lab.wait_until(lambda: lab.c2_threads(jvm.pid), "C2 to start")
        watched = lab.c2scope("monitor", "--pid", jvm.pid, *jdk.options, "--json", "--interval", 0.02, "--duration", 4)
    pauses = json.loads(watched.stdout.splitlines()[-1])["result"]["pauses"]
    measured = f"median of {pauses['count']}: {pauses['median_ms']:.2f} ms"
    yield under("the longest pause for a `monitor` sample", measured, pauses["longest_ms"], 20, "ms", NEITHER)


def answer_of(function: str, gdb: list, *arguments: object, target: list, **options):
    """Run a function of the peer in gdb, and read what it writes to its last argument."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "answer.json")
        call = in_gdb(f"bench.peer.{function}", *arguments, str(out))
        run_for(out, [*gdb, *call, *target], Path(scratch, "gdb.out"), cwd=scratch, **options)
        return json.loads(out.read_text())


def debugger(jdk: lab.Jdk) -> Iterator[Row]:
    core, init_line = lab.record_nest(jdk), lab.init_line("gdb")
    start = measure(gdb_on(core), 1).seconds
    loading = answer_of("time_loading", plain_gdb(jdk), init_line, target=[jdk.java, core.core])
    measured = f"{duration(loading)}, of gdb's start of {duration(start)}"
    yield under("loading the extension", measured, 100 * loading / start, 5, "%", NEITHER)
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
        work = f"a repeated `c2-dump-loop`, {name}"
        yield faster(work, duration(times["c2scope"]), peers, factor, 1, 10, includes=NEITHER)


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
        yield under("`explain` on 1,000 reports", many, many.seconds, 2, "s")
        log = measure([*explain, reports.long_log(hs_err, Path(scratch, "long.log"))], 1, "SIGSEGV")
        yield under("`explain` on a 500 MB log", log, log.megabytes, 100, "MB")
