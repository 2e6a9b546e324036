//! What the loop optimiser stores for one node.

use crate::c2::{Entry, LoopPhase, NodeObject};
use crate::model::Fact;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlacementKind {
    Ctrl,
    Idom,
    /// For a data node, its control's.
    Loop,
}

impl PlacementKind {
    /// An address, or 0 where nothing is stored.
    pub fn of(self, phase: LoopPhase, node: NodeObject) -> Fact<u64> {
        let (tables, idx) = (phase.tables()?, node.idx()?);
        let loop_of = |entry| if let Entry::Loop(address) = entry { address } else { 0 };
        Ok(match (self, tables.entry(idx)?) {
            (PlacementKind::Idom, _) if node.is_cfg()? => tables.idom(idx)?.unwrap_or(0),
            (PlacementKind::Ctrl, Entry::Ctrl(stored)) => tables.live_ctrl(stored),
            (PlacementKind::Loop, Entry::Ctrl(stored)) => {
                loop_of(tables.entry(NodeObject::at(node.vm, tables.live_ctrl(stored))?.idx()?)?)
            }
            (PlacementKind::Loop, entry) => loop_of(entry),
            _ => 0,
        })
    }
}
