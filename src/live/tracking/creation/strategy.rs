//! Every hit of a breakpoint costs time, so constructors get breakpoints only while the wanted index is near.

use crate::hotspot::Object;
use crate::live::tracking::RECLAIMABLE;
use crate::model::Fact;
use crate::session::Breakpoint;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BreakStrategy {
    /// To be decided at the next node.
    #[default]
    Unknown,
    /// The node arena has to grow first, and then this word changes.
    Far(Breakpoint),
    Near,
    /// Only a renumbering or matching can hand the index out again.
    Past,
    /// Matching is about to start the count anew, from this many.
    Restarting(u64),
}

impl BreakStrategy {
    pub fn of(compile: Object, idx: u32) -> Fact<Self> {
        let (unique, idx) = (compile.uint("_unique")?, u64::from(idx));
        if unique > idx + RECLAIMABLE {
            return Ok(BreakStrategy::Past);
        }
        let far = || {
            let arena = compile.get("_node_arena").ok()?;
            let room = arena.uint("_max").ok()?.checked_sub(arena.uint("_hwm").ok()?)?;
            let most_nodes = room.checked_div(compile.vm.layout("Node").ok()?.size?)?;
            let word = Breakpoint::Write { address: arena.address_of("_size_in_bytes").ok()?, size: 8 };
            (unique + most_nodes + RECLAIMABLE < idx).then_some(BreakStrategy::Far(word))
        };
        Ok(far().unwrap_or(BreakStrategy::Near))
    }

    pub fn breaks_in_constructors(self) -> bool {
        !matches!(self, BreakStrategy::Far(_) | BreakStrategy::Past)
    }

    pub fn is_outdated(self, unique: u64, idx: u32) -> bool {
        match self {
            BreakStrategy::Unknown => true,
            BreakStrategy::Near => unique > u64::from(idx) + RECLAIMABLE,
            BreakStrategy::Restarting(before) => unique + RECLAIMABLE < before || unique == 0,
            BreakStrategy::Far(_) | BreakStrategy::Past => false,
        }
    }
}
