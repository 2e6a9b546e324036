//! Where one node stands in the control flow: all that `idom` says of it.

use super::dominators::{Above, Dominators};
use super::placement::{Ctrl, Placements, Use};
use super::structure::Structure;
use crate::model::{Compilation, Edge, LoopId, NodeId, NodeRef};

pub struct DominanceInfo {
    pub node: NodeId,
    /// The node itself, or the control at which a data node stands: the stored one, or else its early control.
    pub control: Option<NodeId>,
    /// The dominators of `control`, nearest first, up to Start as HotSpot lists them.
    pub chain: Vec<NodeId>,
    /// What lies above the end of the chain, if that is not Start.
    pub break_off: Option<Above>,
    pub in_loop: Option<LoopId>,
    /// For a data node.
    pub window: Option<PlacementRange>,
}

/// The stretch of control flow in which a data node may be placed.
pub struct PlacementRange {
    pub ctrl: Option<Edge>,
    pub early: Ctrl,
    pub lca: Ctrl,
    pub uses: Vec<Use>,
    /// The controls at which the node is used, though its early control doesn't dominate them.
    pub undominated: Vec<NodeId>,
}

impl<'c> Structure<'c> {
    /// As [`Structure::of`], unless C2 has yet to store something for one of these nodes.
    pub fn about(compilation: &'c Compilation, nodes: &[NodeId]) -> Self {
        let stored = Structure::of(compilation);
        let will_do = !stored.can_be_recomputed() || nodes.iter().all(|&id| stored.is_placed(id));
        if will_do { stored } else { Structure::recomputed(compilation) }
    }

    /// Whether this is what C2 stores, and the graph is whole enough to give a second answer.
    pub fn can_be_recomputed(&self) -> bool {
        self.is_stored() && !self.flow.graph.is_partial()
    }

    /// False for a node that is too new to have a stored control or dominator.
    pub fn is_placed(&self, id: NodeId) -> bool {
        let ctrl = self.flow.graph.node(id).placement.ctrl.map_or(Some(id), Edge::node);
        ctrl.is_none_or(|ctrl| self.dominators.contains(ctrl))
    }

    fn is_data(&self, id: NodeId) -> bool {
        !self.flow.contains(id) && !self.dominators.contains(id)
    }

    /// Where a node's dominator chain begins: see [`DominanceInfo::control`].
    pub fn chain_start(&self, placements: &Placements, node: NodeRef) -> Option<NodeId> {
        if !self.is_data(node.id) {
            return Some(node.id);
        }
        self.control_of(placements, node.id).or_else(|| early(self, placements, node).node())
    }
}

impl DominanceInfo {
    pub fn of(structure: &Structure, placements: &Placements, node: NodeRef) -> Self {
        let dominators = &structure.dominators;
        let control = structure.chain_start(placements, node);
        let window = structure.is_data(node.id).then(|| PlacementRange::of(structure, placements, node));
        let chain = control.map(|control| chain_to_start(structure, control)).unwrap_or_default();
        let end = chain.last().copied().or(control).filter(|&end| !node.graph.node(end).is("Start"));
        DominanceInfo {
            node: node.id,
            control,
            break_off: end.and_then(|end| dominators.above(end)).filter(|&above| above != Above::Nothing),
            chain,
            in_loop: control.and_then(|control| structure.loop_of(control)),
            window,
        }
    }
}

fn chain_to_start(structure: &Structure, control: NodeId) -> Vec<NodeId> {
    let step = |&id: &NodeId| structure.dominators.idom(id).filter(|_| !structure.flow.graph.node(id).is("Start"));
    std::iter::successors(Some(control), step).skip(1).collect()
}

impl PlacementRange {
    fn of(structure: &Structure, placements: &Placements, node: NodeRef) -> Self {
        let early = early(structure, placements, node);
        let uses = placements.uses(node.id);
        let ctrl = node.placement.ctrl.filter(|_| structure.is_stored());
        // A report may lack the inputs, but then C2 had got as far as the early control and printed that.
        let definition = early.node().or(ctrl.and_then(Edge::node));
        let is_undominated =
            |&at: &NodeId| definition.and_then(|def| structure.dominators.dominates(def, at)) == Some(false);
        let mut undominated: Vec<NodeId> =
            uses.iter().filter_map(|each| each.spot.node()).filter(is_undominated).collect();
        undominated.sort();
        undominated.dedup();
        PlacementRange { ctrl, early, lca: placements.lca(node.id), uses, undominated }
    }
}

fn early(structure: &Structure, placements: &Placements, node: NodeRef) -> Ctrl {
    match placements.early(node.id) {
        Ctrl::Unknown => early_despite_gaps(structure, placements, node).map_or(Ctrl::Unknown, Ctrl::At),
        known => known,
    }
}

/// A report seldom shows all that a node depends on. But an input can't be early below its stored control, so one
/// whose early control is known decides if all the others are placed above it.
fn early_despite_gaps(structure: &Structure, placements: &Placements, node: NodeRef) -> Option<NodeId> {
    if !structure.is_stored() || node.damage.is_some() || placements.pinned_at(node).is_some() {
        return None;
    }
    let inputs = || node.data().required().iter().filter(|&&edge| edge != Edge::Null).map(|edge| edge.node());
    let latest = |input: NodeId| placements.early(input).node().or(structure.control_of(placements, input));
    let latest: Vec<NodeId> = inputs().map(|input| latest(input?)).collect::<Option<_>>()?;
    let is_deepest = |&early: &NodeId| latest.iter().all(|&at| structure.dominators.dominates(at, early) == Some(true));
    inputs().filter_map(|input| placements.early(input?).node()).find(is_deepest)
}

/// How two controls relate. `None`: not known.
pub struct Relation {
    pub first_dominates: Option<bool>,
    pub second_dominates: Option<bool>,
    pub common: Option<NodeId>,
}

impl Relation {
    pub fn of(dominators: &Dominators, first: &DominanceInfo, second: &DominanceInfo) -> Self {
        let both = first.control.zip(second.control).filter(|&(a, b)| dominators.contains(a) && dominators.contains(b));
        Relation {
            first_dominates: both.and_then(|(a, b)| dominators.dominates(a, b)),
            second_dominates: both.and_then(|(a, b)| dominators.dominates(b, a)),
            common: both.and_then(|(a, b)| dominators.common(a, b)),
        }
    }
}

/// The nodes of a stored chain for which the control flow now gives another idom, each with that one.
pub fn disagreements(structure: &Structure, info: &DominanceInfo) -> Vec<(NodeId, NodeId)> {
    if !structure.is_stored() {
        return Vec::new();
    }
    let (flow, recomputed) = (&structure.flow, Dominators::recomputed(&structure.flow));
    let differs = |id: NodeId| {
        let (stored, actual) = (structure.dominators.idom(id)?, recomputed.idom(id)?);
        // C2 takes a branch and the control before it for the same place.
        (flow.before_branch(stored) != flow.before_branch(actual)).then_some((id, actual))
    };
    info.control.iter().chain(&info.chain).filter_map(|&id| differs(id)).collect()
}
