"""Finding libjvm's DWARF, refusing another build's, and doing without the layout cache."""

import re
import shutil
from pathlib import Path

import pytest

import lab


def build_id(jdk: lab.Jdk) -> str:
    return re.search(r"Build ID: (\w+)", lab.run([lab.tool("readelf"), "-n", jdk.libjvm]).stdout)[1]


def debug_file(jdk: lab.Jdk) -> Path:
    return jdk.debug_dir / ".build-id" / build_id(jdk)[:2] / f"{build_id(jdk)[2:]}.debug"


@pytest.fixture
def cold(tmp_path) -> dict[str, str]:
    """An environment with an empty layout cache."""
    return {"XDG_CACHE_HOME": str(tmp_path / "cache")}


@pytest.fixture(scope="module")
def nest11() -> lab.Recording:
    """Its DWARF is the smallest, and the system is unlikely to have a copy."""
    return lab.record(lab.product(11), lab.NEST, skip=5, crash=True)


def assert_true_tree(recording: lab.Recording, *options: object, env: dict[str, str]) -> None:
    text = lab.c2scope("dump-loop", recording.core, *options, env=env).stdout
    assert "no DWARF" not in text
    assert lab.loop_shape(text) == lab.loop_shape(recording.walk["loops"])


def test_missing_debug_information_is_explained(nest11, tmp_path, cold):
    target = [nest11.core, "--debug-dir", tmp_path]
    text = lab.c2scope("dump-loop", *target, env=cold).stdout
    assert f"# no DWARF (build id {build_id(nest11.jdk)})" in text and "recomputed" in text
    assert sorted(lab.loop_shape(text)) == sorted(lab.loop_shape(nest11.walk["loops"]))
    refusal = lab.c2scope("node", *target, 0, "--fields", status=2, env=cold).stderr
    for fact in (build_id(nest11.jdk), f"{tmp_path}/.build-id", "/usr/lib/debug", "-dbg", "--debug-file"):
        assert fact in refusal


def test_another_builds_files_are_refused_though_the_cache_is_warm(nest11):
    lab.c2scope("dump-loop", nest11)
    other = lab.product(17)
    for option, file in (("--debug-file", debug_file(other)), ("--libjvm", other.libjvm)):
        refusal = lab.c2scope("dump-loop", nest11, option, file, status=2).stderr
        assert build_id(other) in refusal and build_id(nest11.jdk) in refusal


def test_another_builds_file_under_the_right_name_is_passed_over(nest11, tmp_path, cold):
    impostor = tmp_path / debug_file(nest11.jdk).relative_to(nest11.jdk.debug_dir)
    impostor.parent.mkdir(parents=True)
    impostor.symlink_to(debug_file(lab.product(17)))
    assert_true_tree(nest11, "--debug-dir", tmp_path, *nest11.jdk.options, env=cold)


def test_found_by_debug_link(nest11, tmp_path, cold):
    links = lab.run([lab.tool("readelf"), "-p", ".gnu_debuglink", nest11.jdk.libjvm]).stdout
    libjvm = shutil.copy(nest11.jdk.libjvm, tmp_path)
    (tmp_path / re.search(r"\] +(\S+)", links)[1]).symlink_to(debug_file(nest11.jdk))
    assert_true_tree(nest11, "--libjvm", libjvm, env=cold)


def test_found_by_name_and_without_a_home(nest11, tmp_path):
    (tmp_path / "file").touch()
    nowhere = str(tmp_path / "file/home")
    assert_true_tree(nest11, "--debug-file", debug_file(nest11.jdk), env={"XDG_CACHE_HOME": nowhere, "HOME": nowhere})


def test_found_in_a_sysroot_and_again_when_the_cache_is_damaged(nest11, tmp_path, cold):
    assert_true_tree(nest11, "--sysroot", nest11.jdk.root, env=cold)
    files = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert_true_tree(nest11, "--sysroot", nest11.jdk.root, env=cold)
