//! Where a data node may be placed: no earlier than its inputs are known, and no later than its uses need it.
//!
//! Anti-dependences, which can pull a load further up, are not considered.

use super::control_flow::ControlFlow;
use super::dominators::Dominators;
use crate::model::{Edge, Graph, NodeId, NodeRef, Placement, Presence};

/// A place in the control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ctrl {
    At(NodeId),
    /// The node is dead: nothing uses it, or its control can't be reached.
    Nowhere,
    /// The target doesn't hold enough of the graph, or data flows in a circle.
    Unknown,
}

impl Ctrl {
    pub fn node(self) -> Option<NodeId> {
        match self {
            Ctrl::At(id) => Some(id),
            _ => None,
        }
    }
}

/// Where a use by another data node is taken to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsesAt {
    /// At that node's stored control, as C2 takes it.
    StoredCtrl,
    /// As late as that node can be.
    Latest,
}

/// One edge from a node to a user, and the control by which the value must be ready.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub user: NodeId,
    pub input: usize,
    pub spot: Ctrl,
}

/// All nodes' early controls and LCAs, worked out in one pass each.
pub struct Placements<'a> {
    flow: &'a ControlFlow<'a>,
    dominators: &'a Dominators,
    uses_at: UsesAt,
    /// By class.
    is_phi: Vec<bool>,
    early: Vec<Option<Ctrl>>,
    lca: Vec<Ctrl>,
}

impl<'a> Placements<'a> {
    pub fn new(flow: &'a ControlFlow, dominators: &'a Dominators, uses_at: UsesAt) -> Self {
        let graph = flow.graph;
        let is_phi = graph.classes.iter().map(|class| class.is("Phi")).collect();
        let (early, lca) = (vec![None; graph.nodes.len()], Vec::new());
        let mut placements = Placements { flow, dominators, uses_at, is_phi, early, lca };
        let order = placements.place_early();
        placements.place_late(&order);
        placements
    }

    /// The deepest control among those of its inputs. For a control node, the node itself.
    pub fn early(&self, id: NodeId) -> Ctrl {
        self.early[id.position()].unwrap_or(Ctrl::Unknown)
    }

    /// The nearest control that dominates all uses of a data node.
    pub fn lca(&self, id: NodeId) -> Ctrl {
        self.lca[id.position()]
    }

    /// Each edge to a user among the node's outputs, once.
    pub fn uses(&self, id: NodeId) -> Vec<Use> {
        let mut seen = rustc_hash::FxHashSet::default();
        let users = self.graph().node(id).uses().filter(|user| seen.insert(user.id));
        let edges = users.flat_map(|user| {
            let inputs = user.data().inputs.iter().enumerate().filter(move |&(_, &edge)| edge == Edge::To(id));
            inputs.map(move |(input, _)| Use { user: user.id, input, spot: self.use_ctrl(user, input) })
        });
        edges.collect()
    }

    /// Where `user` needs its input of that position. A Phi needs it at the end of the path that it stands for.
    pub fn use_ctrl(&self, user: NodeRef, input: usize) -> Ctrl {
        let stored = &user.placement;
        // C2 takes a node without an entry for dead. A report just doesn't print every entry.
        let lacks_entry = *stored == Placement::default() && user.address.is_some();
        let is_gone = user.presence == Presence::Dead || !user.is_of_roots_generation();
        if is_gone || (lacks_entry && self.uses_at == UsesAt::StoredCtrl) {
            return Ctrl::Nowhere;
        }
        if self.is_phi(user) {
            return match user.input(0) {
                Some(region) if region.presence == Presence::Mentioned || region.damage.is_some() => Ctrl::Unknown,
                Some(region) if input > 0 => self.control(region.required().get(input)),
                _ => Ctrl::Nowhere,
            };
        }
        match (self.flow.contains(user.id), self.uses_at) {
            (true, _) => self.control(user.required().first()),
            (false, UsesAt::StoredCtrl) => stored.ctrl.map_or(Ctrl::Unknown, |ctrl| self.control(Some(&ctrl))),
            (false, UsesAt::Latest) => self.pinned_at(user).unwrap_or(self.lca(user.id)),
        }
    }

    /// The control that a Phi, or a projection of a control node, can't leave.
    pub fn pinned_at(&self, node: NodeRef) -> Option<Ctrl> {
        let is_result = node.projection.is_some() && node.input(0).is_some_and(|tuple| self.flow.contains(tuple.id));
        (is_result || self.is_phi(node)).then(|| self.control(node.required().first()))
    }

