"""c2-watch reports what raw watchpoints see, and ends when there is nothing left to see."""

import re

import pytest

import lab
from helpers.debugging import (
    EXITS,
    PASS_SIGNALS_IN_LLDB,
    PENDING,
    TRACED_FIELDS,
    changes,
    debug,
    frames,
    plain_trace,
    until,
)
from helpers.marks import each_product_version

AT_FIRST_RETURN = (PENDING, 'tbreak Parse::return_current if $c2_method_is("Exits::pick")', "run")


def assert_as_traced(stops: list[str], expected: list[dict]) -> None:
    reported = changes(until(stops, "ends, because matching has replaced"))
    assert [{**each, "frames": None} for each in reported[: len(expected)]] == [
        {key: each[key] for key in ("slot", "node", "old", "new")} | {"frames": None} for each in expected
    ]
    for ours, traced in zip(reported, expected, strict=False):
        assert traced["by"] in ours["frames"]
    # The trace ends where matching begins.
    assert all("Matcher::match" in each["frames"] for each in reported[len(expected) :])
    assert "unseen" not in "".join(stops) and "noticed here" not in "".join(stops)


@each_product_version
def test_all_inputs_across_a_reallocation_and_a_renumbering(version):
    jdk = lab.product(version)
    trace = plain_trace(jdk)
    assert trace["reallocations"] and len({each["node"] for each in trace["changes"]}) == 2
    steps = ["continue"] * (len(trace["changes"]) + 6)
    stops = debug(lab.gdb, jdk, EXITS, *AT_FIRST_RETURN, f"c2-watch {trace['idx']} in", *steps)
    assert "".join(stops).count("The JVM raises SIGSEGV") == 1 and "received signal" not in "".join(stops)
    assert_as_traced([re.sub(r"in\(0\) of.*", "", stop) for stop in stops], trace["changes"])
    last = trace["changes"][-1]
    assert f"the renumbering has made {trace['idx']} Region {last['node']} Region" in "".join(stops)
    stop = next(stop for stop in stops if f"from {last['old']} " in stop and f"in({last['slot']})" in stop)
    old, new = (re.search(rf"^{age}: .*=== (.*)\[\[", stop, re.M)[1].split() for age in ("old", "new"))
    assert (old[last["slot"]], new[last["slot"]]) == (str(last["old"]), str(last["new"]))


def test_one_input_in_lldb():
    jdk = lab.product(17)
    trace = plain_trace(jdk)
    expected = [each for each in trace["changes"] if each["slot"] == 1]
    start = [PASS_SIGNALS_IN_LLDB, "tbreak Parse::return_current", "run"]
    steps = ["continue"] * (len(expected) + 1)
    stops = debug(lab.lldb, jdk, EXITS, *start, f"c2-watch {trace['idx']} in(1)", *steps, "process kill")
    assert_as_traced(stops, expected)


def test_a_watch_stays_with_its_compilation():
    jdk = lab.product(17)
    trace = plain_trace(jdk)
    expected = [each for each in trace["changes"] if each["slot"] == 1]
    threads = ("-XX:CICompilerCount=3", "-XX:-UseDynamicNumberOfCompilerThreads")
    limits = ("-XX:MaxNodeLimit=500000", "-XX:NodeLimitFudgeFactor=10000", "-XX:CompileCommand=inline,Exits::*")
    others = lab.compile_only(*(f"Exits::{name}" for name in ("first", "second", "fifty", "ten", "one")))
    crowd = EXITS.with_flags(*threads, *limits, *others).with_args("crowd")
    start = ["c2-break-phase parse --method Exits::pick", "run", "delete", AT_FIRST_RETURN[1], "continue"]
    steps = ["continue"] * (len(expected) + 1)
    answers = debug(lab.gdb, jdk, crowd, *start, "c2-threads", f"c2-watch {trace['idx']} in(1)", *steps, "kill")
    table, _, *stops = answers[len(start) :]
    assert "Exits::first" in table and "Exits::second" in table
    own = re.search(r"^(\d+) .*Exits::pick", table, re.M)[1]
    assert set(re.findall(r"thread (\d+): (\S+),", "".join(stops))) == {(own, "Exits::pick")}
    # The higher limits leave this graph its first indices, so only the culprits can be compared.
    reported = changes(until(stops, "ends, because matching has replaced"))
    assert len(reported) == len(expected)
    assert all(traced["by"] in ours["frames"] for ours, traced in zip(reported, expected, strict=True))


