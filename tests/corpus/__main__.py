"""`make corpus`: score `explain` on every labelled crash, or look for crashes that have no label yet."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from . import LABELS, Score, crash, crashes, jdk_tests, jvm_named, recordings, score


def harvest(jvm: str, since: int, seconds: float) -> None:
    jdk, tests = jvm_named(jvm), jdk_tests.since(since)
    jdk_tests.compile_missing(tests)
    for test in tests:
        label = LABELS.get(max(test.bugs))
        if test.runs_on(jdk) and not (label and jvm in label.jvms):
            with tempfile.TemporaryDirectory() as folder:
                if crashes.run(jdk, test, Path(folder), seconds):
                    print(f"{max(test.bugs)} {test.source.stem} crashes {jvm}", flush=True)


def summarise(kind: str, scores: dict[int, list[Score]]) -> bool:
    """A bug counts if all of its crashes do. Tells whether no line misleads."""
    broken = [bug for bug in scores if LABELS[bug].checks]
    matching = [bug for bug in broken if all(each.matches for each in scores[bug])]
    showing = [bug for bug in scores if all(each.shows_node for each in scores[bug])]
    misled = [bug for bug in scores if any(each.misleads for each in scores[bug])]
    print(
        f"{kind}: {sum(map(len, scores.values()))} crashes of {len(scores)} bugs, {len(broken)} with a broken graph. "
        f"{len(matching)} get a *** line that matches the label, {len(showing)} show the faulty node or a neighbour, "
        f"and {len(misled)} get a line that points elsewhere."
    )
    return not misled


def score_recordings(cases: list, keep: Path | None) -> None:
    verdicts: dict[int, list[str]] = {}
    for label, jvm in cases:
        with tempfile.TemporaryDirectory() as folder:
            recording = recordings.record(jvm, label.test, Path(folder))
            verdict, line = recordings.judge(recording, label) if recording else ("no crash", "")
            if recording:
                verdicts.setdefault(label.bug, []).append(verdict)
            if recording and keep:
                shutil.copy(recording, keep / f"{label.bug}-{jvm}.c2s")
        print(f"{label.bug} {jvm:15} {verdict:10} {line[:110]}", flush=True)
    fix = sum(set(each) == {"fix"} for each in verdicts.values())
    right = sum(set(each) <= {"fix", "visible"} for each in verdicts.values())
    failing = sum(set(each) <= {"fix", "visible", "failing"} for each in verdicts.values())
    print(
        f"{len(verdicts)} bugs. {fix} name the fix's step as the breaking one, {right - fix} more the first that shows "
        f"the damage, and {failing - right} more the fix's step as the one that failed."
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="make corpus ARGS=", description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help="the JVMs or tests with this in their name")
    parser.add_argument("--harvest", metavar="JVM", help="run all tests on conda21.0.0, product17, slowdebug17…")
    parser.add_argument("--since", type=int, default=8200000, metavar="BUG", help="with --harvest, the oldest bug")
    parser.add_argument("--seconds", type=float, default=1.5, help="with --harvest, processor time for each test")
    parser.add_argument("--record", action="store_true", help="score the step that a recording names")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="with --record, keep the recordings there")
    options = parser.parse_args()
    if options.harvest:
        harvest(options.harvest, options.since, options.seconds)
        return 0
    cases = [(label, jvm) for label in LABELS.values() for jvm in label.jvms if options.only in f"{jvm} {label.test}"]
    jdk_tests.compile_missing(jdk_tests.named(label.test) for label, _ in cases)
    if options.record:
        score_recordings([(label, jvm) for label, jvm in cases if label.checks], options.keep)
        return 0
    scores: dict[str, dict[int, list[Score]]] = {}
    for label, jvm in cases:
        found = crash(jvm, label.test)
        verdict, line = "no crash", ""
        if found:
            result = score(found, label)
            kind = "debug builds" if found.jdk.is_debug else "product builds"
            scores.setdefault(kind, {}).setdefault(label.bug, []).append(result)
            unmatched = "misleads" if result.misleads else "missed" if label.checks else "sound"
            verdict, line = (
                ("match" if result.matches else unmatched) + ", no node" * (not result.shows_node),
                result.line,
            )
        print(f"{label.bug} {jvm:15} {verdict:18} {line[:110]}", flush=True)
    are_right = [summarise(kind, by_bug) for kind, by_bug in sorted(scores.items(), reverse=True)]
    return 0 if all(are_right) else 1


sys.exit(main())
