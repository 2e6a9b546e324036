//! A compilation's dominators, loops and placement from one source: what C2 stores, or else the control flow.

use std::borrow::Cow;
use std::cell::LazyCell;

use super::control_flow::ControlFlow;
use super::dominators::Dominators;
use super::loops::Loops;
use super::placement::{Ctrl, Placements, UsesAt};
use crate::model::{Absence, Compilation, Edge, Fact, LoopId, LoopTree, NodeId, Provenance};

pub struct Structure<'c> {
    pub flow: ControlFlow<'c>,
    pub dominators: Dominators,
    /// Of the dominators and the loops. For a part of a graph, [`Dominators::provenance`] tells it link by link.
    pub provenance: Provenance,
    pub tree: Fact<Cow<'c, LoopTree>>,
    innermost: Vec<Option<LoopId>>,
}

/// The control edges that close a loop, and those that leave it.
#[derive(Clone, Default)]
pub struct LoopEdges {
    /// The predecessors of its head that lie in it.
    pub back_from: Vec<NodeId>,
    /// From a node in it, or in an inner loop, to one that is known to lie outside.
    pub exits: Vec<(NodeId, NodeId)>,
}

impl<'c> Structure<'c> {
    /// Stored if C2 holds dominators just now, or holds a tree that the known nodes could not give; else recomputed.
    pub fn of(compilation: &'c Compilation) -> Self {
        let holds_dominators = compilation.graph.nodes.iter().any(|node| node.placement.idom.is_some());
        let holds_the_only_tree = compilation.loops.is_ok() && compilation.graph.is_partial();
        if holds_dominators || holds_the_only_tree { Self::stored(compilation) } else { Self::recomputed(compilation) }
    }

    pub fn stored(compilation: &'c Compilation) -> Self {
        let graph = &compilation.graph;
        let flow = ControlFlow::new(graph);
        Structure {
            dominators: if graph.is_partial() { Dominators::of(&flow) } else { Dominators::stored(graph) },
            flow,
            provenance: Provenance::Stored,
            tree: compilation.loops.as_ref().map(Cow::Borrowed).map_err(Absence::clone),
            innermost: graph.nodes.iter().map(|node| node.placement.in_loop).collect(),
        }
    }

    pub fn recomputed(compilation: &'c Compilation) -> Self {
        let flow = ControlFlow::new(&compilation.graph);
        let dominators = Dominators::recomputed(&flow);
        let loops = Loops::recompute(&flow, &dominators);
        let innermost = flow.graph.all().map(|node| loops.as_ref().ok()?.of(node.id)).collect();
        let tree = loops.map(|loops| Cow::Owned(loops.tree));
        Structure { flow, dominators, provenance: Provenance::Recomputed, tree, innermost }
    }

    pub fn is_stored(&self) -> bool {
        self.provenance == Provenance::Stored
    }

    /// Takes time in proportion to the whole graph.
    pub fn placements(&self) -> Placements<'_> {
        Placements::new(
            &self.flow,
            &self.dominators,
            if self.is_stored() { UsesAt::StoredCtrl } else { UsesAt::Latest },
        )
    }

    /// A control node itself. For a data node its stored control or, when recomputing, its early control.
    pub fn control_of(&self, placements: &Placements, id: NodeId) -> Option<NodeId> {
        self.control_by(id, || placements.early(id))
    }

    /// [`Self::control_of`] every node.
    pub fn controls(&self) -> Vec<Option<NodeId>> {
        let placements = LazyCell::new(|| self.placements());
        self.flow.graph.all().map(|node| self.control_by(node.id, || placements.early(node.id))).collect()
    }

    fn control_by(&self, id: NodeId, early: impl FnOnce() -> Ctrl) -> Option<NodeId> {
        match self.flow.graph.node(id).placement.ctrl {
            Some(ctrl) if self.is_stored() => Edge::node(ctrl),
            _ if self.flow.contains(id) => Some(id),
            _ if self.is_stored() => None,
            _ => early().node(),
        }
    }

    /// The innermost loop of a control node.
    pub fn loop_of(&self, control: NodeId) -> Option<LoopId> {
        self.innermost[control.position()]
    }

    /// By loop.
    pub fn loop_edges(&self) -> Vec<LoopEdges> {
        let Ok(tree) = &self.tree else { return Vec::new() };
        let mut edges = vec![LoopEdges::default(); tree.loops.len()];
        let lies_in = |inner: LoopId, outer: LoopId| tree.enclosing(inner).any(|id| id == outer);
        for (from, inner) in self.flow.graph.all().filter_map(|node| Some((node.id, self.loop_of(node.id)?))) {
            for to in self.flow.successors(from) {
                for id in tree.enclosing(inner) {
                    if tree.get(id).head == Edge::To(to) {
                        edges[id.position()].back_from.push(from);
                        break;
                    } else if self.loop_of(to).is_none_or(|other| lies_in(other, id)) {
                        break;
                    }
                    edges[id.position()].exits.push((from, to));
                }
            }
        }
        edges
    }
}
