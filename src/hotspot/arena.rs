//! The chunks of an `Arena`, to tell what is allocated in it now.

use std::ops::Range;

use super::Object;
use crate::model::{Absence, Fact};

/// Chunks have at least 256 bytes and mostly 32 KB, so this is many gigabytes.
const MAX_CHUNKS: usize = 1 << 19;

#[derive(Default)]
pub struct Arena {
    /// In address order.
    used: Vec<Range<u64>>,
}

impl Arena {
    pub fn read(arena: Object) -> Fact<Self> {
        let (last, high_water_mark) = (arena.uint("_chunk")?, arena.uint("_hwm")?);
        let mut used = Vec::new();
        let mut next = arena.optional("_first")?;
        while let Some(chunk) = next {
            if used.len() == MAX_CHUNKS {
                return Err(Absence::invalid("an arena's chunks form a cycle"));
            }
            if chunk.address == last {
                used.push(chunk.address..high_water_mark);
                break;
            }
            let header = chunk.layout.size.unwrap_or(0).next_multiple_of(16);
            used.push(chunk.address..chunk.address.saturating_add(header).saturating_add(chunk.uint("_len")?));
            next = chunk.optional("_next")?;
        }
        used.sort_by_key(|range| range.start);
        Ok(Arena { used })
    }

    pub fn contains(&self, address: u64) -> bool {
        let before = &self.used[..self.used.partition_point(|range| range.start <= address)];
        before.last().is_some_and(|range| range.contains(&address))
    }
}
