"""`diff` across real steps of C2."""

import re
import shlex
from pathlib import Path

import pytest

import lab
from helpers import snapshots
from helpers.debugging import PASS_SIGNALS, PENDING

STEPS = {"renumber": "PhaseRenumberLive::PhaseRenumberLive", "unroll": "PhaseIdealLoop::do_unroll"}


def save_around_each_step(jdk: lab.Jdk, folder: Path) -> Path:
    """One JVM in gdb, with a snapshot on entry to each step and on return from it."""
    commands, options = [PASS_SIGNALS, PENDING], shlex.join(jdk.options)
    for at, (name, function) in enumerate(STEPS.items()):
        commands += [
            f"break {function}",
            "continue" if at else "run",
            "delete",
            f"c2-save {options} --keep-constants -o {name}-before",
        ]
        commands += ["finish", f"c2-save {options} --keep-constants -o {name}-after"]
    commands += [f"c2-diff {options} unroll-before"]
    # `finish` needs a product build's unwind tables. gdb reads them with `dwarf`, and isn't told where the DWARF is.
    answers = lab.gdb(["--args", *lab.RENUMBERED_NEST.command(jdk)], *commands, dwarf=not jdk.is_debug, cwd=folder)
    assert (folder / "unroll-after").exists(), answers
    (folder / "in-gdb.txt").write_text(answers[-1])
    return folder


@pytest.fixture(scope="module")
def product_run(tmp_path_factory):
    return save_around_each_step(lab.product(17), tmp_path_factory.mktemp("product"))


@pytest.fixture(scope="module")
def debug_run(tmp_path_factory):
    return save_around_each_step(lab.debug(17), tmp_path_factory.mktemp("debug"))


@pytest.fixture(params=[pytest.param("igv_idx", marks=pytest.mark.debug_vm), "address", "another run"])
def step(request, tmp_path):
    """Gives a step's two snapshots, and the ways in which their nodes may be matched."""
    folder = request.getfixturevalue("debug_run" if request.param == "igv_idx" else "product_run")

    def sides(name):
        before, after = folder / f"{name}-before", folder / f"{name}-after"
        if request.param != "another run":
            return before, after, {request.param}
        # Two real runs may profile differently, so this is the same run under another process id.
        other = snapshots.edited(after, lambda model: model["jvm"].update(pid=1), tmp_path / "other.c2s")
        return before, other, {"index", "structure"}

    return sides


def indices(nodes):
    return {node["idx"] for node in nodes}


def unique(snapshot):
    threads = lab.result("threads", snapshot)["threads"]
    return next(thread["compilation"]["unique"] for thread in threads if thread["compilation"])


def test_a_renumbering_is_no_change(step):
    before, after, bases = step("renumber")
    assert unique(after) < unique(before)
    diff = lab.result("diff", before, after)
    assert diff["matched_by"] in bases and diff["renumbered"] > 100
    assert diff["added"] == diff["removed"] == diff["changed"] == []
    assert "# no change" in lab.c2scope("diff", before, after).stdout


def test_unrolling_adds_the_clones(step):
    before, after, bases = step("unroll")
    diff = lab.result("diff", before, after)
    assert diff["matched_by"] in bases
    # C2 hands out indices in order, so what it has made since is what lies above the earlier count.
    first = unique(before)
    made = [node for node in lab.result("graph", after)["nodes"] if node["idx"] >= first]
    assert indices(diff["added"]) == indices(node for node in made if node["presence"] != "dead")
    assert {"CountedLoop", "CountedLoopEnd", "Phi", "AddI"} <= {node["class"] for node in diff["added"]}
    new_inputs = {change.get("after") for node in diff["changed"] for change in node["changes"] if "position" in change}
    assert new_inputs & indices(diff["added"]) and diff["loops"]


def test_structure_finds_the_clones_across_a_renumbering(product_run, tmp_path):
    def renumber(model):
        model["jvm"]["pid"] = 1
        for _, node in snapshots.compilation_in(model)["graph"]["edges"]:
            node["idx"] = 5000 - node["idx"]

    before, after = product_run / "unroll-before", product_run / "unroll-after"
    exact = lab.result("diff", before, after)
    inferred = lab.result("diff", before, snapshots.edited(after, renumber, tmp_path / "other.c2s"))
    assert (inferred["matched_by"], inferred["provenance"]) == ("structure", "inferred")
    growth = [len(diff["added"]) - len(diff["removed"]) - len(diff["swept"]) for diff in (exact, inferred)]
    assert growth[0] == growth[1] and len(inferred["added"]) < 1.5 * len(exact["added"])


@pytest.mark.debug_vm
def test_one_loop_keeps_its_own_changes(debug_run):
    before, after = debug_run / "unroll-before", debug_run / "unroll-after"
    text = lab.c2scope("diff", before, after).stdout
    clone = next(line for line in text.splitlines() if re.match(r"\+ \d+ +CountedLoop ", line))
    head = re.search(r"!orig=\[?(\d+)", clone)[1]
    assert f"    was Loop: N{head}/" in text
    assert clone in lab.c2scope("diff", before, after, "--loop", head).stdout
    last = lab.loop_shape(lab.c2scope("dump-loop", before).stdout)[-1][1]
    assert last != head and "# no change" in lab.c2scope("diff", before, after, "--loop", last).stdout


def test_a_running_jvm_is_the_later_side(product_run):
    in_shell = lab.c2scope("diff", product_run / "unroll-before", product_run / "unroll-after").stdout
    assert (product_run / "in-gdb.txt").read_text() == in_shell


@pytest.mark.debug_vm
def test_aliases_are_no_change(debug_run, tmp_path):
    plain = debug_run / "unroll-before"
    assert "# no change" in lab.c2scope("diff", plain, snapshots.save(plain, tmp_path / "a.c2s", "--anonymize")).stdout


def test_a_changed_type_is_shown(tmp_path):
    for name, bounds in [("before", "0..100"), ("after", "0..50")]:
        lines = [" 11  Parm  === 3  [[ 12 ]] Parm0: int", f" 12  CastII  === 5 11  [[ 13 ]]  #int:{bounds}"]
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    text = lab.c2scope("diff", tmp_path / "before", tmp_path / "after").stdout
    assert re.search(r"^~ 12 +CastII .*\n +\w+: #?int:0..100 -> #?int:0..50$", text, re.MULTILINE)
    assert "known only in part" in text


def test_graphs_that_cannot_be_matched_are_refused(tmp_path):
    loops, crash = snapshots.KEPT / "v1/loops.c2s", snapshots.KEPT / "v1/assert.c2s"
    nameless = snapshots.save(crash, tmp_path / "nameless.c2s", "--anonymize")
    for other, why in [(crash, "one is of Nest::kernel"), (nameless, "is found unchanged")]:
        refusal = lab.refusal("diff", loops, other)
        assert "can't be matched" in refusal and why in refusal
