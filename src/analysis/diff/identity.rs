//! Pairs nodes by a number that each carries.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::pairing::{Basis, Pairing};
use crate::model::{Graph, NodeId, NodeRef};
use crate::parallel;

/// C2 hands out again the index of a node that it has just made and dropped, so a few may change their class.
const NODES_PER_MISFIT: usize = 500;

pub fn by_igv_idx(before: &Graph, after: &Graph) -> Option<Pairing> {
    let have_it = [before, after].iter().all(|graph| graph.known().all(|node| node.igv_idx.is_some()));
    have_it.then(|| by_key(Basis::IgvIdx, before, after, |node| Some((node.igv_idx?, node.old))))?.if_consistent()
}

/// A node never moves, and renumbering changes only its index.
pub fn by_address(before: &Graph, after: &Graph) -> Pairing {
    by_key(Basis::Address, before, after, |node| Some((node.address?, false))).pairing
}

pub fn by_index(before: &Graph, after: &Graph) -> Option<Pairing> {
    by_key(Basis::Index, before, after, |node| Some((node.idx.into(), node.old))).if_consistent()
}

/// A number, and whether it is one of those that matching has left behind.
type Key = (u64, bool);

struct Attempt {
    pairing: Pairing,
    /// Nodes with the same key and the same class.
    fits: usize,
    /// Nodes with the same key and another class.
    misfits: usize,
}

impl Attempt {
    fn if_consistent(self) -> Option<Pairing> {
        (self.fits > 0 && self.misfits <= self.fits / NODES_PER_MISFIT).then_some(self.pairing)
    }
}

fn by_key(basis: Basis, before: &Graph, after: &Graph, key: fn(NodeRef) -> Option<Key>) -> Attempt {
    let mut attempt = Attempt { pairing: Pairing::new(basis, before, after), fits: 0, misfits: 0 };
    let (earlier, later) = parallel::both(|| keyed(before, key), || keyed(after, key));
    // In the graph's order, which is that of its memory.
    for (key, old) in before.all().filter_map(|node| Some((key(node)?, node))) {
        let Some(new) = later.get(&key).filter(|_| earlier[&key] == old.id).map(|&id| after.node(id)) else { continue };
        match old.class().zip(new.class()).map(|(old, new)| old.name == new.name) {
            Some(false) => attempt.misfits += 1,
            fits => {
                attempt.fits += usize::from(fits.is_some());
                attempt.pairing.join(old.id, new.id);
            }
        }
    }
    attempt
}

/// Of several nodes with one key, the most current.
fn keyed(graph: &Graph, key: fn(NodeRef) -> Option<Key>) -> FxHashMap<Key, NodeId> {
    let mut nodes = FxHashMap::with_capacity_and_hasher(graph.nodes.len(), FxBuildHasher);
    for (key, node) in graph.all().filter_map(|node| Some((key(node)?, node))) {
        let holder = nodes.entry(key).or_insert(node.id);
        if node.presence < graph.node(*holder).presence {
            *holder = node.id;
        }
    }
    nodes
}
