//! The basic blocks that global code motion makes after matching.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{Absence, Edge, NodeId};

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    pub blocks: Vec<Block>,
}

impl Schedule {
    /// Each node that is in a block, with that block.
    pub fn homes(&self) -> impl Iterator<Item = (NodeId, &Block)> {
        self.blocks.iter().flat_map(|block| block.members().map(move |id| (id, block)))
    }
}

/// HotSpot calls a block `B12` by its number or, where that is 0, `N34` by the index of its head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockName {
    /// `_pre_order`
    pub number: u32,
    pub head: u32,
}

impl fmt::Display for BlockName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.number == 0 { write!(f, "N{}", self.head) } else { write!(f, "B{}", self.number) }
    }
}

/// The `CFGLoop` of a block. The whole method is loop 0, at depth 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockLoop {
    pub id: u32,
    pub depth: u32,
}

/// Its neighbours are those that HotSpot prints: an empty connector block stands for what lies beyond it.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: BlockName,
    pub predecessors: Vec<BlockName>,
    pub successors: Vec<BlockName>,
    /// If its head is a Loop, the block that jumps back to it.
    pub back_edge: Option<BlockName>,
    /// The layout has made it the top of a loop.
    pub aligned: bool,
    /// NaN if it is not known.
    pub frequency: f64,
    pub idom: Option<BlockName>,
    pub dom_depth: u32,
    pub in_loop: Option<BlockLoop>,
    /// In their order, the head first.
    pub nodes: Vec<Edge>,
    /// Nodes that C2 maps to this block, but that have no place among `nodes`.
    pub unordered: Vec<Edge>,
    /// Why the other fields are incomplete.
    pub damage: Option<Absence>,
}

impl Block {
    pub fn members(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().chain(&self.unordered).filter_map(|edge| edge.node())
    }

    pub fn new(name: BlockName) -> Self {
        Block {
            name,
            predecessors: Vec::new(),
            successors: Vec::new(),
            back_edge: None,
            aligned: false,
            frequency: f64::NAN,
            idom: None,
            dom_depth: 0,
            in_loop: None,
            nodes: Vec::new(),
            unordered: Vec::new(),
            damage: None,
        }
    }
}

/// For each scheduled node, the position of its block.
pub fn block_positions(blocks: &[Block]) -> FxHashMap<NodeId, usize> {
    blocks.iter().enumerate().flat_map(|(position, block)| block.members().map(move |id| (id, position))).collect()
}
