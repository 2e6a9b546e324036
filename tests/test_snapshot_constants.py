"""What C2 has folded into constants can't be read back from a snapshot."""

import re
import struct

import pytest

import lab
from helpers.snapshots import KEPT, save, unpacked

PASSWORD = "hunter2-and-more-of-it!"
NUMBERS = {"letter": 48879, "pin": 73915824, "case": 61803398, "bound": 31337, "index": 27183, "length": 16181}
NUMBERS |= {"card": 4111111111111111}
RATE = 271828.5
STOPS = {
    "the first round": ("PhaseIdealLoop::build_loop_late", 0),
    "after the loops": ("PhaseMacroExpand::expand_macro_nodes", 0),
    "with blocks": ("jmpLoopEndNode::emit", 0),
}


def folded(version, stop):
    properties = [f"-D{name}={value}" for name, value in (NUMBERS | {"password": PASSWORD, "rate": RATE}).items()]
    flags = ("-Xcomp", *lab.compile_only("Folded::check"))
    return lab.record(lab.product(version), lab.java("Folded", *flags, *properties), *STOPS[stop])


def leaks(snapshot):
    """The secrets that some number in the file gives away, as it is or as C2 derives it."""
    content = unpacked(snapshot).decode()
    found = {int(digits) for digits in re.findall(r"\d+", content)}
    found |= {int(digits, 16) for digits in re.findall(r"0x([0-9a-f]+)", content)}
    forms = {name: {value + step for step in range(-17, 18)} for name, value in NUMBERS.items()}
    forms["index"] |= {16 + 4 * NUMBERS["index"]}
    forms["rate"] = {int(RATE), struct.unpack("<Q", struct.pack("<d", RATE))[0]}
    given = {name for name, values in forms.items() if values & found}
    in_types = {int(digits) for digits in re.findall(r'(?:int:|"lo":|#|length=)(\d+)', content)}
    return given | ({"password"} if in_types & {*map(ord, PASSWORD[:3])} else set())


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("version", [11, 25])
def test_no_planted_number_can_be_read_back(version, stop, tmp_path):
    recording = folded(version, stop)
    kept = save(recording, tmp_path / "kept.c2s", "--keep-constants")
    assert leaks(kept) >= {"letter", "pin", "case", "bound", "index", "card", "rate"}
    for target, options in [(recording, []), (recording, ["--anonymize"]), (kept, [])]:
        snapshot = save(target, tmp_path / "saved.c2s", *options)
        assert leaks(snapshot) == set()
        assert lab.result("verify", snapshot, status=None) == lab.result("verify", recording, status=None)
    said = lab.c2scope("graph", snapshot).stdout
    assert "<withheld>" in said and "# constants and profile counts are withheld" in said


def test_a_pasted_dump_loses_its_numbers_too(tmp_path):
    dump = tmp_path / "dump.txt"
    dump.write_text(lab.c2scope("graph", folded(25, "the first round")).stdout)
    assert "card" in leaks(save(dump, tmp_path / "kept.c2s", "--keep-constants"))
    assert leaks(save(dump, tmp_path / "saved.c2s")) == set()


def test_the_structure_stays(nest17, tmp_path):
    snapshot = save(nest17, tmp_path / "saved.c2s")
    before, after = (lab.c2scope("graph", each).stdout for each in (nest17, snapshot))
    for pattern in (r"stride: \d+", r"uncommon_trap\(.*?\)", r"\+\d+ \*", r"bci:\d+", r"idx=\d+", r"Proj .*#\d+"):
        assert re.findall(pattern, after) == re.findall(pattern, before) != []
    nodes = {node["idx"]: node for node in lab.result("graph", snapshot)["nodes"]}
    requests = [nodes[node["inputs"][5]] for node in nodes.values() if "uncommon_trap" in node["spec"]]
    assert requests and all(int(request["type"]["lo"]) < -1 for request in requests)


def test_a_snapshot_against_its_core_shows_no_change(nest17, tmp_path):
    assert "no change" in lab.c2scope("diff", save(nest17, tmp_path / "saved.c2s"), nest17).stdout


def test_an_old_snapshot_opens_as_it_is_and_is_withheld_when_saved_again(tmp_path):
    old = KEPT / "v1/assert.c2s"
    assert "#int:1..2" in lab.c2scope("node", old, 236).stdout
    assert "#int:1..<withheld>" in lab.c2scope("node", save(old, tmp_path / "saved.c2s"), 236).stdout
