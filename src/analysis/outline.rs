//! All nodes sorted into their loops and under their controls, in the order of `PhaseIdealLoop::dump`.

use rustc_hash::FxHashMap;

use super::structure::Structure;
use crate::model::{Edge, LoopId, LoopTree, NodeId, NodeRef, Presence};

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
    /// HotSpot's printer would miss it: a data node behind a dead control or that Root doesn't lead to, or a loop that
    /// it can't get to by its head.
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
                let node = graph.node(id);
                let is_missed = node.placement.ctrl_is_forwarded || node.presence != Presence::Live;
                Item { row: Row::Data(id), is_extra: item.is_extra || (structure.is_stored() && is_missed), ..item }
            })),
            Row::Data(_) => {}
        }
    }
    items
}

/// The data nodes that have uses, by index.
fn data_by_control(structure: &Structure) -> FxHashMap<NodeId, Vec<NodeId>> {
    let controls = structure.controls();
    let mut nodes: Vec<NodeRef> = structure.flow.graph.known().filter(|node| !node.outputs.is_empty()).collect();
    nodes.sort_by_cached_key(|node| node.idx);
    let mut data = FxHashMap::<_, Vec<_>>::default();
    for node in nodes {
        if let Some(control) = controls[node.id.position()].filter(|&control| control != node.id) {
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

/// HotSpot's check of a control node's stored idom against its inputs. Branches stand for the control before them.
pub struct IdomCheck {
    /// What HotSpot takes the inputs to imply.
    pub computed: Option<NodeId>,
    pub cached: Option<NodeId>,
    /// If the two differ although the cached one is right, why.
    pub false_alarm: Option<&'static str>,
}

impl IdomCheck {
    pub fn of(structure: &Structure, node: NodeRef) -> Self {
        let (flow, dominators) = (&structure.flow, &structure.dominators);
        let cached = dominators.idom(node.id);
        if !structure.is_stored() {
            return IdomCheck { computed: cached, cached, false_alarm: None };
        }
        if !node.is("Region") {
            let false_alarm = node.is("Start").then_some("HotSpot says that of every Start node");
            return IdomCheck { computed: node.input(0).map(|input| input.id), cached, false_alarm };
        }
        let meet_paths = |meet: &dyn Fn(NodeId, NodeId) -> Option<NodeId>| {
            let mut paths =
                node.required_inputs().filter(|&(at, input)| at > 0 && !input.is_top()).map(|path| path.1.id);
            let first = flow.before_branch(paths.next()?);
            paths.try_fold(first, |so_far, path| Some(flow.before_branch(meet(so_far, path)?)))
        };
        let cached = cached.map(|id| flow.before_branch(id));
        let is_right = meet_paths(&|a, b| dominators.common(a, b)) == cached;
        let false_alarm = is_right.then_some("the cached one is right: HotSpot is misled by nodes of equal depth");
        IdomCheck { computed: meet_paths(&|a, b| common_by_depth(structure, a, b)), cached, false_alarm }
    }
}

/// C2 gives a new node the depth of its idom, and can't see two chains meet among nodes of one depth.
fn common_by_depth(structure: &Structure, first: NodeId, second: NodeId) -> Option<NodeId> {
    let (dominators, depth) = (&structure.dominators, |id| structure.flow.graph.node(id).placement.dom_depth);
    let common = dominators.common(first, second)?;
    let arrives_level = |from| {
        let last_step = dominators.chain(from).take_while(|&id| id != common).last();
        last_step.is_some_and(|id| depth(id).is_some() && depth(id) == depth(common))
    };
    let is_missed = arrives_level(first) && arrives_level(second);
    dominators.chain(common).find(|&id| !is_missed || depth(id) != depth(common))
}
