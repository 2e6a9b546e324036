"""What can't be read is said to be so, and never passes for a value or for a check that was made."""

import resource
import struct

import pytest

import lab
from helpers.damaged_core import UNMAPPED
from helpers.snapshots import HEADER_SIZE

FIELDS = (
    "Compile::_node_arena",
    "Arena::_first",
    "SafePointNode::_jvms",
    "PhaseIdealLoop::_igvn",
    "PhaseTransform::_types",
    "Type_Array::_types",
)


@pytest.fixture(scope="module")
def offsets(damaged_core_jdk):
    return lab.offsets(damaged_core_jdk, FIELDS)


def skipped(damaged_core):
    return {each["check"] for each in lab.result("verify", *damaged_core.target, status=None)["skipped"]}


def test_without_the_arenas_no_input_is_said_not_to_be_foreign(damaged_core, offsets):
    assert "foreign-input" not in skipped(damaged_core)
    damaged_core.write(damaged_core.compile + offsets["Compile::_node_arena"] + offsets["Arena::_first"], UNMAPPED)
    assert "foreign-input" in skipped(damaged_core)


def test_without_the_dead_list_no_input_is_said_not_to_be_dead(damaged_core):
    assert "dead-input" not in skipped(damaged_core)
    damaged_core.set(
        damaged_core.compile + damaged_core.offsets["Compile::_dead_node_list"], "VectorSet::_data", UNMAPPED
    )
    assert "dead-input" in skipped(damaged_core)


def test_a_jvm_state_that_cannot_be_read_is_not_absent(damaged_core, offsets):
    node = damaged_core.first("SafePoint")
    damaged_core.write(node.address + offsets["SafePointNode::_jvms"], UNMAPPED)
    assert "unreadable" in lab.c2scope("node", *damaged_core.target, node.idx).stdout


def test_igvns_types_that_cannot_be_read_are_not_absent(damaged_core, offsets):
    igvn = damaged_core.core.read(damaged_core.phase + offsets["PhaseIdealLoop::_igvn"])
    damaged_core.write(igvn + offsets["PhaseTransform::_types"] + offsets["Type_Array::_types"], UNMAPPED)
    assert "0 Root: its IGVN type can't be read" in lab.c2scope("node", *damaged_core.target, 0).stdout


def test_running_out_of_memory_is_not_called_damage(nest17, tmp_path):
    """The file is a real header, and one zstd frame that unpacks to 900 MB."""
    lab.c2scope("save", nest17, "-o", tmp_path / "small.c2s")
    size, block = 900 << 20, 1 << 17
    blocks = size // block
    # A block is a 3-byte header and one byte to repeat. The first few are raw, so that the ratio stays allowed.
    raw = (block << 3).to_bytes(3, "little") + bytes(block)
    repeated = [(block << 3 | 2 | (last == blocks - 1)).to_bytes(3, "little") + b" " for last in range(20, blocks)]
    frame = struct.pack("<IBBI", 0xFD2FB528, 0x80, 0x38, size) + raw * 20 + b"".join(repeated)
    (tmp_path / "large.c2s").write_bytes((tmp_path / "small.c2s").read_bytes()[:HEADER_SIZE] + frame)

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))

    assert "not enough memory" in lab.refusal("graph", tmp_path / "large.c2s", preexec_fn=limit)
