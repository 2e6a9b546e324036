//! The loop optimiser's tables, as each node's `Placement` in the model.

use rustc_hash::FxHashMap;

use super::tables::Tables;
use super::{Entry, LoopPhase};
use crate::c2::node_table::NodeTable;
use crate::model::{Fact, LoopId, LoopTree, NodeId, NodePart, Placement, Presence};

pub struct PlacementReader<'v> {
    tables: Tables<'v>,
    /// By address.
    loops: FxHashMap<u64, LoopId>,
}

impl<'v> PlacementReader<'v> {
    pub fn new(phase: LoopPhase<'v>, tree: Option<&LoopTree>) -> Fact<Self> {
        let loops = tree.into_iter().flat_map(LoopTree::iter).filter_map(|(id, each)| Some((each.address?, id)));
        Ok(PlacementReader { tables: phase.tables()?, loops: loops.collect() })
    }

    pub(in crate::c2) fn fill(&self, table: &mut NodeTable, id: NodeId) {
        let node = &table.graph.nodes[id.position()];
        if node.presence == Presence::Foreign {
            return;
        }
        let (idx, is_cfg, mut placement) = (node.idx, node.is_cfg, Placement::default());
        let outcome = self.read(table, idx, is_cfg, &mut placement);
        let node = &mut table.graph.nodes[id.position()];
        node.placement = placement;
        outcome.err().into_iter().for_each(|why| node.note_unread(NodePart::Placement, why));
    }

    fn read(&self, table: &mut NodeTable, idx: u32, is_cfg: bool, into: &mut Placement) -> Fact<()> {
        let entry = self.tables.entry(idx);
        match entry {
            Ok(Entry::Loop(address)) => into.in_loop = self.loops.get(&address).copied(),
            // Few controls are dead, and the table tells that faster than the JVM's memory.
            Ok(Entry::Ctrl(address)) => {
                into.ctrl = table.with_control(address);
                if into.ctrl.is_none() {
                    let ctrl = self.tables.live_ctrl(address);
                    (into.ctrl, into.ctrl_is_forwarded) = (Some(table.mention(ctrl)), ctrl != address);
                }
            }
            _ => {}
        }
        if is_cfg {
            into.dom_depth = self.tables.dom_depth(idx)?;
            into.idom = self.tables.stored_idom(idx)?.map(|stored| {
                table.with_control(stored).unwrap_or_else(|| table.mention(self.tables.replacement(stored)))
            });
        }
        entry.map(drop)
    }
}
