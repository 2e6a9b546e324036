//! Dominator trees, stored or recomputed, behind the same questions. `None` always means "not known".
//!
//! Where the target holds only a part of the graph the tree is a forest, and each of its pieces is exact.

mod lengauer_tarjan;

use self::lengauer_tarjan::immediate_dominators;
use super::control_flow::ControlFlow;
use crate::model::{Graph, NodeId, NodeRef, Provenance};

/// What lies above a control node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Above {
    Idom(NodeId),
    /// The node is Root.
    Nothing,
    /// The target doesn't hold it.
    Unknown,
    /// Its stored idom is this node, which it dominates in turn.
    Cycle(NodeId),
}

type Link = Option<(Above, Provenance)>;

#[derive(Clone, Copy)]
struct TreePosition {
    /// The top of its piece of the forest.
    top: NodeId,
    depth: u32,
    /// A further ancestor, chosen so that any ancestor is a logarithmic number of steps away.
    jump: NodeId,
    /// Its number in preorder, and the first number past its descendants.
    span: (u32, u32),
}

/// Linked lists, by node.
struct Children {
    first: Vec<Option<NodeId>>,
    next: Vec<Option<NodeId>>,
}

impl Children {
    fn of(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.first[id.position()], |child| self.next[child.position()])
    }
}

pub struct Dominators {
    links: Vec<Link>,
    positions: Vec<Option<TreePosition>>,
}

impl Dominators {
    /// Recomputed. Of a report that holds only some nodes: the chains that it prints, and recomputed links beside them.
    pub fn of(flow: &ControlFlow) -> Self {
        if !flow.graph.is_partial() {
            return Self::recomputed(flow);
        }
        let both = stored_links(flow.graph).into_iter().zip(recomputed_links(flow));
        Self::index(both.map(|(stored, recomputed)| stored.or(recomputed)).collect())
    }

    pub fn recomputed(flow: &ControlFlow) -> Self {
        Self::index(recomputed_links(flow))
    }

    /// What the live `PhaseIdealLoop` holds, right or wrong.
    pub fn stored(graph: &Graph) -> Self {
        Self::index(stored_links(graph))
    }

    /// False for a data node, and for a control node that Root doesn't lead to.
    pub fn contains(&self, id: NodeId) -> bool {
        self.links[id.position()].is_some()
    }

    pub fn above(&self, id: NodeId) -> Option<Above> {
        self.links[id.position()].map(|(above, _)| above)
    }

    /// How the link from this node to its idom is known.
    pub fn provenance(&self, id: NodeId) -> Option<Provenance> {
        self.links[id.position()].map(|(_, provenance)| provenance)
    }

    pub fn idom(&self, id: NodeId) -> Option<NodeId> {
        match self.above(id)? {
            Above::Idom(idom) => Some(idom),
            _ => None,
        }
    }

    /// The node, its idom, and so on upward.
    pub fn chain(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.idom(id))
    }

    /// Counted as C2 counts, from 1 for Root; unknown if the chain ends before Root.
    pub fn depth(&self, id: NodeId) -> Option<u32> {
        self.positions[id.position()].filter(|position| self.is_rooted(position)).map(|position| position.depth)
    }

    fn is_rooted(&self, position: &TreePosition) -> bool {
        self.above(position.top) == Some(Above::Nothing)
    }

    /// A node dominates itself. Takes constant time.
    pub fn dominates(&self, dominator: NodeId, node: NodeId) -> Option<bool> {
        let position = self.positions[node.position()]?;
        match self.positions[dominator.position()].filter(|other| other.top == position.top) {
            Some(other) => Some((other.span.0..other.span.1).contains(&position.span.0)),
            None => self.is_rooted(&position).then_some(false),
        }
    }

    /// The nearest node that dominates both. Takes logarithmic time.
    pub fn common(&self, first: NodeId, second: NodeId) -> Option<NodeId> {
        let mut at = first;
        while !self.dominates(at, second)? {
            let jump = self.positions[at.position()]?.jump;
            at = if jump == at || self.dominates(jump, second)? { self.idom(at)? } else { jump };
        }
        Some(at)
    }

    fn index(mut links: Vec<Link>) -> Self {
        let mut children = Children { first: vec![None; links.len()], next: vec![None; links.len()] };
        for position in 0..links.len() {
            if let Some((Above::Idom(idom), provenance)) = links[position] {
                children.next[position] = children.first[idom.position()].replace(NodeId::at(position));
                links[idom.position()].get_or_insert((Above::Unknown, provenance));
            }
        }
        let mut tree = Dominators { positions: vec![None; links.len()], links };
        let (mut number, mut seen) = (0, vec![false; tree.links.len()]);
        for id in (0..tree.links.len()).map(NodeId::at) {
            if tree.contains(id) && tree.positions[id.position()].is_none() {
                let top = tree.find_top(id, &mut seen);
                tree.number(top, &children, &mut number);
            }
        }
        tree
    }

    /// Cuts the cycle that a stored chain may run into.
    fn find_top(&mut self, mut id: NodeId, seen: &mut [bool]) -> NodeId {
        while let Some(idom) = self.idom(id) {
            seen[id.position()] = true;
            if seen[idom.position()] {
                self.links[id.position()] = Some((Above::Cycle(idom), Provenance::Stored));
                break;
            }
            id = idom;
        }
        id
    }

    fn number(&mut self, top: NodeId, children: &Children, number: &mut u32) {
        let mut pending = vec![(top, true)];
        while let Some((id, is_entering)) = pending.pop() {
            if !is_entering {
                self.positions[id.position()].iter_mut().for_each(|position| position.span.1 = *number);
                continue;
            }
            let (depth, jump) = self.idom(id).and_then(|idom| self.below(idom)).unwrap_or((1, id));
            self.positions[id.position()] = Some(TreePosition { top, depth, jump, span: (*number, *number) });
            *number += 1;
            pending.push((id, false));
            pending.extend(children.of(id).filter(|&child| child != top).map(|child| (child, true)));
        }
    }

    /// The depth and jump of a child of `idom`. Two jumps of equal length merge into one (Myers, 1983).
    fn below(&self, idom: NodeId) -> Option<(u32, NodeId)> {
        let near = self.positions[idom.position()]?;
        let middle = self.positions[near.jump.position()]?;
        let far = self.positions[middle.jump.position()]?;
        Some((near.depth + 1, if near.depth - middle.depth == middle.depth - far.depth { middle.jump } else { idom }))
    }
}

fn stored_links(graph: &Graph) -> Vec<Link> {
    let link = |node: NodeRef| match node.placement.idom {
        _ if Some(node) == graph.root() => Some(Above::Nothing),
        idom => idom.map(|idom| idom.node().map_or(Above::Unknown, Above::Idom)),
    };
    graph.all().map(|node| Some((link(node)?, Provenance::Stored))).collect()
}

fn recomputed_links(flow: &ControlFlow) -> Vec<Link> {
    let idoms = immediate_dominators(&flow.edges, flow.entry());
    let link = |id| match flow.edges[idoms[flow.vertex(id)?.index()]?] {
        Some(idom) => Some(Above::Idom(idom)),
        None if flow.graph.root == Ok(id) => Some(Above::Nothing),
        None => Some(Above::Unknown),
    };
    flow.graph.all().map(|node| Some((link(node.id)?, Provenance::Recomputed))).collect()
}
