//! Tells this compilation's nodes from dead ones, from those that matching has left behind, and from strangers.

use super::DeadList;
use crate::hotspot::{Arena, Object};
use crate::model::{Absence, Fact, Presence};

/// What a build doesn't describe is taken to hold no surprise.
pub struct Census {
    /// The node arena and the old one.
    arenas: Option<(Arena, Arena)>,
    /// `Compile::_dead_node_list`, a bit for each index.
    dead: Vec<u8>,
    has_matched: bool,
}

impl Census {
    pub fn new(compile: Object, has_matched: bool) -> Self {
        let read = |(new, old)| Ok::<_, Absence>((Arena::read(new)?, Arena::read(old)?));
        // Arenas that hold neither Root nor top are damaged, and would make a stranger of every node.
        let is_credible = |(new, old): &(Arena, Arena)| {
            let known = ["_root", "_top"].into_iter().filter_map(|field| compile.uint(field).ok());
            known.into_iter().any(|address| new.contains(address) || old.contains(address))
        };
        let arenas = node_arenas(compile).and_then(read).ok().filter(is_credible);
        // In the back end a node may take over the index of one that it replaces, as a short branch does.
        let dead =
            if has_matched { Vec::new() } else { DeadList::of(compile).and_then(DeadList::bits).unwrap_or_default() };
        Census { arenas, dead, has_matched }
    }

    /// Whether HotSpot would print an `o` before the node's index.
    pub fn is_old(&self, address: u64) -> bool {
        self.has_matched && self.arenas.as_ref().is_some_and(|(new, _)| !new.contains(address))
    }

    /// `Detached` stands until Root is found to lead to the node.
    pub fn presence(&self, address: u64, idx: u32) -> Presence {
        let is_listed_dead = self.dead.get(idx as usize / 8).is_some_and(|byte| byte >> (idx % 8) & 1 == 1);
        match &self.arenas {
            Some((new, old)) if !new.contains(address) && !old.contains(address) => Presence::Foreign,
            _ if is_listed_dead => Presence::Dead,
            _ => Presence::Detached,
        }
    }
}

/// The node arena and the old one. Newer JDKs swap two arenas where older ones move the chunks.
pub fn node_arenas(compile: Object) -> Fact<(Object, Object)> {
    let new = compile.get("_node_arena")?;
    let is_first = compile.address_of("_node_arena_one") == Ok(new.address);
    let other = if is_first { "_node_arena_two" } else { "_node_arena_one" };
    Ok((new, compile.get(compile.either(&["_old_arena", other]))?))
}
