"""One JVM under one gdb: stop it again and again, and write a line of JSON for each stop."""

import json
import random
import resource
from collections import Counter
from pathlib import Path

import gdb

from lab.ingdb import vm

from . import judge
from .comparisons import Question, Stop
from .sites import SITES, Site

EXAMPLES_KEPT = 5
LOOP_KINDS = ("IRREDUCIBLE", "strip_mined", "counted", "pre", "main", "post", "vector", "rc", "predicated")


class Session:
    def __init__(self, plan: dict) -> None:
        self.plan = plan
        self.printers = vm.Printers(plan["offsets"], Path("vm.out"))
        self.examples = Counter()
        self.visits = Counter()
        self.stops = 0
        self.compilations = 0

    def run(self) -> None:
        vm.prepare()
        begin = silent("Compile::Compile")
        gdb.execute("run", to_string=True)
        if not (pid := gdb.selected_inferior().pid):
            return
        resource.prlimit(pid, resource.RLIMIT_CPU, (self.plan["seconds"],) * 2)
        died = silent("VMError::report_and_die")
        self.phases = vm.Receivers("PhaseIdealLoop::build_and_optimize")
        wanted = {site: silent(site.function) for site in SITES if self.wants(site)}
        self.sites = {site: breakpoint for site, breakpoint in wanted.items() if not breakpoint.pending}
        self.arm([])
        hits = [begin]

        def on_stop(event: gdb.StopEvent) -> None:
            hits[:] = getattr(event, "breakpoints", [])

        gdb.events.stop.connect(on_stop)
        while gdb.selected_inferior().pid and self.stops < self.plan["stops"] and died not in hits:
            if begin in hits:
                self.begin_compilation()
            elif site := next((site for site, breakpoint in self.sites.items() if breakpoint in hits), None):
                self.stop_at(site)
            if died not in hits:
                hits.clear()
                gdb.execute("continue", to_string=True)
        if died in hits:
            write({"died": self.compilations, "stack": [frame.name() for frame in vm.frames()][:12]})

    def wants(self, site: Site) -> bool:
        return site.phase in self.plan["phases"] and (site.settled or {"verify", "loops"} & set(self.plan["only"]))

    def begin_compilation(self) -> None:
        if "ciMethod" not in gdb.newest_frame().name():  # a stub
            return
        self.compilations += 1
        self.compilation = vm.register("rdi")
        self.visits.clear()
        wanted = self.compilations >= self.plan["first"]
        self.arm([site for site in self.sites if wanted and self.dice(site, "arm").random() < self.plan["share"]])

    def name(self, site: Site) -> str:
        """Of the next stop at a site: the compilation's number, the site's, and the visit's."""
        return f"{self.compilations}.{SITES.index(site)}.{self.visits[site]}"

    def dice(self, site: Site, purpose: str) -> random.Random:
        """Each choice depends on the stop's name alone, so that it is the same in a narrower run."""
        return random.Random(f"{self.plan['seed']} {self.name(site)} {purpose}")

    def arm(self, sites: list[Site]) -> None:
        self.phases.enabled = any(site.phase == "loops" for site in sites)
        for site, breakpoint in self.sites.items():
            if breakpoint.enabled != (site in sites):
                breakpoint.enabled = site in sites
            if site in sites:
                breakpoint.ignore_count = self.dice(site, "skip").randint(0, site.skip)

    def stop_at(self, site: Site) -> None:
        name = self.name(site)
        if self.plan["keep"] == name:
            gdb.execute("gcore gcore", to_string=True)
        if self.plan["keep"] in (None, name):
            phase = self.phases.innermost() if site.phase == "loops" else None
            self.compare(Stop(self.printers, site, self.compilation, phase, self.dice(site, "ask")), name)
            self.stops += 1
        self.visits[site] += 1
        # Most kinds of loop only appear in later rounds.
        if site.phase == "loops" and self.visits[site] < self.plan["visits"]:
            self.sites[site].ignore_count = self.dice(site, "skip").randint(site.skip // 2, 2 * site.skip)
        else:
            self.sites[site].enabled = False

    def compare(self, stop: Stop, name: str) -> None:
        result = {"stop": name, "phase": stop.site.phase, "function": stop.site.function, "settled": stop.site.settled}
        counts, examples, kinds = Counter(), [], Counter()
        questions = [question for question in stop.questions() if question.comparison in self.plan["only"]]
        # c2scope goes first, because the VM's printers fill caches as they go.
        for question, (ours, refused) in [(question, ask(question)) for question in questions]:
            try:
                theirs = question.ask_vm()
            except gdb.error:  # The printer asserted, which ends this JVM.
                break
            if self.plan["keep"] == name:
                Path(f"{question.comparison}.vm.txt").write_text(f"# {question.command}\n{theirs}", encoding="utf-8")
                Path(f"{question.comparison}.ours.txt").write_text(f"# {question.command}\n{ours}", encoding="utf-8")
            if question.comparison == "loops":
                kinds.update(word for word in theirs.split() if word in LOOP_KINDS)
                kinds["long"] = stop.long_loops()
            lines = [judge.Line(judge.REFUSED, "", "", ours)] if refused else question.compare(theirs, ours)
            for line in lines:
                key = (question.comparison, line.verdict, line.subject)
                counts[key] += 1
                if line.verdict != judge.EQUAL and self.examples[key] < EXAMPLES_KEPT and counts[key] <= 2:
                    self.examples[key] += 1
                    examples.append([*key, question.command, line.vm, line.ours])
        write(result | {"counts": [[*key, n] for key, n in counts.items()], "examples": examples, "kinds": +kinds})


def ask(question: Question) -> tuple[str, bool]:
    """c2scope's answer, and whether it is a refusal."""
    try:
        return gdb.execute(question.command, to_string=True), False
    except gdb.error as error:
        return str(error), True


def silent(function: str) -> gdb.Breakpoint:
    breakpoint = gdb.Breakpoint(function=function, qualified=True, internal=True)
    breakpoint.silent = True
    return breakpoint


def write(result: dict) -> None:
    with open("stops.jsonl", "a") as out:
        out.write(json.dumps(result) + "\n")


def main(plan: dict) -> None:
    Session(plan).run()
    Path("finished").touch()
