"""`node`, `find`, `bfs`, `inline` and `dump-loop --nodes`, held against a debug VM's printers and gdb's walk."""

import itertools
import re

import pytest

import lab


def hotspot_lines(*arguments) -> list[str]:
    return lab.without_context(lab.c2scope(*arguments).stdout)


def listed(*arguments) -> list[dict]:
    return lab.result(*arguments)["nodes"]


@pytest.mark.parametrize(
    ("printer", "command"),
    [("phase", ["dump-loop", "--nodes"]), ("inline", ["inline"]), ("nodes", ["node", "0", "--depth", "9999"])],
)
def test_equals_the_vms_printer(truth17, printer, command):
    assert hotspot_lines(command[0], truth17, *command[1:]) == truth17.truth(printer).splitlines()


def test_one_loop_with_its_nodes_is_a_part_of_the_whole(truth17):
    _, head, _ = lab.loop_shape(truth17.truth("loops"))[2]
    lines = hotspot_lines("dump-loop", truth17, head, "--nodes")
    assert lines[0].strip().startswith(f"Loop: N{head}/") and "\n".join(lines) in truth17.truth("phase")


def test_find_by_name_and_by_line(truth17):
    vm = truth17.truth("nodes")
    loops = sorted(lab.node_indices(vm, "CountedLoop"))
    assert [node["idx"] for node in listed("find", truth17, "^countedloop$")] == loops
    traps = {int(line.split()[0]) for line in lab.node_lines(vm) if "uncommon_trap" in line}
    assert {node["idx"] for node in listed("find", truth17, "uncommon_trap")} == traps
    assert listed("find", truth17, "uncommon_trap", "--name") == []
    assert "`.*`" in lab.refusal("find", truth17, "*Loop")


def test_an_inferred_position_is_labelled_and_a_noted_one_is_not(nest17, truth17):
    for recording, label in ((nest17, r"source, inferred from \d+ \w+"), (truth17, "source")):
        store = listed("find", recording, "^StoreI$")[0]
        assert re.search(
            rf"^#   {label}: Nest::kernel @ bci:\d+ \(line \d+\)$",
            lab.c2scope("node", recording, store["idx"]).stdout,
            re.MULTILINE,
        )


def test_igvn_knows_more_about_a_shift_than_its_class_does(nest17):
    """The index of an array is a non-negative int, and an element has four bytes."""
    shifts = listed("find", nest17, "^LShiftL$")
    narrowed = next(node for node in shifts if node["gvn_type"]["text"] != node["type"]["text"])
    assert 0 <= int(narrowed["gvn_type"]["lo"]) < int(narrowed["gvn_type"]["hi"]) < 4 * 2**31
    assert f"#   IGVN type: {narrowed['gvn_type']['text']}\n" in lab.c2scope("node", nest17, narrowed["idx"]).stdout


@pytest.fixture(scope="module")
def far_load(nest17) -> tuple[int, dict[int, int]]:
    """A load, and the distance to each node that its inputs lead to, from gdb's walk."""
    nodes = {node["idx"]: node for node in nest17.walk["nodes"]}
    start = max(idx for idx, node in nodes.items() if node["class"] == "LoadINode")
    distances, queue = {start: 0}, [start]
    for idx in queue:
        for source in nodes[idx]["inputs"] if nodes[idx]["class"] != "RootNode" else []:
            if source is not None and source not in distances:
                distances[source] = distances[idx] + 1
                queue.append(source)
    return start, distances


def test_bfs_in_either_order_of_arguments(nest17, far_load):
    start, distances = far_load
    expected = [(idx, distance) for idx, distance in reversed(distances.items()) if distance <= 4]
    for arguments in (["4", "0", "+"], ["4", "nullptr", "0"], ["--depth", "4"]):
        assert [(node["idx"], node["distance"]) for node in listed("bfs", nest17, start, *arguments)] == expected


def test_bfs_finds_a_shortest_path_or_says_that_there_is_none(nest17, far_load):
    start, distances = far_load
    target = max(distances, key=distances.get)
    path = listed("bfs", nest17, start, "--to", target)
    assert [node["distance"] for node in path] == list(range(distances[target], -1, -1))
    assert all(definition["idx"] in use["inputs"] for definition, use in itertools.pairwise(path))
    assert hotspot_lines("bfs", nest17, start, 1, f"N{target}") == [
        "Could not find target in BFS.",
        "No nodes to print.",
    ]


def test_bfs_options(nest17):
    assert all(node["is_cfg"] for node in listed("bfs", nest17, 5, 3, 0, "-c"))
    assert "`z` is not an option" in lab.refusal("bfs", nest17, 5, "--options", "+z")
    assert "all paths" in lab.c2scope("bfs", nest17, 5, "--options", "h").stdout


def test_a_bad_edge_costs_one_line(damaged_core):
    wild, huge = damaged_core.each("If")[:2]
    damaged_core.set_input(wild, 0, damaged_core.compile)
    damaged_core.set(huge.address, "Node::_cnt", 0x7FFF_FFFF, 4)
    text = lab.c2scope("graph", *damaged_core.target).stdout
    assert sorted(int(line.split()[1]) for line in lab.fault_lines(text)) == [wild.idx, huge.idx]
    assert set(lab.node_indices(text)) >= set(damaged_core.nodes)
    assert (
        f"the idom of {wild} is not known" in lab.c2scope("idom", *damaged_core.target, wild.idx, "--recompute").stdout
    )


def test_a_node_by_its_address_and_things_that_are_none(nest17):
    node = nest17.walk["nodes"][-1]
    assert [found["idx"] for found in listed("node", nest17, hex(node["address"]))] == [node["idx"]]
    assert "no node 999999" in lab.refusal("node", nest17, 999999)
    assert "no node at" in lab.refusal("node", nest17, hex(nest17.stop["compile"]))
