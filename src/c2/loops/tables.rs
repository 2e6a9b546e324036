//! What a `PhaseIdealLoop` stores for each node: its control or its loop, and its immediate dominator.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::LoopPhase;
use crate::c2::NodeObject;

use crate::hotspot::{Object, Vm};
use crate::model::Fact;

/// A dead control node forwards to its replacement, which may have died in turn, but not this often.
const MAX_FORWARDS: usize = 4096;

/// A node's entry in the loop-or-control table, as it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Empty,
    /// The address of a control node's `IdealLoopTree`.
    Loop(u64),
    /// The address of a data node's control, or of a dead control node's replacement.
    Ctrl(u64),
}

/// All results are addresses.
pub struct Tables<'v> {
    vm: &'v Vm<'v>,
    entries: u64,
    entry_count: u64,
    idoms: u64,
    depths: u64,
    /// 0 until the dominators are built.
    idom_count: u64,
    replacements: RefCell<FxHashMap<u64, u64>>,
}

impl<'v> LoopPhase<'v> {
    /// The `Node_Array` behind `get_ctrl` and `get_loop`.
    pub fn loop_or_ctrl(self) -> Fact<Object<'v>> {
        self.0.get(self.0.either(&["_loop_or_ctrl", "_nodes"]))
    }

    pub fn tables(self) -> Fact<Tables<'v>> {
        let (array, idoms, depths) = (self.loop_or_ctrl()?, self.0.uint("_idom")?, self.0.uint("_dom_depth")?);
        Ok(Tables {
            vm: self.0.vm,
            entries: array.uint("_nodes")?,
            entry_count: array.uint("_max")?,
            idoms,
            depths,
            idom_count: if idoms == 0 || depths == 0 { 0 } else { self.0.uint("_idom_size")? },
            replacements: RefCell::default(),
        })
    }
}

impl Tables<'_> {
    pub fn entry(&self, idx: u32) -> Fact<Entry> {
        if u64::from(idx) >= self.entry_count {
            return Ok(Entry::Empty);
        }
        Ok(match self.vm.memory.word(self.entries.wrapping_add(8 * u64::from(idx)))? {
            0 => Entry::Empty,
            tagged if tagged & 1 == 1 => Entry::Ctrl(tagged - 1),
            address => Entry::Loop(address),
        })
    }

    /// What `get_ctrl` makes of an [`Entry::Ctrl`].
    pub fn live_ctrl(&self, stored: u64) -> u64 {
        let ctrl = self.replacement(stored);
        let before_branch = || {
            let branch = NodeObject::at(self.vm, ctrl).ok().filter(|node| node.is("MultiBranchNode"))?;
            Some(branch.input(0).ok()??.address)
        };
        if ctrl == stored { ctrl } else { before_branch().unwrap_or(ctrl) }
    }

    /// `None` for Root, and for a node that has no entry.
    pub fn idom(&self, idx: u32) -> Fact<Option<u64>> {
        Ok(self.stored_idom(idx)?.map(|stored| self.replacement(stored)))
    }

    /// The same, but it may be dead.
    pub fn stored_idom(&self, idx: u32) -> Fact<Option<u64>> {
        // Where the depth is 0 the table of dominators was never written.
        if self.dom_depth(idx)?.is_none() {
            return Ok(None);
        }
        let stored = self.vm.memory.word(self.idoms.wrapping_add(8 * u64::from(idx)))?;
        Ok((stored != 0).then_some(stored))
    }

    pub fn dom_depth(&self, idx: u32) -> Fact<Option<u32>> {
        if u64::from(idx) >= self.idom_count {
            return Ok(None);
        }
        let depth = self.vm.memory.uint(self.depths.wrapping_add(4 * u64::from(idx)), 4)? as u32;
        Ok((depth > 0).then_some(depth))
    }

    /// Skips dead control nodes, known by their null input 0. One that forwards nowhere is the answer itself.
    pub fn replacement(&self, address: u64) -> u64 {
        let forward = |&address: &u64| {
            let dead = NodeObject::at(self.vm, address).ok().filter(|node| matches!(node.input(0), Ok(None)))?;
            match self.entry(dead.idx().ok()?) {
                Ok(Entry::Ctrl(next)) => Some(next),
                _ => None,
            }
        };
        let last = || std::iter::successors(Some(address), forward).take(MAX_FORWARDS).last().unwrap_or(address);
        *self.replacements.borrow_mut().entry(address).or_insert_with(last)
    }
}
