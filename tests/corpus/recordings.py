"""Record a crash's compilation, and hold the step that `explain` names against the label."""

import json
import resource
import subprocess
from pathlib import Path

import lab

from . import crashes, jdk_tests
from .labels import Label


def record(jvm: str, test_name: str, folder: Path) -> Path | None:
    """`None` if no run crashed."""
    jdk, test = crashes.jvm_named(jvm), jdk_tests.named(test_name)
    jdk_tests.compile_missing([test])
    options = jdk.options if jdk.level == "product" else []
    command = [lab.tool("c2scope"), "record", "--json", "--patience=100", "-o", "run.c2s", *options, "--", jdk.java]
    for _ in range(crashes.ATTEMPTS):
        said = subprocess.run(
            [*command, *crashes.arguments_of(test)],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=600,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
        )
        assert '"error":{' not in said.stdout, said.stdout[-2000:]
        contents = json.loads(said.stderr.splitlines()[-1])["result"]["contents"]
        if contents and contents["failure"] == "crashed" and not contents["is_last_step_only"]:
            return folder / "run.c2s"
    return None


def judge(recording: Path, label: Label) -> tuple[str, str]:
    """`fix` for the step that the fix points to, and `visible` for the first that shows the label's damage.

    `failing` if the fix points to the step in which C2 failed, and another is said to have changed the node.
    """
    explained = lab.result("explain", recording)
    named, otherwise = explained.get("breaking_step"), "failing" * (explained["step"]["name"] in label.steps)
    if not named:
        return otherwise or "missed", ""
    step, line = named["step"], f"{named['step']['number']} {named['step']['name']}: {named['check']}"
    if step["name"] in label.steps:
        return "fix", line

    def shows_damage(number: int) -> bool:
        verdict = lab.result("verify", recording, "--step", number, status=None)
        return any(each["check"] in label.checks for it in verdict["findings"] for each in [it, *it["follow_ons"]])

    # A step that ends with the crash tells no more than the core does.
    is_first = step["end"] != "crashed" and step["number"] > 1 and not shows_damage(step["number"] - 1)
    return "visible" if is_first and shows_damage(step["number"]) else otherwise or "elsewhere", line
