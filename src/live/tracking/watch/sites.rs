//! The functions of C2 that matter to a watch.

use crate::hotspot::{Stack, Vm};
use crate::live::tracking::hit::Sites;
use crate::model::Frame;

pub const ROUND: &str = "PhaseIdealLoop::build_and_optimize";
pub const DOMINATORS: &str = "PhaseIdealLoop::Dominators";
pub const RENUMBERING: &str = "PhaseRenumberLive::PhaseRenumberLive";
pub const MATCHING: &str = "Matcher::match";
pub const BEFORE_DOMINATORS: [&str; 3] =
    ["PhaseIdealLoop::build_loop_tree", "IdealLoopTree::beautify_loops", "IdealLoopTree::set_nest"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    /// A product build hands the node's memory to the next one.
    Destruct,
    Renumbering,
    Matching,
    Dominators,
    Reallocation,
    /// Rare enough to look for a death that no watchpoint was left for.
    Milestone,
    /// Close to most changes of the graph.
    Checkpoint,
}

pub fn find(vm: &Vm) -> Sites<Site> {
    let functions = [
        ("Node::destruct", Site::Destruct),
        (RENUMBERING, Site::Renumbering),
        (MATCHING, Site::Matching),
        (DOMINATORS, Site::Dominators),
        ("Arena::Arealloc", Site::Reallocation),
        ("PhaseIterGVN::optimize", Site::Milestone),
        ("NodeHash::hash_delete", Site::Checkpoint),
        ("NodeHash::hash_find_insert", Site::Checkpoint),
        ("PhaseIterGVN::remove_globally_dead_node", Site::Checkpoint),
        ("Compile::record_modified_node", Site::Checkpoint),
    ];
    Sites::new(vm, functions)
}

/// Half-way through these, an array holds what no node ever has.
const IN_STEPS: [&str; 15] = [
    "Node::set_req",
    "Node::init_req",
    "Node::add_req",
    "Node::add_req_batch",
    "Node::ins_req",
    "Node::del_req",
    "Node::del_req_ordered",
    "Node::add_prec",
    "Node::rm_prec",
    "Node::grow",
    "Node_Array::grow",
    "Type_Array::grow",
    "VectorSet::grow",
    "VectorSet::reset",
    "PhaseIdealLoop::set_idom",
];
/// They call little but each other and `memmove`.
const MAX_DEPTH_IN_STEPS: usize = 6;

/// The frame that has to return before the change is complete.
pub fn unfinished_change(stack: &Stack) -> Option<usize> {
    stack.frames.iter().take(MAX_DEPTH_IN_STEPS).rposition(|frame| IN_STEPS.contains(&frame.function()))
}

/// Whether an input that these frames cut belongs to a node that is being removed.
pub fn kills(frames: &[Frame]) -> bool {
    let mut functions = frames.iter().filter_map(|frame| frame.function.as_deref());
    let cutter = functions.find(|&function| function == "Node::disconnect_inputs" || !function.starts_with("Node::"));
    matches!(cutter, Some("Node::disconnect_inputs" | "PhaseIterGVN::remove_globally_dead_node"))
}
