"""`-o` replaces nothing but c2scope's own output, and writes through links and descriptors."""

import shlex

import pytest

import lab
from helpers.snapshots import KEPT

SNAPSHOT = KEPT / "v1/loops.c2s"


def in_shell(line: str, folder) -> None:
    done = lab.run(
        ["bash", "-c", line.replace("GRAPH", shlex.join([lab.tool("c2scope"), "graph", str(SNAPSHOT)]))], cwd=folder
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "redirection", ["-o /dev/stdout >> log", "-o log >> log", "-o /dev/fd/5 5>> log", "-o /dev/stderr 2>> log"]
)
def test_a_log_is_added_to(redirection, tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    in_shell(f"GRAPH {redirection}", tmp_path)
    assert (tmp_path / "log").read_text() == "earlier\n" + lab.c2scope("graph", SNAPSHOT).stdout


def test_standard_output_gets_the_document_alone(tmp_path):
    in_shell("GRAPH --format dot -o /dev/stdout > direct; GRAPH --format dot -o /dev/stdout | cat > piped", tmp_path)
    expected = lab.c2scope("graph", SNAPSHOT, "--format", "dot").stdout
    assert (tmp_path / "direct").read_text() == (tmp_path / "piped").read_text() == expected


def test_nobody_elses_file_is_replaced(nest17, tmp_path):
    with open(nest17.core, "rb") as core:
        (tmp_path / "core").write_bytes(core.read(1 << 20))
    assert lab.run([lab.tool("zstd"), "-q", tmp_path / "core"]).returncode == 0
    (tmp_path / "hs_err.log").write_bytes(nest17.hs_err.read_bytes())
    (tmp_path / "notes.json").write_text('{"version": 1}\n')
    (tmp_path / "index.html").write_text("<!DOCTYPE html>\n<title>mine</title>\n")
    (tmp_path / "vm.xml").write_text("<graphDocument>\n <group>\n </group>\n</graphDocument>\n")
    (tmp_path / "link").symlink_to("hs_err.log")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        for command in (["graph", SNAPSHOT], ["save", SNAPSHOT], ["demo"]):
            assert "left as it is" in lab.refusal(*command, "-o", path)
        assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["g.txt", "g.json", "g.dot", "g.html", "g.xml", "g.c2s"])
def test_its_own_output_is_replaced(name, tmp_path):
    (tmp_path / name).touch()
    command = "save" if name.endswith("c2s") else "graph"
    lab.c2scope(command, KEPT / "v1/assert.c2s", "-o", tmp_path / name)
    first = (tmp_path / name).read_bytes()
    lab.c2scope(command, SNAPSHOT, "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes() != first


def test_a_dangling_link_is_followed(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "latest").symlink_to("results/graph.txt")
    lab.c2scope("graph", SNAPSHOT, "-o", tmp_path / "latest")
    assert (tmp_path / "latest").is_symlink()
    assert (tmp_path / "results/graph.txt").read_text() == lab.c2scope("graph", SNAPSHOT).stdout
