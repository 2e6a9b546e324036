//! Where every node lies, worked out once and kept: for pictures, `diff` and scripts, which ask about all nodes.
//!
//! All are stored or all are recomputed, so that a stale entry is never papered over.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::dominators::Dominators;
use super::structure::Structure;
use crate::model::{Compilation, Fact, LoopId, LoopTree, NodeId, Provenance};

pub struct NodeLocations {
    pub provenance: Provenance,
    pub tree: Fact<LoopTree>,
    pub dominators: Dominators,
    /// By node. A control node is its own control.
    controls: Vec<Option<NodeId>>,
    /// By control node.
    loops: Vec<Option<LoopId>>,
    /// Sorted, so that a loop's nodes and those of the loops in it stand together.
    by_loop: OnceLock<Vec<(LoopId, NodeId)>>,
}

impl NodeLocations {
    pub fn of(compilation: &Compilation) -> Self {
        Self::new(Structure::of(compilation))
    }

    /// When recomputing, a data node is put at the earliest control that its inputs allow.
    pub fn new(structure: Structure) -> Self {
        let graph = structure.flow.graph;
        NodeLocations {
            provenance: structure.provenance,
            controls: structure.controls(),
            loops: graph.all().map(|node| structure.loop_of(node.id)).collect(),
            tree: structure.tree.map(Cow::into_owned),
            dominators: structure.dominators,
            by_loop: OnceLock::new(),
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
        let by_loop = self.by_loop.get_or_init(|| {
            let all = (0..self.controls.len()).map(NodeId::at);
            let mut pairs: Vec<_> = all.filter_map(|id| Some((self.loop_of(id)?, id))).collect();
            pairs.sort_unstable();
            pairs
        });
        let count = self.tree.as_ref().map_or(0, |tree| tree.subtree(outer).count());
        let start_of = |position| by_loop.partition_point(|(own, _)| own.position() < position);
        by_loop[start_of(outer.position())..start_of(outer.position() + count)].iter().map(|&(_, id)| id).collect()
    }
}
