"""`graph --format igv` and `dot`, read by IGV's own code and by Graphviz."""

import json
import re
import xml.etree.ElementTree as ElementTree

import pytest

import lab
from helpers import crashes, discreet, igv, snapshots, targets
from helpers.discreet import HOSTILE_CLASS, HOSTILE_MEMBER, shown


@pytest.fixture(scope="module")
def hostile():
    return discreet.crash(lab.debug(17))


def draw(target, path, *options):
    lab.c2scope("graph", target, "-o", path, *options)
    return path


def graphviz(target, output_format, *options):
    dot = lab.c2scope("graph", target, "--format", "dot", *options).stdout
    done = lab.run([lab.tool("dot"), f"-T{output_format}"], input=dot)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def edges_by_gdb(recording):
    nodes = recording.walk["nodes"]
    inputs = ((node["idx"], enumerate(node["inputs"] + node["precedence"])) for node in nodes)
    return {(source, user, position) for user, each in inputs for position, source in each if source is not None}


@pytest.mark.debug_vm
def test_igv_loads_the_graph_that_gdb_sees_and_finds_its_control_flow(nest17, tmp_path):
    [[graph]] = igv.load(draw(nest17, tmp_path / "nest.xml"))
    listed = lab.result("graph", nest17)["nodes"]
    assert len(graph.nodes) == len(listed)
    assert len(graph.edges) == sum(edge is not None for node in listed for edge in node["inputs"] + node["precedence"])
    walked = {node["idx"] for node in nest17.walk["nodes"]}
    assert walked <= {node.idx for node in graph.nodes.values()}
    assert {edge for edge in graph.edges if edge[1] in walked} == edges_by_gdb(nest17)
    assert (graph.group, graph.name) == ("Nest::kernel", "loop optimisation, round 3")
    categories = {node.name: node.category for node in graph.nodes.values()}
    expected = {"If": "control", "AddI": "data", "StoreI": "memory", "CallStaticJava": "mixed"}
    assert expected.items() <= categories.items()
    tests = [node.block for node in graph.nodes.values() if node.name == "If" and node.idx in walked]
    assert len(set(tests)) == len(tests) > 10, "each If ends a block of its own"


@pytest.mark.debug_vm
def test_igv_gets_the_blocks_of_a_schedule(tmp_path):
    recording = targets.scheduled()
    [[graph]] = igv.load(draw(recording, tmp_path / "blocks.xml"))
    printed = re.findall(r"^B(\d+):", lab.c2scope("blocks", recording).stdout, re.MULTILINE)
    assert {node.block for node in graph.nodes.values()} >= set(printed) != set()


def test_append_makes_a_sequence_and_starts_a_group_for_another_method(truth17, hostile, tmp_path):
    file = tmp_path / "stops.xml"
    head = lab.loop_shape(truth17.truth("loops"))[-1][1]
    draw(truth17, file, "--append", "--name", '<first> & "one"')
    draw(truth17, file, "--append", "--name", "a loop", "--loop", head)
    draw(hostile, file, "--append")
    dump = targets.pasted_dump(truth17, tmp_path / "dump.txt")
    [whole, part, other], [pasted] = igv.load(file, draw(dump, tmp_path / "pasted.xml"))
    assert [(each.group, each.name) for each in (whole, part)] == [
        ("Nest::kernel", '<first> & "one"'),
        ("Nest::kernel", "a loop"),
    ]
    assert len(ElementTree.parse(file).findall("group")) == 2
    assert 0 < len(part.nodes) < len(whole.nodes)
    assert all(whole.nodes[key].idx == node.idx for key, node in part.nodes.items())
    assert part.blocks > 1 and all(node.block.startswith("N") for node in part.nodes.values())
    assert other.group.startswith(shown(HOSTILE_CLASS)) and shown(HOSTILE_MEMBER) in other.group
    assert any("</script><img" in node.spec for node in other.nodes.values())
    assert sum(node.name != "?" for node in pasted.nodes.values()) == len(dump.read_text().splitlines())


