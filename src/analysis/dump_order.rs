//! The nodes that `Node::dump(depth)` lists, in its order.

use fixedbitset::FixedBitSet;

use super::categories::Categories;
use crate::model::{DumpOrder, Graph, NodeId, NodeRef, Presence};

/// Inputs for a positive depth, outputs for a negative one. With `only_control`, as `dump_ctrl` does.
pub fn dump_order(start: NodeRef, depth: i64, only_control: bool) -> Vec<NodeId> {
    let (graph, by_bfs) = (start.graph, start.graph.dump_order == DumpOrder::Bfs);
    let roots: Vec<bool> = graph.classes.iter().map(|class| class.is("Root")).collect();
    let is_root = |node: NodeRef| node.class.is_some_and(|class| roots[class.position()]);
    let is_listed = |node: NodeRef| match by_bfs {
        true => !only_control || Categories::CONTROL.accepts(node) == Some(true),
        false => (!only_control || node.is_cfg) && !node.is_top() && !is_root(node),
    };
    let (mut met, mut seen, mut listed) =
        (vec![(start.id, 0)], FixedBitSet::with_capacity(graph.nodes.len()), Vec::new());
    seen.insert(start.id.position());
    for at in 0.. {
        let Some(&(id, distance)) = met.get(at) else { break };
        let node = graph.node(id);
        if at > 0 && !is_listed(node) {
            continue;
        }
        listed.push(id);
        let edges = match depth {
            _ if distance == depth.unsigned_abs() || (at > 0 && is_root(node)) => &[],
            ..0 => &node.outputs[..],
            _ if by_bfs => node.required(),
            _ => &node.inputs,
        };
        let next = edges.iter().filter_map(|edge| edge.node()).filter(|next| !seen.put(next.position()));
        met.extend(next.map(|next| (next, distance + 1)));
    }
    if depth > 0 {
        listed.reverse();
    }
    listed
}

/// Every known node. The live ones come first, in the order of `root->dump(9999)`, then the others by their kind.
pub fn whole_graph_order(graph: &Graph) -> Vec<(Presence, NodeId)> {
    let dumped = graph.root().map(|root| dump_order(root, i64::MAX, false)).unwrap_or_default();
    let mut ranks = vec![0_u32; graph.nodes.len()];
    dumped.iter().zip(1..).for_each(|(id, rank)| ranks[id.position()] = rank);
    let rank = |node: NodeRef| if node.presence == Presence::Live { ranks[node.id.position()] } else { 0 };
    let mut keys: Vec<_> = graph.known().map(|node| (node.presence, rank(node), node.old, node.idx, node.id)).collect();
    keys.sort_unstable();
    keys.into_iter().map(|(presence, .., id)| (presence, id)).collect()
}
