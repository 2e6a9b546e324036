"""The functions of C2 at which a healthy JVM is stopped."""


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
# Where `verify` excuses least: before and between the transformations of a round of loop optimisation.
STRICTEST = (
    "PhaseIdealLoop::build_loop_late",
    "PhaseIdealLoop::split_if_with_blocks",
    "IdealLoopTree::iteration_split",
    "IdealLoopTree::policy_unroll",
    "Compile::final_graph_reshaping",
)

BACK_END = methods(
    PhaseCFG="do_global_code_motion do_DFS schedule_early schedule_late schedule_local implicit_null_check "
    "call_catch_cleanup remove_empty_blocks fixup_flow",
    PhaseChaitin="Register_Allocate gather_lrg_masks build_ifg_physical Simplify Select Split split_USE yank "
    "post_allocate_copy_removal fixup_spills",
    PhaseLive="compute",
    PhaseCoalesce="coalesce_driver",
    PhaseAggressiveCoalesce="insert_copies",
    PhaseConservativeCoalesce="copy_copy",
    PhasePeephole="do_transform",
    OopFlow="build_oop_map",
)
