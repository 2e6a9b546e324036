//! All nodes sorted into their loops and under their controls, in the order of `PhaseIdealLoop::dump`.

use rustc_hash::FxHashMap;

use super::structure::Structure;
use crate::model::{Edge, LoopId, LoopTree, NodeId, NodeRef};

#[derive(Clone, Copy, Debug)]
pub enum Row {
    Loop(LoopId),
    Control(NodeId),
    /// Placed at the control before it.
    Data(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub row: Row,
    pub in_loop: LoopId,
    /// HotSpot's printer would miss it: a data node behind a dead control, or a loop that it can't get to by its head.
    pub is_extra: bool,
}

/// The outline of `top` and the loops in it.
pub fn outline(structure: &Structure, tree: &LoopTree, top: LoopId) -> Vec<Item> {
    let (graph, mut data) = (structure.flow.graph, data_by_control(structure));
    let mut contents: Vec<Vec<Row>> = vec![Vec::new(); tree.loops.len()];
    let mut is_listed = vec![false; tree.loops.len()];
    let mut is_extra = vec![structure.is_stored(); tree.loops.len()];
    for id in reverse_postorder(structure) {
        let Some(own) = structure.loop_of(id) else { continue };
        contents[own.position()].push(Row::Control(id));
        for headed in tree.enclosing(own).take_while(|&each| tree.get(each).head == Edge::To(id)) {
            is_listed[headed.position()] = true;
            is_extra[headed.position()] &= headed != own;
            tree.get(headed).parent.inspect(|parent| contents[parent.position()].push(Row::Loop(headed)));
        }
    }
    for (id, each) in tree.iter().filter(|(id, _)| !is_listed[id.position()]) {
        each.parent.inspect(|parent| contents[parent.position()].push(Row::Loop(id)));
    }
    let mut items = Vec::new();
    let mut pending = vec![Item { row: Row::Loop(top), in_loop: top, is_extra: false }];
    while let Some(item) = pending.pop() {
        items.push(item);
        match item.row {
            Row::Loop(id) => pending.extend(contents[id.position()].iter().rev().map(|&row| match row {
                Row::Loop(inner) => Item { row, in_loop: inner, is_extra: item.is_extra || is_extra[inner.position()] },
                _ => Item { row, ..item },
            })),
            Row::Control(id) => items.extend(data.remove(&id).into_iter().flatten().map(|id| {
                let is_forwarded = structure.is_stored() && graph.node(id).placement.ctrl_is_forwarded;
                Item { row: Row::Data(id), is_extra: item.is_extra || is_forwarded, ..item }
            })),
            Row::Data(_) => {}
        }
    }
    items
}

/// The data nodes that have uses, by index.
fn data_by_control(structure: &Structure) -> FxHashMap<NodeId, Vec<NodeId>> {
    let placements = structure.placements();
    let mut nodes: Vec<NodeRef> = structure.flow.graph.known().filter(|node| !node.outputs.is_empty()).collect();
    nodes.sort_by_key(|node| node.idx);
    let mut data = FxHashMap::<_, Vec<_>>::default();
    for node in nodes {
        if let Some(control) = structure.control_of(&placements, node.id).filter(|&control| control != node.id) {
            data.entry(control).or_default().push(node.id);
        }
    }
    data
}

/// Of the control nodes, through outputs in their order.
fn reverse_postorder(structure: &Structure) -> Vec<NodeId> {
    let graph = structure.flow.graph;
    let (mut order, mut seen) = (Vec::new(), vec![false; graph.nodes.len()]);
    let mut pending: Vec<_> = graph.root().map(|root| (root, true)).into_iter().collect();
    while let Some((node, is_entering)) = pending.pop() {
        if !is_entering {
            order.push(node.id);
        } else if !std::mem::replace(&mut seen[node.id.position()], true) {
            pending.push((node, false));
            pending.extend(node.uses().rev().filter(|next| structure.flow.contains(next.id)).map(|next| (next, true)));
        }
    }
    order.reverse();
    order
}

/// The idom that a control node's inputs imply, and the one that the tree holds, in the form that C2 compares them in.
pub fn implied_and_held_idom(structure: &Structure, node: NodeRef) -> (Option<NodeId>, Option<NodeId>) {
    let (flow, held) = (&structure.flow, structure.dominators.idom(node.id));
    if !structure.is_stored() {
        return (held, held);
    }
    if !node.is("Region") {
        return (node.input(0).map(|input| input.id), held);
    }
    let paths = node.required_inputs().filter(|&(position, input)| position > 0 && !input.is_top());
    let meet = |a: Option<NodeId>, b: Option<NodeId>| structure.dominators.common(a?, b?);
    let implied = paths.map(|(_, input)| Some(input.id)).reduce(meet).flatten();
    (implied.map(|id| flow.before_branch(id)), held.map(|id| flow.before_branch(id)))
}
