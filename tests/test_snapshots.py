"""`save`: the same answers without the core, nothing private in the file, and a format that stays."""

import json
import mmap
import os
import re
import shlex
import struct

import pytest

import lab
from helpers import discreet, targets
from helpers.discreet import SECRETS
from helpers.snapshots import HEADER_SIZE, KEPT, compilation_in, edited, save, unpacked


@pytest.fixture(scope="module", params=[lab.product, lab.debug], ids=["product17", "slowdebug17"])
def with_secrets(request):
    return discreet.crash(request.param(17))


def assert_same_answers(target, tmp_path):
    snapshot = save(target, tmp_path / "saved.c2s", "--keep-constants")
    for command, *arguments in targets.questions(snapshot):
        ours = lab.c2scope(command, snapshot, *arguments, status=None, env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
        theirs = lab.c2scope(command, target, *arguments, status=None)
        assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout), [command, *arguments]
    assert not (tmp_path / "cache").exists(), "a snapshot needs no layouts"


def test_a_product_core_and_its_snapshot_give_the_same_answers(nest, tmp_path):
    assert_same_answers(nest, tmp_path)


def test_an_assert_and_its_snapshot_give_the_same_answers(known_crash, tmp_path):
    assert_same_answers(known_crash, tmp_path)


def test_a_schedule_and_a_pasted_dump_survive_too(truth17, tmp_path):
    assert_same_answers(targets.scheduled(), tmp_path)
    assert_same_answers(targets.pasted_dump(truth17, tmp_path / "dump.txt"), tmp_path)


def test_a_node_takes_less_than_150_bytes(truth17, tmp_path):
    """So 2,000 take less than 300 KB. A debug build's nodes carry the most text."""
    saved = lab.result("save", truth17, "-o", tmp_path / "saved.c2s")
    assert saved["nodes"] > 500
    assert (tmp_path / "saved.c2s").stat().st_size == saved["bytes"] < 150 * saved["nodes"]


@pytest.mark.debug_vm
def test_no_planted_secret_and_no_path_is_saved(with_secrets, tmp_path):
    with with_secrets.core.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as core:
        assert [place for place, secret in SECRETS.items() if core.find(secret.encode()) < 0] == []
    assert "java/lang/String" in lab.c2scope("find", with_secrets, "^ConP$").stdout, "the constants are in the graph"
    for target in (with_secrets, with_secrets.hs_err):
        snapshot = save(target, tmp_path / "saved.c2s")
        content = snapshot.read_bytes() + unpacked(snapshot)
        assert b"Payroll" in content
        for private in ["secret", str(lab.ROOT), str(with_secrets.workload.classes), "/usr/", "-Xmx", "-XX:"]:
            assert private.encode() not in content and private.encode("utf-16-le") not in content


def test_save_says_what_is_kept(nest17, tmp_path):
    said = lab.c2scope("save", nest17, "-o", tmp_path / "saved.c2s").stdout
    assert "holds class, method and field names" in said and "no heap contents, constants, properties" in said
    said = lab.c2scope("save", nest17, "-o", tmp_path / "saved.c2s", "--keep-constants").stdout
    assert "holds numeric constants" in said and "holds no" not in said


@pytest.mark.debug_vm
def test_anonymize_leaves_no_name(with_secrets, tmp_path):
    for target in (with_secrets, with_secrets.hs_err):
        content = unpacked(save(target, tmp_path / "saved.c2s", "--anonymize")).decode()
        assert not re.findall("Payroll|Salary|Discreet|wages|deduct|audit|lastMemo|onerror|java.lang", content)


def test_anonymize_keeps_the_graph_and_uses_one_alias_for_a_name(known_crash, tmp_path):
    snapshot = save(known_crash, tmp_path / "saved.c2s", "--anonymize")
    assert known_crash.workload.name.encode() not in unpacked(snapshot)
    before, after = (json.loads(lab.c2scope("graph", each, "--json").stdout) for each in (known_crash, snapshot))
    keys = ("idx", "class", "inputs", "outputs", "stored")
    assert [[node[key] for key in keys] for node in before["result"]["nodes"]] == [
        [node[key] for key in keys] for node in after["result"]["nodes"]
    ]
    method = after["about"]["thread"]["task"]["method"]
    noted = [node for node in after["result"]["nodes"] if node.get("notes")]
    assert noted and all(node["notes"][-1]["method"] == method for node in noted)
    assert all(f" {method['holder'].rpartition('.')[2]}::{method['name']} @" in node["text"] for node in noted)
    checks = [
        [each["check"] for each in lab.result("verify", t, status=None)["findings"]] for t in (known_crash, snapshot)
    ]
    assert checks[0] == checks[1]