    fn graph(&self) -> &'a Graph {
        self.flow.graph
    }

    fn is_phi(&self, node: NodeRef) -> bool {
        node.class.is_some_and(|class| self.is_phi[class.position()])
    }

    fn control(&self, edge: Option<&Edge>) -> Ctrl {
        match edge {
            Some(&Edge::To(id)) if self.dominators.contains(id) => Ctrl::At(id),
            Some(&Edge::To(id)) if self.graph().top == Some(id) => Ctrl::Nowhere,
            Some(&Edge::To(id)) if self.graph().node(id).presence == Presence::Mentioned => Ctrl::Unknown,
            Some(Edge::Wild(_) | Edge::Unreadable(_)) => Ctrl::Unknown,
            _ => Ctrl::Nowhere,
        }
    }

    /// The early control of a node that doesn't take it from its data inputs.
    fn fixed(&self, node: NodeRef) -> Option<Ctrl> {
        // The matcher leaves a constant or a temporary without any input.
        if node.is_top() || (node.presence == Presence::Live && node.required() == [Edge::Null] && !node.is_cfg) {
            Some(self.graph().root().map_or(Ctrl::Unknown, |root| Ctrl::At(root.id)))
        } else if self.flow.contains(node.id) {
            Some(self.control(Some(&Edge::To(node.id))))
        } else if node.presence == Presence::Mentioned || node.damage.is_some() || !node.is_of_roots_generation() {
            Some(Ctrl::Unknown)
        } else {
            self.pinned_at(node)
        }
    }

    /// Returns the nodes, with the fixed ones last and each of the others after its inputs.
    fn place_early(&mut self) -> Vec<NodeId> {
        let graph = self.graph();
        self.early = graph.all().map(|node| self.fixed(node)).collect();
        let fixed: Vec<NodeId> =
            graph.all().map(|node| node.id).filter(|id| self.early[id.position()].is_some()).collect();
        let mut order = Vec::with_capacity(graph.nodes.len());
        let mut pending: Vec<_> = graph.all().map(|node| (node.id, false)).collect();
        while let Some((id, has_inputs_placed)) = pending.pop() {
            let inputs = graph.node(id).data().required();
            if has_inputs_placed {
                let spots = inputs.iter().filter(|&&edge| edge != Edge::Null);
                let spots = spots.map(|edge| edge.node().map_or(Ctrl::Unknown, |input| self.early(input)));
                self.early[id.position()] = Some(spots.reduce(|a, b| self.deeper(a, b)).unwrap_or(Ctrl::Nowhere));
                order.push(id);
            } else if self.early[id.position()].is_none() {
                self.early[id.position()] = Some(Ctrl::Unknown); // what a cycle finds here
                pending.push((id, true));
                pending.extend(inputs.iter().filter_map(|edge| Some((edge.node()?, false))));
            }
        }
        order.extend(fixed);
        order
    }

    /// In a broken graph neither may dominate the other. C2 then goes by depth, and so does this.
    fn deeper(&self, first: Ctrl, second: Ctrl) -> Ctrl {
        let (Ctrl::At(a), Ctrl::At(b)) = (first, second) else {
            return if first == Ctrl::Nowhere || second == Ctrl::Nowhere { Ctrl::Nowhere } else { Ctrl::Unknown };
        };
        let tree = self.dominators;
        let is_root = |id| self.graph().root == Ok(id);
        match (tree.depth(a), tree.depth(b)) {
            (Some(depth_a), Some(depth_b)) if depth_b > depth_a => second,
            (Some(_), Some(_)) => first,
            _ if is_root(a) || tree.dominates(a, b) == Some(true) => second,
            _ if is_root(b) || tree.dominates(b, a) == Some(true) => first,
            _ => Ctrl::Unknown,
        }
    }

    fn place_late(&mut self, order: &[NodeId]) {
        let graph = self.graph();
        let hidden: Vec<bool> =
            graph.all().map(|node| node.presence == Presence::Mentioned || node.damage.is_some()).collect();
        let is_hidden = |edge: &Edge| match *edge {
            Edge::To(user) => hidden[user.position()],
            other => other != Edge::Null,
        };
        let has_hidden_use = |node: NodeRef| {
            !node.is_of_roots_generation() || is_hidden(&Edge::To(node.id)) || node.outputs.iter().any(is_hidden)
        };
        self.lca = graph.all().map(|node| if has_hidden_use(node) { Ctrl::Unknown } else { Ctrl::Nowhere }).collect();
        for user in order.iter().rev().map(|&id| graph.node(id)) {
            for (input, edge) in user.inputs.iter().enumerate() {
                let Some(def) = edge.node().filter(|&def| !self.flow.contains(def)) else { continue };
                self.lca[def.position()] = match (self.lca(def), self.use_ctrl(user, input)) {
                    (Ctrl::Unknown, _) | (_, Ctrl::Unknown) => Ctrl::Unknown,
                    (before, Ctrl::Nowhere) => before,
                    (before, Ctrl::At(here)) => {
                        let common = before.node().map_or(Some(here), |before| self.dominators.common(before, here));
                        common.map_or(Ctrl::Unknown, |common| Ctrl::At(self.flow.before_branch(common)))
                    }
                };
            }
        }
    }
}
