//! Tells this compilation's nodes from dead ones, from those that matching has left behind, and from foreign ones.

use std::ops::Range;

use super::DeadList;
use crate::hotspot::{Arena, Object};
use crate::model::{Absence, Fact, Graph, Node, NodeId, Presence, SideTables};

/// Without the arenas no node is called foreign, and without the list none is called dead.
pub struct NodeLiveness {
    /// The node arena and the old one.
    arenas: Fact<(Arena, Arena)>,
    /// `Compile::_dead_node_list`, a bit for each index.
    dead: Fact<Vec<u8>>,
    has_matched: bool,
}

impl NodeLiveness {
    pub fn new(compile: Object, has_matched: bool) -> Self {
        let read = |(new, old)| Ok::<_, Absence>((Arena::read(new)?, Arena::read(old)?));
        // Arenas that hold neither Root nor top are damaged, and would make every node foreign.
        let is_credible = |(new, old): &(Arena, Arena)| {
            let known = ["_root", "_top"].into_iter().filter_map(|field| compile.uint(field).ok());
            known.into_iter().any(|address| new.contains(address) || old.contains(address))
        };
        let arenas = node_arenas(compile).and_then(read).and_then(|arenas| match is_credible(&arenas) {
            true => Ok(arenas),
            false => Err(Absence::invalid("they hold neither Root nor top")),
        });
        // In the back end a node may take over the index of one that it replaces, as a short branch does.
        let dead = if has_matched { Err(Absence::NotInPhase) } else { DeadList::of(compile).and_then(DeadList::bits) };
        NodeLiveness { arenas, dead, has_matched }
    }

    pub fn note_what_was_read(&self, tables: &mut SideTables) {
        tables.arenas = self.arenas.as_ref().map(drop).map_err(Clone::clone);
        tables.dead_list = self.dead.as_ref().map(drop).map_err(Clone::clone);
    }

    /// Whether HotSpot would print an `o` before the node's index.
    pub fn is_old(&self, address: u64) -> bool {
        self.has_matched && self.arenas.as_ref().is_ok_and(|(new, _)| !new.contains(address))
    }

    /// `Detached` stands until Root is found to lead to the node.
    pub fn presence(&self, address: u64, idx: u32) -> Presence {
        let is_listed_dead = self
            .dead
            .as_ref()
            .ok()
            .and_then(|dead| dead.get(idx as usize / 8))
            .is_some_and(|byte| byte >> (idx % 8) & 1 == 1);
        match &self.arenas {
            Ok((new, old)) if !new.contains(address) && !old.contains(address) => Presence::Foreign,
            _ if is_listed_dead => Presence::Dead,
            _ => Presence::Detached,
        }
    }
}

/// The inputs through which Root may lead to a node, in a table so small that a search stays in the cache.
#[derive(Default)]
pub struct Reachability {
    inputs: Vec<NodeId>,
    /// By node, its part of `inputs`; `None` for one that is dead or foreign.
    parts: Vec<Option<Range<u32>>>,
}

impl Reachability {
    /// Takes the nodes in their order.
    pub fn add(&mut self, node: &Node) {
        let start = self.inputs.len() as u32;
        self.inputs.extend(node.inputs.iter().filter_map(|edge| edge.node()));
        self.parts.push((node.presence == Presence::Detached).then_some(start..self.inputs.len() as u32));
    }

    pub fn mark_live(&mut self, graph: &mut Graph) {
        let mut is_live = vec![false; self.parts.len()];
        let mut pending: Vec<NodeId> = graph.root.iter().copied().chain(graph.top).collect();
        while let Some(id) = pending.pop() {
            if let Some(Range { start, end }) = self.parts[id.position()].take() {
                is_live[id.position()] = true;
                pending.extend(&self.inputs[start as usize..end as usize]);
            }
        }
        let live = graph.nodes.iter_mut().zip(is_live).filter(|&(_, is_live)| is_live);
        live.for_each(|(node, _)| node.presence = Presence::Live);
    }
}

/// The node arena and the old one. Newer JDKs swap two arenas where older ones move the chunks.
pub fn node_arenas(compile: Object) -> Fact<(Object, Object)> {
    let new = compile.get("_node_arena")?;
    let old = match compile.address_of("_node_arena")? == new.address {
        true => "_old_arena",
        false if compile.address_of("_node_arena_one")? == new.address => "_node_arena_two",
        false => "_node_arena_one",
    };
    Ok((new, compile.get(old)?))
}
