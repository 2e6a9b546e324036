//! What a compilation's nodes, loops and blocks share: the model, and what has been worked out from it so far.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::memory::Memory;
use crate::analysis::node_locations::NodeLocations;
use crate::analysis::structure::Structure;
use crate::error::Result;
use crate::model::{Block, BlockName, Evidence, LoopTree, NodeId, Provenance, block_positions};
use crate::session::{Directory, Focus, Reference};

#[derive(Clone)]
pub struct SharedCompilation {
    caches: Arc<Caches>,
    pub memory: Arc<Memory>,
}

struct Caches {
    focus: Focus,
    /// `None`: as the commands choose.
    provenance: Option<Provenance>,
    node_count: OnceLock<usize>,
    locations: OnceLock<NodeLocations>,
    references: OnceLock<Directory>,
    block_of_node: OnceLock<FxHashMap<NodeId, usize>>,
    block_by_name: OnceLock<FxHashMap<BlockName, usize>>,
    recomputed: OnceLock<SharedCompilation>,
}

impl Deref for SharedCompilation {
    type Target = Focus;

    fn deref(&self) -> &Focus {
        &self.caches.focus
    }
}

impl SharedCompilation {
    pub fn new(
        evidence: &Arc<Evidence>,
        memory: &Arc<Memory>,
        position: usize,
        provenance: Option<Provenance>,
    ) -> Self {
        let caches = Arc::new(Caches {
            focus: Focus { evidence: evidence.clone(), position },
            provenance,
            node_count: OnceLock::new(),
            locations: OnceLock::new(),
            references: OnceLock::new(),
            block_of_node: OnceLock::new(),
            block_by_name: OnceLock::new(),
            recomputed: OnceLock::new(),
        });
        SharedCompilation { caches, memory: memory.clone() }
    }

    /// The same for a compilation and its recomputed view, and for nothing else.
    pub fn identity(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.evidence).addr(), self.position)
    }

    pub fn recomputed(&self) -> SharedCompilation {
        if self.locations().provenance == Provenance::Recomputed {
            return self.clone();
        }
        self.caches
            .recomputed
            .get_or_init(|| {
                SharedCompilation::new(&self.evidence, &self.memory, self.position, Some(Provenance::Recomputed))
            })
            .clone()
    }

    /// The view in which the ids of C2's own loop tree hold.
    pub fn stored(&self) -> SharedCompilation {
        if self.locations().provenance == Provenance::Stored {
            return self.clone();
        }
        SharedCompilation::new(&self.evidence, &self.memory, self.position, Some(Provenance::Stored))
    }

    pub fn locations(&self) -> &NodeLocations {
        let structure = match self.caches.provenance {
            None => Structure::of,
            Some(Provenance::Stored) => Structure::stored,
            Some(_) => Structure::recomputed,
        };
        self.caches.locations.get_or_init(|| NodeLocations::new(structure(self.compilation())))
    }

    pub fn node_count(&self) -> Result<usize> {
        let graph = self.require_graph()?;
        Ok(*self.caches.node_count.get_or_init(|| graph.known().count()))
    }

    pub fn tree(&self) -> Result<&LoopTree> {
        self.locations().tree.as_ref().map_err(|why| why.blocks("the loop tree"))
    }

    /// Takes constant time for a node that exists, since a script may look up every one.
    pub fn find(&self, reference: Reference) -> Result<NodeId> {
        self.caches.references.get_or_init(|| Directory::of(self.graph())).find(reference, self.graph())
    }

    /// Empty where there is no schedule.
    pub fn blocks(&self) -> &[Block] {
        self.compilation().schedule.as_ref().map_or(&[], |schedule| &schedule.blocks)
    }

    pub fn block_of(&self, id: NodeId) -> Option<usize> {
        self.caches.block_of_node.get_or_init(|| block_positions(self.blocks())).get(&id).copied()
    }

    pub fn block_named(&self, name: BlockName) -> Option<usize> {
        let by_name = || self.blocks().iter().enumerate().map(|(position, block)| (block.name, position)).collect();
        self.caches.block_by_name.get_or_init(by_name).get(&name).copied()
    }
}

/// Makes a handle comparable and hashable by its `key()`.
macro_rules! identified_by_key {
    ($handle:ty) => {
        impl PartialEq for $handle {
            fn eq(&self, other: &Self) -> bool {
                self.key() == other.key()
            }
        }

        impl std::hash::Hash for $handle {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.key().hash(state);
            }
        }
    };
}
pub(super) use identified_by_key;
