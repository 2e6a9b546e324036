//! Which node of one graph is which node of the other.

use crate::model::{Graph, NodeId, NodeRef, Presence, Provenance};

/// What the nodes were recognised by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// A debug build's `_igv_idx`.
    IgvIdx,
    /// Their addresses, in two stops of one process.
    Address,
    /// Their indices, in two runs that number their nodes alike.
    Index,
    /// Their classes, constants and neighbours.
    Structure,
}

impl Basis {
    pub fn provenance(self) -> Provenance {
        match self {
            Basis::IgvIdx | Basis::Address => Provenance::Stored,
            Basis::Index | Basis::Structure => Provenance::Inferred,
        }
    }
}

pub struct Pairing {
    pub basis: Basis,
    forward: Vec<Option<NodeId>>,
    backward: Vec<Option<NodeId>>,
}

impl Pairing {
    pub(super) fn new(basis: Basis, before: &Graph, after: &Graph) -> Self {
        Pairing { basis, forward: vec![None; before.nodes.len()], backward: vec![None; after.nodes.len()] }
    }

    /// What a node of the earlier graph has become.
    pub fn later(&self, before: NodeId) -> Option<NodeId> {
        self.forward[before.position()]
    }

    /// What a node of the later graph was.
    pub fn earlier(&self, after: NodeId) -> Option<NodeId> {
        self.backward[after.position()]
    }

    pub fn pairs(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.forward.iter().enumerate().filter_map(|(position, &after)| Some((NodeId::at(position), after?)))
    }

    /// Pairs two nodes unless one is taken, and says whether it did.
    pub(super) fn join(&mut self, before: NodeId, after: NodeId) -> bool {
        let both_free = self.later(before).is_none() && self.earlier(after).is_none();
        if both_free {
            self.forward[before.position()] = Some(after);
            self.backward[after.position()] = Some(before);
        }
        both_free
    }

    /// Which part of the smaller graph has a counterpart with the same inputs. Constants say nothing: all graphs have them.
    pub(super) fn share_intact(&self, before: &Graph, after: &Graph) -> f64 {
        let counts = |node: &NodeRef| node.presence == Presence::Live && !node.is("Con") && !node.is("Parm");
        let is_intact = |old: &NodeRef| {
            let Some(new) = self.later(old.id).map(|id| after.node(id)) else { return false };
            old.defs().map(|def| self.later(def.id)).eq(new.defs().map(|def| Some(def.id)))
        };
        let smaller = before.all().filter(counts).count().min(after.all().filter(counts).count());
        before.all().filter(counts).filter(is_intact).count() as f64 / smaller.max(1) as f64
    }
}
