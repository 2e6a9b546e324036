"""The functions of C2 on whose entry the VM is stopped."""

from typing import NamedTuple


class Site(NamedTuple):
    phase: str
    function: str
    skip: int = 0
    """Up to this many calls pass before each stop."""
    settled: bool = True
    """False in the middle of a transformation, where the VM's printers may not survive."""


# A function that a JDK doesn't have is left out there.
SITES = (
    Site("parse", "Parse::do_one_block", 20, settled=False),
    Site("parse", "Parse::merge_common", 10, settled=False),
    Site("parse", "PhaseRemoveUseless::PhaseRemoveUseless", 1, settled=False),
    Site("igvn", "PhaseIterGVN::optimize", 3),
    Site("igvn", "PhaseIterGVN::transform_old", 80),
    Site("igvn", "PhaseIterGVN::subsume_node", 20, settled=False),
    Site("igvn", "PhaseIterGVN::remove_globally_dead_node", 20, settled=False),
    Site("igvn", "PhaseCCP::do_transform"),
    Site("igvn", "PhaseVector::optimize_vector_boxes"),
    Site("escape", "ConnectionGraph::compute_escape"),
    Site("escape", "ConnectionGraph::split_unique_types"),
    Site("escape", "PhaseMacroExpand::scalar_replacement", 1),
    Site("escape", "ConnectionGraph::find_inst_mem", 20, settled=False),
    Site("loops", "IdealLoopTree::iteration_split", 12),
    Site("loops", "IdealLoopTree::loop_predication", 3),
    Site("loops", "PhaseIdealLoop::split_if_with_blocks", 4),
    Site("loops", "PhaseIdealLoop::do_unroll", 2),
    Site("loops", "PhaseIdealLoop::insert_pre_post_loops"),
    Site("loops", "PhaseIdealLoop::create_loop_nest", 2),
    Site("loops", "PhaseIdealLoop::transform_long_counted_loop", 2),
    Site("loops", "SuperWord::SLP_extract", 1),
    Site("loops", "PhaseIdealLoop::build_loop_early", 12, settled=False),
    Site("loops", "PhaseIdealLoop::clone_loop", 3, settled=False),
    Site("loops", "PhaseIdealLoop::register_new_node", 60, settled=False),
    Site("loops", "PhaseIdealLoop::recompute_dom_depth", 3, settled=False),
    Site("loops", "PhaseIdealLoop::split_thru_phi", 30, settled=False),
    Site("macro", "PhaseMacroExpand::expand_macro_nodes"),
    Site("macro", "PhaseMacroExpand::expand_allocate_common", 1),
    Site("macro", "PhaseMacroExpand::initialize_object", 1, settled=False),
    Site("macro", "Compile::final_graph_reshaping"),
    Site("macro", "Matcher::match"),
    Site("mach", "Matcher::match_tree", 30, settled=False),
    Site("mach", "PhaseChaitin::Register_Allocate"),
    Site("mach", "PhaseCFG::remove_empty_blocks"),
    Site("mach", "PhaseOutput::Output"),
)
PHASES = tuple(dict.fromkeys(site.phase for site in SITES))
