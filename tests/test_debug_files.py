"""Finding libjvm's DWARF, refusing another build's, and doing without the layout cache."""

import re
import shutil

import lab
from helpers.walks import assert_tree_from_dwarf


def test_missing_debug_information_is_explained(nest11, tmp_path, cold):
    target = [nest11.core, "--debug-dir", tmp_path]
    text = lab.c2scope("dump-loop", *target, env=cold).stdout
    assert f"# no DWARF (build id {nest11.jdk.build_id})" in text
    assert lab.loop_shape(text) == lab.loop_shape(nest11.walk["loops"])
    refusal = lab.refusal("node", *target, 0, "--fields", env=cold)
    for fact in (nest11.jdk.build_id, f"{tmp_path}/.build-id", "/usr/lib/debug", "-dbg", "--debug-file"):
        assert fact in refusal


def test_another_builds_files_are_refused_though_the_cache_is_warm(nest11):
    lab.c2scope("dump-loop", nest11)
    other = lab.product(17)
    for option, file in (("--debug-file", other.debug_file), ("--libjvm", other.libjvm)):
        refusal = lab.refusal("dump-loop", nest11, option, file)
        assert other.build_id in refusal and nest11.jdk.build_id in refusal


def test_another_builds_file_under_the_right_name_is_passed_over(nest11, tmp_path, cold):
    impostor = tmp_path / nest11.jdk.debug_file.relative_to(nest11.jdk.debug_dir)
    impostor.parent.mkdir(parents=True)
    impostor.symlink_to(lab.product(17).debug_file)
    assert_tree_from_dwarf(nest11, nest11.core, "--debug-dir", tmp_path, *nest11.jdk.options, env=cold)


def test_found_by_debug_link(nest11, tmp_path, cold):
    links = lab.run([lab.tool("readelf"), "-p", ".gnu_debuglink", nest11.jdk.libjvm]).stdout
    libjvm = shutil.copy(nest11.jdk.libjvm, tmp_path)
    (tmp_path / re.search(r"\] +(\S+)", links)[1]).symlink_to(nest11.jdk.debug_file)
    assert_tree_from_dwarf(nest11, nest11.core, "--libjvm", libjvm, env=cold)


def test_found_by_name_and_without_a_home(nest11, tmp_path):
    (tmp_path / "file").touch()
    nowhere = str(tmp_path / "file/home")
    assert_tree_from_dwarf(
        nest11, nest11.core, "--debug-file", nest11.jdk.debug_file, env={"XDG_CACHE_HOME": nowhere, "HOME": nowhere}
    )


def test_found_in_a_sysroot_and_again_when_the_cache_is_damaged(nest11, tmp_path, cold):
    assert_tree_from_dwarf(nest11, nest11.core, "--sysroot", nest11.jdk.root, env=cold)
    files = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert_tree_from_dwarf(nest11, nest11.core, "--sysroot", nest11.jdk.root, env=cold)


def test_found_wherever_a_vendors_archive_was_unpacked(nest11, tmp_path, cold):
    """As Temurin's debug image lies."""
    file = tmp_path / "downloads/jdk-11.0.25+9-debug-image/jdk-11.0.25+9/lib/server/libjvm.debuginfo"
    file.parent.mkdir(parents=True)
    file.symlink_to(nest11.jdk.debug_file)
    assert_tree_from_dwarf(nest11, nest11.core, "--debug-dir", tmp_path / "downloads", env=cold)


def objcopy(*arguments: object) -> None:
    done = lab.run([lab.tool("objcopy"), *arguments])
    assert done.returncode == 0, done.stderr


def test_a_debug_file_that_holds_only_the_symbol_table(nest11, tmp_path, cold):
    """As Debian's JDK 8 comes."""
    stripped, symbols = tmp_path / "libjvm.so", tmp_path / "debug/libjvm.debuginfo"
    symbols.parent.mkdir()
    objcopy("--strip-all", nest11.jdk.libjvm, stripped)
    objcopy("--only-keep-debug", nest11.jdk.libjvm, symbols)
    for way in (["--debug-dir", symbols.parent], ["--debug-file", symbols]):
        text = lab.c2scope("dump-loop", nest11.core, "--libjvm", stripped, *way, env=cold).stdout
        assert lab.loop_shape(text) == lab.loop_shape(nest11.walk["loops"])


def test_dwarf_without_classes_is_no_damage(nest11, tmp_path, cold):
    """A copy of libjvm gets the DWARF of a small program that was compiled with -g1."""
    (tmp_path / "small.cpp").write_text("struct Node { int idx; } node;\nint main() { return node.idx; }\n")
    assert lab.run([lab.tool("g++"), "-g1", "-o", "small", "small.cpp"], cwd=tmp_path).returncode == 0
    files = {name: f".debug_{name}={tmp_path / name}" for name in ("info", "abbrev", "line", "str", "line_str")}
    objcopy(*(f"--dump-section={each}" for each in files.values()), tmp_path / "small")
    objcopy(*(f"--add-section={each}" for each in files.values()), nest11.jdk.libjvm, tmp_path / "libjvm.so")
    for _ in ("from the file", "from the cache"):
        text = lab.c2scope("dump-loop", nest11.core, "--libjvm", tmp_path / "libjvm.so", env=cold).stdout
        assert lab.loop_shape(text) == lab.loop_shape(nest11.walk["loops"])
