//! What the loop optimiser has stored for each node agrees with the graph.

use super::context::is_known;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{Edge, NodeRef, Presence};

pub const CHECKS: &[Check] = &[
    Check {
        name: "stored-idom",
        expects: "a control node's stored idom is its immediate dominator",
        holds: Holds::AfterCleanup,
        run: stored_idom,
    },
    Check {
        name: "stored-depth",
        expects: "no control node's stored depth is less than its idom's, or more than there are nodes",
        holds: Holds::BeforeMajorProgress,
        run: stored_depth,
    },
    Check {
        name: "stored-ctrl",
        expects: "a data node's stored control lies between those of its inputs and of its uses",
        holds: Holds::BeforeMajorProgress,
        run: stored_ctrl,
    },
];

/// The reachable control nodes but Root, each with its stored idom.
fn stored_idoms<'e>(context: &Context<'e>) -> Result<Vec<(NodeRef<'e>, Edge)>, String> {
    context.require_stored_dominators()?;
    let controls = context.live().filter(|&node| context.dominators.idom(node.id).is_some());
    Ok(controls.filter_map(|node| Some((node, node.placement.idom?))).collect())
}

/// What a table holds where a live control node should be, if it is something else.
fn non_control(context: &Context, entry: Edge) -> Option<String> {
    match entry {
        Edge::To(id) => Some(context.graph.node(id))
            .filter(|&node| is_known(node) && !node.is_cfg && !node.is_top() && node.presence == Presence::Live)
            .map(|node| format!("{node}, which is not control")),
        Edge::Null => Some("null".to_owned()),
        Edge::Unreadable(address) if context.may_be_omitted(address) => None,
        Edge::Wild(address) | Edge::Unreadable(address) => Some(format!("{address:#x}, which is not a node")),
    }
}

fn at(node: NodeRef, message: String) -> Violation {
    Violation::at(node, message).shown_by(format!("idom {}", node.idx))
}

fn stored_idom(context: &Context) -> Outcome {
    let violation = |(node, entry): (NodeRef, Edge)| {
        if let Some(found) = non_control(context, entry) {
            return Some(at(node, format!("the stored idom of {node} is {found}")));
        }
        let real = context.graph.node(context.dominators.idom(node.id)?);
        // When C2 updates an idom, it may take the control before a branch for the branch.
        let is_right = |stored: NodeRef| stored == real || stored.id == context.flow.before_branch(real.id);
        let stored = context.graph.follow(entry).filter(|&stored| !is_right(stored) && context.gap.is_none())?;
        let is_wrong = stored == node || context.fails_to_dominate(stored.id, node.id);
        let remark = if is_wrong { ", which doesn't dominate it" } else { "" };
        let message = format!("the stored idom of {node} is {stored}{remark}; recomputed, it is {real}");
        Some(at(node, message).involving([stored]).unless(context.state.transient_reason(Holds::BeforeMajorProgress)))
    };
    Ok(stored_idoms(context)?.into_iter().filter_map(violation).collect())
}

/// C2 gives a node that it inserts the depth of a neighbour, so depths need not rise by one.
fn stored_depth(context: &Context) -> Outcome {
    let most = context.compilation.unique.clone().unwrap_or(u32::MAX);
    let violation = |(node, entry): (NodeRef, Edge)| {
        let depth = node.placement.dom_depth?;
        if depth > most {
            return Some(at(node, format!("the stored depth of {node} is {depth}, in a graph of {most} nodes")));
        }
        let idom = context.graph.follow(entry).filter(|idom| context.dominators.idom(node.id) == Some(idom.id))?;
        let above = idom.placement.dom_depth.filter(|&above| above > depth)?;
        let message = format!("the stored depth of {node} is {depth}, but that of its idom {idom} is {above}");
        Some(at(node, message).involving([idom]))
    };
    Ok(stored_idoms(context)?.into_iter().filter_map(violation).collect())
}

fn stored_ctrl(context: &Context) -> Outcome {
    context.require_stored_dominators()?;
    if context.live().all(|node| node.placement.ctrl.is_none()) {
        return Err("C2 has not placed the data nodes yet".to_owned());
    }
    let placements = context.placements;
    let only_verifies = context.compilation.loops.as_ref().is_ok_and(|tree| tree.verify_only);
    let may_be_late = only_verifies.then(|| "a phase that only verifies may place a node too late".to_owned());
    let violation = |node: NodeRef| {
        let entry = node.placement.ctrl.filter(|_| !node.is_cfg && context.is_needed(node))?;
        if let Some(found) = non_control(context, entry) {
            return Some(at(node, format!("the stored control of {node} is {found}")));
        }
        let stored = context.graph.follow(entry)?;
        let (early, lca) = (placements.early(node.id).node()?, placements.lca(node.id).node()?);
        let (other, relation, transient_reason) = if context.fails_to_dominate(early, lca) {
            return None; // no control would do
        } else if placements.pinned_at(node).is_some() && stored.id != early && node.is("Phi") {
            (early, "is not its Region", None)
        } else if context.fails_to_dominate(early, stored.id) {
            (early, "is not dominated by its earliest control", None)
        } else if context.fails_to_dominate(context.flow.before_branch(stored.id), lca) {
            (lca, "doesn't dominate the LCA of its uses", may_be_late.clone())
        } else {
            return None;
        };
        let other = context.graph.node(other);
        let message = format!("the stored control of {node} is {stored}, which {relation}, {other}");
        Some(at(node, message).involving([stored]).unless(context.awaiting_igvn([node]).or(transient_reason)))
    };
    Ok(context.live().filter_map(violation).collect())
}
