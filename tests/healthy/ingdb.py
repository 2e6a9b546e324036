"""Runs inside gdb: stops at the entries of C2's functions, and at random instructions inside them."""

import json
import random
from pathlib import Path

import gdb

from lab.ingdb import vm


def methods(**classes: str) -> list[str]:
    return [f"{owner}::{name}" for owner, names in classes.items() for name in names.split()]


# Mostly between two transformations, where `verify` is at its strictest. A JDK may lack some.
RARE = methods(
    Compile="Optimize Code_Gen final_graph_reshaping inline_incrementally remove_speculative_types optimize_loops "
    "process_for_post_loop_opts_igvn return_values",
    PhaseIterGVN="optimize",
    PhaseRemoveUseless="PhaseRemoveUseless",
    PhaseRenumberLive="PhaseRenumberLive",
    ConnectionGraph="do_analysis split_unique_types",
    PhaseCCP="analyze do_transform",
    PhaseMacroExpand="eliminate_macro_nodes expand_macro_nodes expand_allocate_common",
    PhaseIdealLoop="build_and_optimize build_loop_tree Dominators build_loop_early build_loop_late is_counted_loop "
    "split_if_with_blocks do_split_if loop_predication_impl do_intrinsify_fill do_unroll do_peeling do_unswitching "
    "do_range_check insert_pre_post_loops partial_peel clone_loop do_maximally_unroll auto_vectorize reorg_offsets",
    IdealLoopTree="beautify_loops counted_loop check_safepts reassociate_invariants loop_predication iteration_split "
    "iteration_split_impl compute_trip_count policy_unroll policy_peeling policy_unswitching",
    SuperWord="transform_loop output",
    Matcher="match",
    PhaseCFG="PhaseCFG do_global_code_motion remove_empty_blocks fixup_flow",
    PhaseChaitin="Register_Allocate Split post_allocate_copy_removal",
    PhasePeephole="do_transform",
    PhaseOutput="Output install",
)
# In the thick of things. Only one is armed at a time.
FREQUENT = methods(
    Node="clone del_req add_req out_grow grow destruct set_req_X replace_edge disconnect_inputs",
    PhaseIterGVN="transform_old transform_old transform_old subsume_node remove_globally_dead_node",
    RegionNode="Ideal",
    PhiNode="Ideal",
    IfNode="Ideal",
    Parse="do_one_block merge_common",
    Matcher="ReduceInst",
)


def main(stops: int, eagerness: float, only: list[str], options: str, out: str) -> None:
    vm.prepare()
    chance, answers = random.Random(0), []
    rare = {gdb.Breakpoint(site): site for site in only or RARE}
    frequent = {gdb.Breakpoint(site): site for site in FREQUENT if not only}
    for each in frequent:
        each.enabled = False
    hits: list[gdb.Breakpoint] = []
    gdb.events.stop.connect(lambda stop: hits.extend(getattr(stop, "breakpoints", [])))
    gdb.execute("run", to_string=True)
    while len(answers) < stops and gdb.selected_inferior().pid and hits:
        hit = hits[0]
        site = rare.get(hit) or frequent[hit]
        if hit in rare:
            # Ever rarer, so that the stops spread over the whole run.
            hit.ignore_count = int(chance.random() * 3 * hit.hit_count**0.6 / eagerness)
        else:
            hit.enabled = False
        if chance.random() < (0.1 if hit in rare else 0.6):
            gdb.execute("set scheduler-locking on")
            gdb.execute(f"stepi {chance.randrange(1, 120)}", to_string=True)
            gdb.execute("set scheduler-locking off")
            site += " and on"
        if frequent and chance.random() < 0.25 and not any(each.enabled for each in frequent):
            armed = chance.choice([each for each in frequent if not each.pending])
            armed.enabled, armed.ignore_count = True, chance.randrange(20)
        answers += verify(site, options, len(answers))
        hits.clear()
        gdb.execute("continue", to_string=True)
    Path(out).write_text(json.dumps(answers))


def verify(site: str, options: str, number: int) -> list[dict]:
    """Nothing for a stop without a compilation or without a graph."""
    try:
        answer = json.loads(gdb.execute(f"c2-verify --json {options}", to_string=True))
    except gdb.error:
        return []
    if "result" not in answer:
        return []
    if any(finding["severity"] == "error" for finding in answer["result"]["findings"]):
        gdb.execute(f"c2-save -o {number}.c2s {options}", to_string=True)
    return [answer | {"site": f"stop {number} at {site}"}]