@pytest.mark.parametrize("content", ["notes", "<html></html>", "<graphDocument><group><graph>", "\udcff"])
def test_append_leaves_any_other_file_as_it_is(content, tmp_path):
    file, content = tmp_path / "other.xml", content.encode(errors="surrogateescape")
    file.write_bytes(content)
    refusal = lab.refusal("graph", snapshots.KEPT / "v1/loops.c2s", "-o", file, "--append")
    assert "IGV document" in refusal and file.read_bytes() == content


def test_graphviz_draws_loops_as_nested_clusters_and_tells_edges_apart(truth17):
    loops = lab.loop_shape(truth17.truth("loops"))
    outer = max(at for at in range(len(loops) - 1) if loops[at + 1][0] > loops[at][0])
    drawn = json.loads(graphviz(truth17, "json0", "--loop", loops[outer][1]))
    objects = {each["_gvid"]: each for each in drawn["objects"]}
    clusters = {re.search(r"N(\d+)/", each["label"])[1]: each for each in objects.values() if "cluster" in each["name"]}
    around, inside = (clusters[loops[at][1]] for at in (outer, outer + 1))
    assert inside["_gvid"] in around["subgraphs"]
    assert f"n{loops[outer + 1][1]}" in {objects[id]["name"] for id in inside["nodes"]}
    looks = {(edge["class"], edge["color"], edge.get("style")) for edge in drawn["edges"]}
    assert sorted(look[0] for look in looks) == ["control", "data", "memory"] and len({look[1] for look in looks}) == 3


@pytest.mark.debug_vm
def test_graphviz_draws_a_whole_graph_with_its_finding_marked():
    crash = lab.known_crash("bad-dominance")
    nodes = [each for each in json.loads(graphviz(crash, "json0"))["objects"] if "cluster" not in each["name"]]
    assert len(nodes) == len(lab.result("graph", crash)["nodes"])
    assert f"n{crashes.bad_node(crash)}" in {node["name"] for node in nodes if node.get("color") == "red"}


def test_graphviz_draws_a_neighbourhood_and_a_pasted_dump(nest17, truth17, tmp_path):
    phi = next(node["idx"] for node in nest17.walk["nodes"] if "Phi" in node["class"])
    touching = {end for edge in edges_by_gdb(nest17) if phi in edge[:2] for end in edge[:2]}
    drawn = re.findall(r"^node n(\d+) ", graphviz(nest17, "plain", "--node", phi, "--depth", 1), re.MULTILINE)
    assert set(map(int, drawn)) == touching
    assert "CountedLoop" in graphviz(targets.pasted_dump(truth17, tmp_path / "dump.txt"), "svg")


@pytest.mark.debug_vm
def test_hostile_names_stay_text_in_dot(hostile):
    svg = ElementTree.fromstring(graphviz(hostile, "svg").encode())
    text = "\n".join(each.text or "" for each in svg.iter("{http://www.w3.org/2000/svg}text"))
    assert shown(HOSTILE_CLASS) in text and shown(HOSTILE_MEMBER) in text


@pytest.mark.debug_vm
def test_hostile_names_stay_text_in_every_answer(hostile):
    for command, *arguments in targets.questions(hostile):
        done = lab.c2scope(command, hostile, *arguments, status=None)
        assert not re.search(r"\x1b|^\*\*\* \\u001bc", done.stdout + done.stderr, re.MULTILINE), command
    method = json.loads(lab.c2scope("graph", hostile, "--json").stdout)["about"]["thread"]["task"]["method"]
    assert method["holder"].startswith(HOSTILE_CLASS.replace("/", ".")) and HOSTILE_MEMBER in method["name"]


def test_a_picture_never_replaces_its_input(tmp_path):
    snapshot = snapshots.save(snapshots.KEPT / "v1/loops.c2s", tmp_path / "saved.c2s")
    assert "own input" in lab.refusal("graph", snapshot, "--format", "dot", "-o", snapshot)
