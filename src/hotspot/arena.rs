//! The chunks of an `Arena`, to tell what is allocated in it now.

use std::ops::Range;

use super::Object;
use crate::model::{Absence, Fact};
use crate::target::words;

/// Chunks have at least 256 bytes and mostly 32 KB, so this is many gigabytes.
const MAX_CHUNKS: usize = 1 << 19;
const MAX_HEADER_WORDS: usize = 16;

#[derive(Default)]
pub struct Arena {
    /// In address order.
    used: Vec<Range<u64>>,
}

fn header_size(chunk: Object) -> Fact<u64> {
    Ok(chunk.layout.known_size()?.next_multiple_of(16))
}

impl Arena {
    pub fn read(arena: Object) -> Fact<Self> {
        let (last, high_water_mark) = (arena.uint("_chunk")?, arena.uint("_hwm")?);
        let Some(first) = arena.optional("_first")? else { return Ok(Arena::default()) };
        let word_of = |field| first.address_of(field).map(|address| address.wrapping_sub(first.address) as usize / 8);
        let (length_at, next_at) = (word_of("_len")?, word_of("_next")?);
        let (mut used, mut chunk, mut header) =
            (Vec::new(), first.address, vec![0; 8 * (length_at.max(next_at).min(MAX_HEADER_WORDS) + 1)]);
        let contents = header_size(first)?;
        while chunk != 0 {
            if used.len() == MAX_CHUNKS {
                return Err(Absence::invalid("an arena's chunks form a cycle"));
            }
            if chunk == last {
                used.push(chunk..high_water_mark);
                break;
            }
            arena.vm.memory.read_uncached(chunk, &mut header)?;
            let word = |at| words(&header).nth(at).ok_or(Absence::not_in_build("plausible layout of Chunk"));
            used.push(chunk..chunk.saturating_add(contents).saturating_add(word(length_at)?));
            chunk = word(next_at)?;
        }
        used.sort_by_key(|range| range.start);
        Ok(Arena { used })
    }

    /// Whether nothing has been allocated in it. Reads none of its chunks.
    pub fn is_empty(arena: Object) -> Fact<bool> {
        let Some(first) = arena.optional("_first")? else { return Ok(true) };
        Ok(arena.uint("_hwm")?.wrapping_sub(first.address) <= header_size(first)?)
    }

    pub fn contains(&self, address: u64) -> bool {
        let before = &self.used[..self.used.partition_point(|range| range.start <= address)];
        before.last().is_some_and(|range| range.contains(&address))
    }
}
