"""Cores from AArch64 Linux and from macOS, read on this machine."""

import os
import re
import shutil
import struct
import zipfile

import pytest

import lab
from helpers.walks import assert_graph
from lab import arm64, macos
from lab.macos import macho
from lab.macos.transplant import DYLD


def assert_tree(text: str, walk: dict) -> None:
    assert lab.loop_shape(text) == lab.loop_shape(walk["loops"]) and len(walk["loops"]) > 3
    assert "Nest::kernel" in text and "predicated" in text and "***" not in text


def test_aarch64_tree_and_graph():
    crash = arm64.crash()
    assert_tree(lab.c2scope("dump-loop", crash).stdout, crash.walk)
    assert_graph(lab.c2scope("graph", crash).stdout, crash.walk)


def test_aarch64_frames_are_those_of_the_hs_err_file():
    crash = arm64.crash()
    native = crash.hs_err.read_text().partition("Native frames:")[2].partition("\n\n")[0]
    expected = [int(offset, 16) for offset in re.findall(r"libjvm.so\+(\w+)", native)]
    ours = [int(frame["offset"], 16) for frame in lab.result("explain", crash)["crash"]["frames"] if frame["offset"]]
    # HotSpot names the first caller by its call, and then again by its return address.
    assert len(expected) > 8 and [each for each in dict.fromkeys(ours) if each in expected] == expected[1:]


def test_aarch64_mach_nodes():
    crash = arm64.crash(arm64.AFTER_MATCHING, skip=0)
    text = lab.c2scope("graph", crash).stdout
    assert_graph(text, crash.walk)
    assert {"RetNode", "MachProjNode"} <= {node["class"] for node in crash.walk["nodes"]}


def test_a_core_without_libjvms_header_still_refuses_another_library():
    """qemu leaves out the build id, so the file is held against the vtables in the core."""
    crash = arm64.crash()
    refusal = lab.refusal("dump-loop", crash, "--libjvm", lab.product(17).libjvm)
    assert "another build" in refusal


def test_aarch64_in_gdb_which_finds_no_library_there():
    crash = arm64.crash()
    command = f"c2-dump-loop --sysroot {crash.jdk.root}"
    assert_tree(
        lab.run([*crash.jdk.gdb(), "-ex", lab.init_line("gdb"), "-ex", command, "-c", crash.core]).stdout, crash.walk
    )


@pytest.fixture(scope="module", params=macos.ARCHITECTURES)
def mac(request) -> macos.MacCore:
    return macos.constructed(request.param)


def test_lldb_reads_the_constructed_core_as_gdb_reads_the_original(mac):
    assert lab.loop_shape(mac.walk["loops"]) == lab.loop_shape(mac.original.walk["loops"])
    original = {node["idx"]: (node["class"], node["inputs"]) for node in mac.original.walk["nodes"]}
    assert len(mac.walk["nodes"]) > 400
    assert all(original[node["idx"]] == (node["class"], node["inputs"]) for node in mac.walk["nodes"])


@pytest.mark.parametrize("kind", ["crashed", "stopped", "by_lldb"])
def test_macos_tree_and_graph(mac, kind):
    core = getattr(mac, kind)
    assert_tree(lab.c2scope("dump-loop", core).stdout, mac.walk)
    assert_graph(lab.c2scope("graph", core).stdout, mac.walk)


def test_a_dsym_says_what_it_lacks_unless_it_was_made_whole(mac, tmp_path, cold):
    assert "--no-odr" in lab.c2scope("dump-loop", mac.crashed).stdout
    assert lab.run([lab.tool("dsymutil-19"), "--no-odr", mac.library, "-o", tmp_path / "whole.dSYM"]).returncode == 0
    # Both have one UUID, and share one cache.
    text = lab.c2scope("dump-loop", mac.crashed, "--debug-file", tmp_path / "whole.dSYM", env=cold).stdout
    assert text == lab.c2scope("dump-loop", mac.original).stdout
    assert "--no-odr" in lab.c2scope("dump-loop", mac.crashed, env=cold).stdout


def test_dyld_inside_the_shared_cache(mac, tmp_path):
    """As from macOS 13 on: other code comes before dyld in its segment."""
    core = lab.sparse_copy(mac.crashed, tmp_path / "core")
    with open(core, "r+b") as file:
        head = file.read(1 << 20)
        segments = (at + 24 for kind, at in macho.commands(head) if kind == macho.LC_SEGMENT_64)
        place = next(at for at in segments if struct.unpack_from("<Q", head, at)[0] == DYLD)
        _, size, offset, _ = struct.unpack_from("<4Q", head, place)
        file.seek(offset)
        text = bytes(5 * macho.PAGE) + file.read(size)
        end = file.seek(0, os.SEEK_END)
        file.write(text)
        file.seek(place)
        file.write(struct.pack("<4Q", DYLD - 5 * macho.PAGE, len(text), end, len(text)))
    assert lab.loop_shape(lab.c2scope("dump-loop", core).stdout) == lab.loop_shape(mac.walk["loops"])


def test_lldb_is_told_to_leave_a_jvms_mach_exceptions_alone(mac):
    target = ["--arch", f"{mac.arch}-apple-macosx", mac.library]
    _, setting = lab.lldb(target, "c2-break-phase igvn", "settings show platform.plugin.darwin.ignored-exceptions")
    assert "EXC_BAD_ACCESS" in setting and "EXC_BAD_INSTRUCTION" in setting


def test_macos_signal(mac):
    """The fault's address is 0, and the fields where Linux has it are not."""
    text = lab.c2scope("explain", mac.crashed).stdout
    assert "SIGSEGV" in text and "0x700000007" not in text and "PhaseIdealLoop::build_and_optimize" in text


@pytest.mark.parametrize("kind", ["crashed", "by_lldb"])
def test_macos_in_lldb(mac, kind):
    tree, graph = lab.lldb(mac.lldb_target(getattr(mac, kind)), "c2-dump-loop", "c2-graph")
    assert_tree(tree, mac.walk)
    assert_graph(graph, mac.walk)


def test_universal_files_and_a_zipped_dsym(mac, tmp_path, cold):
    folders = [macos.library(arch).parent for arch in macos.ARCHITECTURES]
    for name, out in (("libjvm.dylib", "libjvm.dylib"), (macos.DWARF_FILE, "dwarf")):
        parts = [folder / name for folder in folders]
        assert lab.run([lab.tool("llvm-lipo-19"), "-create", *parts, "-output", tmp_path / out]).returncode == 0
    with zipfile.ZipFile(tmp_path / "both.diz", "w") as archive:
        archive.write(tmp_path / "dwarf", macos.DWARF_FILE)
    options = ["--libjvm", tmp_path / "libjvm.dylib", "--debug-file", tmp_path / "both.diz"]
    assert_tree(lab.c2scope("dump-loop", mac.crashed, *options, env=cold).stdout, mac.walk)


def test_a_dsym_with_another_uuid_is_refused(mac, tmp_path):
    other = macos.library(next(arch for arch in macos.ARCHITECTURES if arch != mac.arch))
    dsym = shutil.copytree(f"{other}.dSYM", tmp_path / "libjvm.dylib.dSYM")
    assert "another build" in lab.refusal("dump-loop", mac.crashed, "--debug-file", dsym)
