//! The control nodes and the edges between them, taken from inputs alone: outputs are the first thing to go stale.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::model::{Edge, Graph, NodeId, NodeRef, Presence};

/// What a class means for control flow.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// Control comes in through inputs 1 and up, and not through input 0.
    merges: bool,
    /// After matching, a node can pass control on although `is_CFG` denies it.
    may_pass_control: bool,
    branches: bool,
}

pub struct ControlFlow<'g> {
    pub graph: &'g Graph,
    /// The vertex without a node is [`ControlFlow::entry`].
    pub(super) edges: DiGraph<Option<NodeId>, ()>,
    vertices: Vec<Option<NodeIndex>>,
    traits: Vec<Traits>,
    root: Option<NodeId>,
    gaps: Vec<NodeId>,
}

impl<'g> ControlFlow<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let traits = graph.classes.iter().map(|class| Traits {
            merges: class.is("Region") || class.is("Start"),
            may_pass_control: class.is("Mach") || class.is("Proj"),
            branches: ["MultiBranch", "MachBranch", "MachNullCheck", "MachJump"].iter().any(|name| class.is(name)),
        });
        let mut flow = ControlFlow {
            graph,
            edges: DiGraph::new(),
            vertices: vec![None; graph.nodes.len()],
            traits: traits.collect(),
            root: graph.root().map(|root| root.id),
            gaps: Vec::new(),
        };
        flow.edges.add_node(None);
        let controls = graph.all().filter(|node| node.is_cfg && node.is_of_roots_generation());
        for id in flow.root.into_iter().chain(controls.map(|node| node.id)) {
            flow.add(id);
        }
        let mut next = 1;
        while next < flow.edges.node_count() {
            flow.link(NodeIndex::new(next));
            next += 1;
        }
        flow
    }

    fn add(&mut self, id: NodeId) -> NodeIndex {
        *self.vertices[id.position()].get_or_insert_with(|| self.edges.add_node(Some(id)))
    }

    fn traits(&self, node: NodeRef) -> Traits {
        node.class.map_or(Traits::default(), |class| self.traits[class.position()])
    }

    fn link(&mut self, vertex: NodeIndex) {
        let Some(node) = self.edges[vertex].map(|id| self.graph.node(id)) else { return };
        let is_root = Some(node.id) == self.root;
        let (first, count) = if is_root || self.traits(node).merges { (1, usize::MAX) } else { (0, 1) };
        let mut is_gap = node.presence == Presence::Mentioned || (node.damage.is_some() && node.inputs.is_empty());
        for &edge in node.data().required().iter().skip(first).take(count) {
            is_gap |= matches!(edge, Edge::Wild(_) | Edge::Unreadable(_));
            let Some(from) = self.graph.follow(edge).filter(|&from| self.can_precede(from)) else { continue };
            let from = self.add(from.id);
            if !is_root && from != vertex {
                self.edges.add_edge(from, vertex, ());
            }
        }
        if is_root || is_gap {
            self.edges.add_edge(self.entry(), vertex, ());
            self.gaps.extend((!is_root).then_some(node.id));
        }
    }

    fn can_precede(&self, node: NodeRef) -> bool {
        !node.is_top() && (node.is_cfg || node.presence == Presence::Mentioned || self.traits(node).may_pass_control)
    }

    /// Stands before Root, and before every node whose predecessors are not all known.
    pub(super) fn entry(&self) -> NodeIndex {
        NodeIndex::new(0)
    }

    pub(super) fn vertex(&self, id: NodeId) -> Option<NodeIndex> {
        self.vertices[id.position()]
    }

    /// Whether control passes through the node. Unlike `is_CFG`, this holds for Mach branches and calls too.
    pub fn contains(&self, id: NodeId) -> bool {
        self.vertex(id).is_some()
    }

    /// The control nodes whose predecessors the target doesn't hold, and that lead on to others.
    pub fn gaps(&self) -> impl Iterator<Item = NodeId> {
        self.gaps.iter().copied().filter(|&id| self.successors(id).next().is_some())
    }

    /// Root has none: the edges from the exits back to it are left out.
    pub fn predecessors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.neighbours(id, Incoming)
    }

    pub fn successors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.neighbours(id, Outgoing)
    }

    fn neighbours(&self, id: NodeId, direction: petgraph::Direction) -> impl Iterator<Item = NodeId> {
        let vertices = self.vertex(id).into_iter().flat_map(move |at| self.edges.neighbors_directed(at, direction));
        vertices.filter_map(|vertex| self.edges[vertex])
    }

    /// Nothing can be placed between a branch and its projections, so a branch stands for the control before it.
    pub fn before_branch(&self, id: NodeId) -> NodeId {
        let node = self.graph.node(id);
        node.input(0).filter(|_| self.traits(node).branches).map_or(id, |before| before.id)
    }
}
