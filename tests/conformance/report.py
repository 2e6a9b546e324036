"""Add up the stops of one JDK, and say whether they meet the bar."""

from collections import Counter, defaultdict

from .judge import EQUAL, LACKS, SPACING, VERDICTS

COMPARISONS = {
    "loops": "dump-loop",
    "body": "dump-loop --body",
    "placed": "dump-loop --nodes",
    "nodes": "graph, before matching",
    "mach": "graph, after matching",
    "node": "node --depth",
    "bfs": "bfs",
    "idom": "idom",
    "inline": "inline",
    "blocks": "blocks",
    "verify": "verify (stops)",
}
LEAST_EQUAL_NODE_LINES = 0.995
LEAST_LOOP_STOPS = 200
WANTED_LOOPS = ("IRREDUCIBLE", "strip_mined", "long", "pre", "main", "post")


class Report:
    def __init__(self, jdk: str) -> None:
        self.jdk = jdk
        self.lines = defaultdict(Counter)  # comparison -> verdict
        self.subjects = Counter()  # (comparison, verdict, subject), equal lines aside
        self.examples = defaultdict(list)
        self.stops = Counter()  # by comparison
        self.phases = Counter()
        self.unsettled = 0
        self.kinds = Counter()
        self.classes = set()
        self.compilations = set()
        self.deaths = []

    def add(self, program: str, result: dict) -> None:
        if "died" in result:
            self.deaths.append(f"{program}, compilation {result['died']}: {' < '.join(map(str, result['stack']))}")
            return
        self.compilations.add((program, result["stop"].split(".")[0]))
        self.phases[result["phase"]] += 1
        self.unsettled += not result["settled"]
        self.kinds.update(result["kinds"])
        self.stops.update({comparison for comparison, *_ in result["counts"]})
        for comparison, verdict, subject, count in result["counts"]:
            self.lines[comparison][verdict] += count
            if comparison == "nodes":
                self.classes.add(subject)
            if verdict != EQUAL:
                self.subjects[comparison, verdict, subject] += count
        for *key, command, vm, ours in result["examples"]:
            where = f"--jdk {self.jdk} --program {program} --keep {result['stop']}   ({result['function']}: {command})"
            self.examples[tuple(key)].append(f"  {where}\n    vm:   {vm}\n    ours: {ours}")

    def summary(self) -> str:
        out = [
            f"== {self.jdk}: {self.phases.total()} stops ({self.unsettled} in mid-transformation) "
            f"in {len(self.compilations)} compilations, {len(self.classes)} kinds of ideal node",
            f"stops by phase: {listing(self.phases)}",
            f"loop lines by kind: {listing(self.kinds)}",
            f"{'':32}{'stops':>7}{'lines':>9}{'% equal':>9}" + "".join(f"{v:>9}" for v in VERDICTS[1:]),
        ]
        for comparison, title in COMPARISONS.items():
            if counts := self.lines.get(comparison):
                share = 100 * counts[EQUAL] / counts.total()
                row = f"{comparison:8}{title:24}{self.stops[comparison]:7}{counts.total():9}{share:9.3f}"
                out.append(row + "".join(f"{counts[verdict]:9}" for verdict in VERDICTS[1:]))
        for comparison in COMPARISONS:
            for verdict in VERDICTS[1:]:
                if found := Counter(
                    {s: n for (c, v, s), n in self.subjects.items() if (c, v) == (comparison, verdict)}
                ):
                    out.append(f"{comparison}, {verdict}: {listing(found, 12)}")
        if self.deaths:
            out.append(f"the VM died {len(self.deaths)} times, as a rule in its own printer, and was started again")
        return "\n".join(out)

    def differences(self) -> str:
        out = []
        for key, count in sorted(self.subjects.items(), key=lambda item: (item[0][:2], -item[1])):
            out += [f"{' '.join(key)}: {count}", *self.examples[key][:6], ""]
        return "\n".join([*out, *(f"the VM died: {death}" for death in self.deaths), ""])

    def failures(self, whole: bool) -> list[str]:
        """What misses the bar. Only a `whole` run is also held to the number and variety of its stops."""
        found = [] if self.phases else ["no stop was made"]
        for comparison, counts in self.lines.items():
            tolerated = (EQUAL, LACKS, SPACING) if comparison in ("nodes", "mach", "blocks") else (EQUAL, LACKS)
            found += [f"{comparison}: {n} {verdict}" for verdict, n in counts.items() if verdict not in tolerated]
        nodes = self.lines.get("nodes")
        if nodes and nodes[EQUAL] < LEAST_EQUAL_NODE_LINES * nodes.total():
            found.append(f"nodes: under {LEAST_EQUAL_NODE_LINES:.1%} are equal")
        if whole:
            found += [f"no {kind} loop was seen" for kind in WANTED_LOOPS if not self.kinds[kind]]
            if self.stops["loops"] < LEAST_LOOP_STOPS:
                found.append(f"under {LEAST_LOOP_STOPS} stops had a loop tree")
        return [f"{self.jdk}: {failure}" for failure in found]


def listing(counts: Counter, most: int | None = None) -> str:
    shown = [f"{name} {count}".strip() for name, count in counts.most_common(most)]
    return ", ".join(shown + [f"and {len(counts) - len(shown)} more"] * (len(counts) > len(shown))) or "none"
