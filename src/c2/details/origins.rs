//! Where a node comes from: the nodes that it was copied from, and its notes.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::c2::NodeObject;
use crate::c2::dict::dict_entries;
use crate::hotspot::{Arena, Object};
use crate::model::Fact;

/// A node is copied a few times in each round of loop optimisation.
const MAX_CHAIN: usize = 10_000;

pub struct Origins<'v> {
    /// Only debug builds record originals.
    arena: Option<Arena>,
    /// The first `Node_Notes` of each block of them.
    note_blocks: Fact<Vec<Object<'v>>>,
    notes_per_block: u64,
    /// By index: the original's index in the low half, and the round of unrolling in the high one.
    clones: FxHashMap<u64, u64>,
}

impl<'v> Origins<'v> {
    pub fn read(compile: Object<'v>) -> Self {
        let vm = compile.vm;
        let has_originals = vm.layout("Node").is_ok_and(|node| node.field("_debug_orig").is_some());
        let notes_per_block = compile.layout.constant("_node_notes_block_size").map(|count| count.max(1));
        let note_blocks = || -> Fact<Vec<_>> {
            let blocks = compile.optional("_node_note_array")?.map_or(Ok(Vec::new()), Object::growable_pointers)?;
            blocks.into_iter().map(|block| vm.object("Node_Notes", block)).collect()
        };
        let clones = || dict_entries(compile.get("_clone_map")?.get("_dict")?);
        Origins {
            arena: compile.get("_node_arena").ok().filter(|_| has_originals).and_then(|it| Arena::read(it).ok()),
            note_blocks: notes_per_block.clone().and_then(|_| note_blocks()),
            notes_per_block: notes_per_block.unwrap_or(1) as u64,
            clones: clones().into_iter().flatten().collect(),
        }
    }

    pub fn has_read_notes(&self) -> Fact<()> {
        self.note_blocks.as_ref().map(drop).map_err(Clone::clone)
    }

    pub fn notes(&self, idx: u32) -> Option<Object<'v>> {
        let block = self.note_blocks.as_ref().ok()?.get((u64::from(idx) / self.notes_per_block) as usize)?;
        block.element(u64::from(idx) % self.notes_per_block).ok()
    }

    /// The index of the node that unrolling copied it from, and the generation of the copy.
    pub fn clone_of(&self, idx: u32) -> Option<(u32, i32)> {
        self.clones.get(&idx.into()).filter(|&&entry| entry != 0).map(|&entry| (entry as u32, (entry >> 32) as i32))
    }

    /// `[363],337`: the nearest original first, and in brackets those that have lost their inputs.
    pub fn originals(&self, node: NodeObject<'v>) -> Option<String> {
        let arena = self.arena.as_ref()?;
        let original = |node: &NodeObject<'v>| NodeObject::at_or_null(node.vm, node.uint("_debug_orig").ok()?).ok()?;
        let first = original(&node).filter(|first| arena.contains(first.address))?;
        // A freed node's memory is used again, so chains do run in circles. HotSpot ends one with dots where a
        // second walk at twice the pace catches up with the first.
        let (mut text, mut current, mut faster) = (String::new(), first, original(&first));
        for _ in 0..MAX_CHAIN {
            let (open, close) = if is_disconnected(current).ok()? { ("[", "]") } else { ("", "") };
            let _ = write!(text, "{open}{}{close}", current.idx().ok()?);
            let next = original(&current).filter(|next| arena.contains(next.address));
            text.push_str(if next.is_some() { "," } else { "" });
            if let Some(ahead) = faster {
                faster = original(&ahead).and_then(|one| if Some(one) == next { next } else { original(&one) });
                if faster == next {
                    break;
                }
            }
            match next {
                Some(next) => current = next,
                None => return Some(text),
            }
        }
        Some(text + "...")
    }
}

/// Whether all its required inputs are null, as they are once C2 has removed a node.
fn is_disconnected(node: NodeObject) -> Fact<bool> {
    let inputs = node.own("_in")?;
    for position in 0..node.req()? {
        if node.vm.memory.word(inputs.wrapping_add(8 * position))? != 0 {
            return Ok(false);
        }
    }
    Ok(true)
}
