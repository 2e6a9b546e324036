"""JVMs without DWARF: layouts from symbols, the VM's own tables and inference."""

import re

import pytest

import lab


@pytest.fixture(scope="module")
def without_dwarf(tmp_path_factory):
    """Run a command on a core with no way to its DWARF, and no cache that has seen it."""
    cache = {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}
    return lambda command, core, *rest, **options: lab.c2scope(command, core, *rest, env=cache, **options).stdout


def answer(text):
    return [line for line in text.splitlines() if not line.startswith("# no DWARF")]


@pytest.mark.parametrize("command", ["graph", "dump-loop --nodes", "inline", "verify"])
def test_the_answer_is_the_one_that_dwarf_gives(nest, without_dwarf, command):
    name, *options = command.split()
    without = without_dwarf(name, nest.core, *options)
    assert "# no DWARF (build id " in without
    assert answer(without) == answer(lab.c2scope(name, nest, *options).stdout)


def test_explain_verify_and_save_work(nest, without_dwarf, tmp_path):
    explained = without_dwarf("explain", nest.core)
    assert "SIGSEGV" in explained and "Nest::kernel" in explained and "build_and_optimize" in explained
    assert "# no errors; " in without_dwarf("verify", nest.core)
    without_dwarf("save", nest.core, "--keep-constants", "-o", tmp_path / "nest.c2s")
    assert without_dwarf("graph", tmp_path / "nest.c2s") == without_dwarf("graph", nest.core)


def test_dwarf_is_used_as_soon_as_it_is_there(nest17, cold):
    assert "no DWARF" in lab.c2scope("threads", nest17.core, env=cold).stdout
    assert "no DWARF" not in lab.c2scope("threads", nest17, env=cold).stdout


@pytest.fixture(scope="module")
def patient_jdk() -> lab.Jdk:
    """The layout of its nodes has to be inferred."""
    return lab.product(25)


def test_one_broken_edge_is_found_and_spoils_no_inference(patient, without_dwarf):
    victim = patient.first("XorI")
    patient.set_input(victim, 1, patient.first("Parm").address)
    assert re.search(rf"^\*\*\* .*\b{victim}", without_dwarf("verify", patient.core.path, status=1), re.MULTILINE)


def test_a_running_jvm_without_dwarf_is_read(without_dwarf):
    with lab.frozen(lab.product(25), lab.NEST, skip=lab.NEST_SKIP) as jvm:
        with_dwarf = lab.c2scope("graph", "--pid", jvm.pid, *lab.product(25).options).stdout
        assert answer(without_dwarf("graph", "--pid", jvm.pid)) == answer(with_dwarf) != []


def test_a_debug_dir_without_the_dwarf_gets_a_warning_that_says_where_it_was_looked_for(nest17, tmp_path, cold):
    done = lab.c2scope("threads", nest17.core, "--debug-dir", tmp_path, env=cold)
    assert f"not at {tmp_path}/.build-id/" in done.stderr and "openjdk-NN-dbg" in done.stderr
    assert "Nest::kernel" in done.stdout
