//! Where every node lies, worked out once and kept: for pictures, `diff` and scripts, which ask about all nodes.
//!
//! All are stored or all are recomputed, so that a stale entry is never papered over.

use std::borrow::Cow;

use super::dominators::Dominators;
use super::structure::Structure;
use crate::model::{Compilation, Edge, Fact, LoopId, LoopTree, NodeId, NodeRef, Provenance};

pub struct NodeLocations {
    pub provenance: Provenance,
    pub tree: Fact<LoopTree>,
    pub dominators: Dominators,
    /// By node. A control node is its own control.
    controls: Vec<Option<NodeId>>,
    /// By control node.
    loops: Vec<Option<LoopId>>,
}

impl NodeLocations {
    /// What C2 holds, if it holds a loop tree or a report prints its tables.
    pub fn of(compilation: &Compilation) -> Self {
        let graph = &compilation.graph;
        if compilation.loops.is_err() && graph.nodes.iter().all(|node| node.placement.idom.is_none()) {
            return Self::recomputed(compilation);
        }
        let control =
            |node: NodeRef| if node.is_cfg { Some(node.id) } else { node.placement.ctrl.and_then(Edge::node) };
        NodeLocations {
            provenance: Provenance::Stored,
            tree: compilation.loops.clone(),
            dominators: Dominators::stored(graph),
            controls: graph.all().map(control).collect(),
            loops: graph.nodes.iter().map(|node| node.placement.in_loop).collect(),
        }
    }

    /// A data node is put at the earliest control that its inputs allow.
    pub fn recomputed(compilation: &Compilation) -> Self {
        let (graph, structure) = (&compilation.graph, Structure::recomputed(compilation));
        let placements = structure.placements();
        NodeLocations {
            provenance: Provenance::Recomputed,
            controls: graph.all().map(|node| structure.control_of(&placements, node.id)).collect(),
            loops: graph.all().map(|node| structure.loop_of(node.id)).collect(),
            tree: structure.tree.map(Cow::into_owned),
            dominators: structure.dominators,
        }
    }

    pub fn control(&self, id: NodeId) -> Option<NodeId> {
        self.controls[id.position()]
    }

    /// The innermost loop around the node, which may be the whole method.
    pub fn loop_of(&self, id: NodeId) -> Option<LoopId> {
        self.loops[self.control(id)?.position()]
    }

    /// The nodes of `outer` and of the loops inside it.
    pub fn nodes_in(&self, outer: LoopId) -> Vec<NodeId> {
        let count = self.tree.as_ref().map_or(0, |tree| tree.subtree(outer).count());
        let inside = outer..LoopId::at(outer.position() + count);
        let all = (0..self.controls.len()).map(NodeId::at);
        all.filter(|&id| self.loop_of(id).is_some_and(|own| inside.contains(&own))).collect()
    }
}
