//! An order of the nodes in which any stretch makes a coherent picture.

use crate::analysis::control_flow::ControlFlow;
use crate::analysis::node_locations::NodeLocations;
use crate::model::{Graph, NodeId, NodeRef};

/// Control nodes in reverse postorder, each followed by the data nodes placed at it. Constants and strays come last.
pub fn by_control_flow<'g>(graph: &'g Graph, places: &NodeLocations) -> Vec<NodeRef<'g>> {
    let flow = ControlFlow::new(graph);
    let mut finished = vec![0; graph.nodes.len()];
    let mut seen = vec![false; graph.nodes.len()];
    let mut pending: Vec<(NodeId, bool)> = graph.root.iter().map(|&root| (root, false)).collect();
    let mut count = 0;
    while let Some((id, is_finished)) = pending.pop() {
        if is_finished {
            count += 1;
            finished[id.position()] = count;
        } else if !std::mem::replace(&mut seen[id.position()], true) {
            pending.push((id, true));
            // What is searched last comes first: a trap right after its test, a loop's body before its exit.
            let mut successors: Vec<NodeId> = flow.successors(id).collect();
            successors.sort_by_key(|&next| (!ends_soon(&flow, next), places.loop_of(next) != places.loop_of(id)));
            pending.extend(successors.into_iter().map(|next| (next, false)));
        }
    }
    let mut nodes: Vec<NodeRef> = graph.all().collect();
    nodes.sort_by_cached_key(|node| {
        let control = places.control(node.id).filter(|_| !is_constant(*node));
        (std::cmp::Reverse(control.map_or(0, |id| finished[id.position()])), !node.is_cfg, node.old, node.idx)
    });
    nodes
}

/// A trap's path is a projection, a call, its projection and a Halt.
fn ends_soon(flow: &ControlFlow, start: NodeId) -> bool {
    let mut path = std::iter::successors(Some(start), |&id| flow.successors(id).next());
    path.nth(4).is_none()
}

pub fn is_constant(node: NodeRef) -> bool {
    node.is("Con") || node.is_top()
}
