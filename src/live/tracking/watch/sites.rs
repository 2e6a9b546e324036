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
    DeathCheck,
    /// Changes the inputs of `this`, and is not inlined everywhere.
    Mutator,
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
        ("PhaseIterGVN::optimize", Site::DeathCheck),
        ("Node::set_req_X", Site::Mutator),
        ("Node::replace_edge", Site::Mutator),
        ("NodeHash::hash_delete", Site::Checkpoint),
        ("NodeHash::hash_find_insert", Site::Checkpoint),
        ("PhaseIterGVN::remove_globally_dead_node", Site::Checkpoint),
    ];
    Sites::new(vm, functions.into_iter().chain(MUTATORS.map(|function| (function, Site::Mutator))))
}

const MUTATORS: [&str; 10] = [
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
];
/// Half-way through these and the mutators, an array holds what it never really has.
const IN_STEPS: [&str; 5] =
    ["Node_Array::grow", "Type_Array::grow", "VectorSet::grow", "VectorSet::reset", "PhaseIdealLoop::set_idom"];
/// They call little but each other and `memmove`.
const MAX_DEPTH_IN_STEPS: usize = 6;

/// The frame that has to return before the change is complete.
pub fn unfinished_change(stack: &Stack) -> Option<usize> {
    let is_in_steps = |function| MUTATORS.contains(&function) || IN_STEPS.contains(&function);
    stack.frames.iter().take(MAX_DEPTH_IN_STEPS).rposition(|frame| is_in_steps(frame.function()))
}

/// Whether an input that these frames cut belongs to a node that is being removed.
pub fn kills(frames: &[Frame]) -> bool {
    let mut functions = frames.iter().filter_map(|frame| frame.function.as_deref());
    let cutter = functions.find(|&function| function == "Node::disconnect_inputs" || !function.starts_with("Node::"));
    matches!(cutter, Some("Node::disconnect_inputs" | "PhaseIterGVN::remove_globally_dead_node"))
}
