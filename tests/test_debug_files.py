"""Finding libjvm's DWARF, refusing another build's, and doing without the layout cache."""

import re
import shutil

import lab
from helpers.walks import assert_tree_from_dwarf


def test_missing_debug_information_is_explained(nest11, tmp_path, cold):
    target = [nest11.core, "--debug-dir", tmp_path]
    text = lab.c2scope("dump-loop", *target, env=cold).stdout
    assert f"# no DWARF (build id {nest11.jdk.build_id})" in text and "recomputed" in text
    assert sorted(lab.loop_shape(text)) == sorted(lab.loop_shape(nest11.walk["loops"]))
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