def test_what_a_pasted_line_quotes_is_withheld(tmp_path):
    dump = tmp_path / "dump.txt"
    dump.write_text(
        ' 12  ConP  === 0  [[ 13 ]]  #java/lang/String "secret"  Oop:java/lang/String:exact *\n'
        " 13  LoadI  === _ 7 12  [[ 14 ]]  @acme/Payroll+12 *, name=wage, idx=5; #int !orig=9 see /home/secret/x\n"
        " 14  AddI  === _ 13 13  [[ 15 ]]  !jvms: Payroll::main @ bci:3 (line 7)\n"
    )
    kept = unpacked(save(dump, tmp_path / "saved.c2s")).decode()
    assert "Payroll" in kept and "secret" not in kept
    assert not re.findall(
        "secret|acme|Payroll|wage|main", unpacked(save(dump, tmp_path / "a.c2s", "--anonymize")).decode()
    )


def test_a_newer_or_damaged_file_is_refused(tmp_path):
    kept = KEPT / "v1/loops.c2s"
    whole = kept.read_bytes()
    middle = len(whole) // 2

    def changed(change):
        return edited(kept, lambda model: change(compilation_in(model)), tmp_path / "e").read_bytes()

    for content, cause in [
        (whole[: HEADER_SIZE - 4] + struct.pack("<I", 99) + whole[HEADER_SIZE:], "version 99"),
        (whole[: HEADER_SIZE - 2], "damaged"),
        (whole[:middle], "damaged"),
        (whole[:-1], "damaged"),
        (whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], "damaged"),
        (whole.replace(b"\n", b"\r\n"), "damaged"),
        (changed(lambda compilation: compilation["graph"]["nodes"].pop()), "damaged: it refers to node"),
        (changed(lambda compilation: compilation.pop("graph")), "damaged: missing field"),
    ]:
        (tmp_path / "bad.c2s").write_bytes(content)
        # The message names the file, and this test's name is part of the folder's.
        assert cause in lab.refusal("graph", "bad.c2s", cwd=tmp_path)


def test_save_never_replaces_its_input(tmp_path):
    snapshot = save(KEPT / "v1/loops.c2s", tmp_path / "saved.c2s")
    before = snapshot.read_bytes()
    (tmp_path / "symbolic").symlink_to(snapshot)
    os.link(snapshot, tmp_path / "hard")
    for name in ("saved.c2s", "symbolic", "hard"):
        assert "own input" in lab.refusal("save", snapshot, "-o", tmp_path / name, "--anonymize")
    assert snapshot.read_bytes() == before


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    old = tmp_path / "saved.c2s"
    earlier = (KEPT / "v1/report.c2s").read_bytes()
    old.write_bytes(earlier)
    command = shlex.join([lab.tool("c2scope"), "save", str(KEPT / "v1/loops.c2s"), "-o", str(old)])
    done = lab.run(["sh", "-c", f"trap '' XFSZ; ulimit -f 2; exec {command}"], env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert done.returncode == 2 and "can't be written" in done.stderr
    assert old.read_bytes() == earlier and list(tmp_path.iterdir()) == [old]


@pytest.mark.parametrize("folder", sorted(KEPT.glob("v*")), ids=lambda folder: folder.name)
def test_the_files_of_every_version_still_open(folder):
    printed = lab.c2scope("dump-loop", folder / "loops.c2s").stdout
    assert lab.loop_shape(printed) == lab.loop_shape((folder / "loops.txt").read_text()) != []
    assert "bad dominance" in lab.c2scope("explain", folder / "assert.c2s", status=None).stdout
    assert "bad dominance" in lab.c2scope("explain", folder / "report.c2s", status=None).stdout
    assert "SIGSEGV" in lab.c2scope("explain", folder / "signal.c2s", status=None).stdout
    assert "B1:" in lab.c2scope("blocks", folder / "blocks.c2s").stdout


@pytest.mark.parametrize("file", sorted(KEPT.glob("v*/recording.c2s")), ids=lambda file: file.parent.name)
def test_the_recordings_of_every_version_still_open(file):
    assert lab.result("explain", file)["breaking_step"]["step"]["name"] == "PartialPeel"


def test_every_command_that_the_demo_suggests_works(tmp_path):
    bare = {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "XDG_CACHE_HOME": ""}}
    said = lab.c2scope("demo", "-o", "a demo.c2s", **bare).stdout
    suggested = [line for line in said.splitlines() if not line.startswith("#")]
    answers = {line.split()[1]: lab.run(["sh", "-c", line], **bare) for line in suggested}
    assert len(answers) >= 5 and all(done.stdout and not done.stderr for done in answers.values())
    assert {name for name, done in answers.items() if done.returncode} == {"verify"}
    assert "bad dominance" in answers["explain"].stdout


def test_the_demo_replaces_only_its_own_file(tmp_path):
    lab.c2scope("demo", cwd=tmp_path)
    lab.c2scope("demo", cwd=tmp_path)
    (tmp_path / "demo.c2s").write_text("mine")
    lab.c2scope("demo", cwd=tmp_path, status=2)
    assert (tmp_path / "demo.c2s").read_text() == "mine"