@each_product_version
@pytest.mark.parametrize("kind", ["ctrl", "idom"])
def test_a_side_table_is_followed_as_it_grows(version, kind):
    jdk = lab.product(version)
    idx, sampled = max(plain_trace(jdk, "tables")[kind].items(), key=lambda entry: len(entry[1]))
    start = ["c2-break-phase loop-opts --round 2", "run", "delete"]
    stops = debug(lab.gdb, jdk, EXITS, *start, f"c2-watch {idx} {kind}", *["continue"] * 12)
    text = "".join(until(stops, "ends, because"))
    steps = re.findall(rf"the {kind} of {idx} \w+ has changed from (\w+).* to (\w+)", text)
    values = [steps[0][0], *(new for _, new in steps)]
    assert [old for old, _ in steps] == values[:-1]
    remaining = iter(values)
    assert all(str(value) in remaining for value in sampled), text
    assert f"\nnew: {values[-1]} " in re.sub(r"[ \t]+", " ", text) and "noticed here" not in text


@each_product_version
def test_a_type_is_followed_through_renumbering_and_growth(version):
    """CCP sets every type to top, long after both, and then works it out again."""
    jdk = lab.product(version)
    watch = "c2-watch 11 type"  # the second parameter
    stops = debug(lab.gdb, jdk, EXITS, *AT_FIRST_RETURN, watch, "continue", "continue", "continue", "kill")
    assert "the renumbering has made 11 Parm" in stops[4]
    assert "old: int\nnew: top\n" in stops[4] and "PhaseCCP::analyze" in frames(stops[4])
    assert "old: top\nnew: int\n" in stops[5]
    assert "ends, because optimisation is over" in stops[6]


def test_a_watch_ends_with_its_node_and_goes_with_its_breakpoint():
    jdk = lab.product(17)
    region = plain_trace(jdk)["idx"]
    watches = [f"c2-watch {region} in(1)", f"c2-watch {region} in(2)", "c2-watch", "delete 2", "disable 3", "c2-watch"]
    # The parser discards the map of the block that returns.
    dying = "c2-watch 4 in(4)"
    mistakes = [f"c2-watch {region} ctrl", "c2-watch 11 idom", "c2-watch 9999 in", f"c2-watch {region} out"]
    answers = debug(lab.gdb, jdk, EXITS, *AT_FIRST_RETURN, *watches, *mistakes, dying, *["continue"] * 2, "c2-watch")
    _, _, both, _, _, one, ctrl, idom, absent, unknown, _, death, end, none = answers[len(AT_FIRST_RETURN) :]
    assert re.findall(r"^c2-watch (\d).*(in\(\d\))", both, re.M) == [("2", "in(1)"), ("3", "in(2)")]
    assert re.findall(r"^c2-watch (.*):.* (in\(\d\))", one, re.M)[0][1] == "in(2)" and "3 (disabled)" in one
    assert "is a control node" in ctrl and "is a data node" in idom
    assert "no node 9999" in absent and "in(N), in, ctrl, idom or type" in unknown
    assert "has died" in death and not changes([end]) and "exited normally" in end
    assert "No watches" in none


def test_the_watchpoint_moves_with_the_table_of_controls():
    jdk = lab.product(17)
    offsets = lab.offsets(jdk, TRACED_FIELDS)
    slot = f"output/x *(long *) ($phase + {offsets['PhaseTransform::_nodes'] + offsets['Node_Array::_nodes']}) + 8"
    start = ["c2-break-phase loop-opts --round 2", "run", "set $phase = $rdi", "delete"]
    start += ["tbreak PhaseIdealLoop::insert_pre_post_loops", "continue", "c2-watch 1 ctrl"]
    later = ["tbreak PhaseIdealLoop::do_unroll", "continue"]
    answers = debug(lab.gdb, jdk, EXITS, *start, slot, "c2-watch", *later, slot, "c2-watch", "kill")
    before, listed_before, _, _, after, listed_after, _ = answers[len(start) :]
    assert before != after and f"on {before}," in listed_before and f"on {after}," in listed_after
