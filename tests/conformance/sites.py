"""The functions of C2 on whose entry the VM is stopped."""

from typing import NamedTuple


class Site(NamedTuple):
    phase: str
    function: str
    skip: int = 0
    """Up to this many calls pass before each stop."""
    settled: bool = True
    """False in the middle of a transformation, where the VM's printers may not survive."""
    always: bool = False
    """Every compilation gets here."""
    weight: float = 1.0
    """How much more often than others it is chosen."""


# The tree and the dominators have just been built.
ROUND_START = "PhaseIdealLoop::build_loop_early"

# A function that a JDK doesn't have is left out there.
SITES = (
    Site("parse", "Parse::do_one_block", 10, settled=False, weight=0.5),
    Site("parse", "Parse::merge_common", 6, settled=False, weight=0.5),
    Site("parse", "PhaseRemoveUseless::PhaseRemoveUseless", 1, settled=False, weight=0.5),
    Site("igvn", "PhaseIterGVN::optimize", 1, always=True),
    Site("igvn", "PhaseIterGVN::transform_old", 40, always=True),
    Site("igvn", "PhaseIterGVN::subsume_node", 15, settled=False),
    Site("igvn", "PhaseIterGVN::remove_globally_dead_node", 15, settled=False),
    Site("igvn", "PhaseCCP::do_transform", always=True),
    Site("igvn", "PhaseVector::optimize_vector_boxes", weight=0.5),
    Site("escape", "ConnectionGraph::compute_escape", weight=3),
    Site("escape", "ConnectionGraph::split_unique_types", weight=3),
    Site("escape", "PhaseMacroExpand::scalar_replacement", 1, weight=3),
    Site("escape", "ConnectionGraph::find_inst_mem", 10, settled=False, weight=3),
    Site("loops", ROUND_START, 6),
    Site("loops", "IdealLoopTree::iteration_split", 12),
    Site("loops", "IdealLoopTree::loop_predication", 3),
    Site("loops", "PhaseIdealLoop::split_if_with_blocks", 4),
    Site("loops", "PhaseIdealLoop::do_unroll", 2),
    Site("loops", "PhaseIdealLoop::insert_pre_post_loops", weight=0.5),
    Site("loops", "PhaseIdealLoop::do_range_check", weight=2),
    Site("loops", "PhaseIdealLoop::create_loop_nest", 2, weight=0.5),
    Site("loops", "PhaseIdealLoop::transform_long_counted_loop", 2, weight=2),
    Site("loops", "SuperWord::SLP_extract", 1),
    Site("loops", "PhaseIdealLoop::clone_loop", 3, settled=False, weight=0.5),
    Site("loops", "PhaseIdealLoop::register_new_node", 40, settled=False, weight=0.5),
    Site("loops", "PhaseIdealLoop::recompute_dom_depth", 3, settled=False, weight=0.5),
    Site("loops", "PhaseIdealLoop::split_thru_phi", 20, settled=False, weight=0.5),
    Site("macro", "PhaseMacroExpand::expand_macro_nodes", always=True),
    Site("macro", "PhaseMacroExpand::expand_allocate_common", 1),
    Site("macro", "PhaseMacroExpand::expand_lock_node", weight=3),
    Site("macro", "PhaseMacroExpand::initialize_object", 1, settled=False),
    Site("macro", "Compile::final_graph_reshaping", always=True),
    Site("macro", "Matcher::match"),
    Site("mach", "Matcher::match_tree", 20, settled=False, weight=0.5),
    Site("mach", "PhaseChaitin::Register_Allocate", weight=0.6),
    Site("mach", "PhaseCFG::remove_empty_blocks", weight=0.4),
    Site("mach", "PhaseOutput::Output", weight=0.6),
)
PHASES = tuple(dict.fromkeys(site.phase for site in SITES))
