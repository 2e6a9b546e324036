//! The basic blocks that global code motion makes after matching.

use serde::{Deserialize, Serialize};

use super::Edge;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub blocks: Vec<Block>,
}

/// Blocks are named by `_pre_order`, the number in HotSpot's `B12`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub number: u32,
    pub predecessors: Vec<u32>,
    pub successors: Vec<u32>,
    pub frequency: f64,
    pub idom: Option<u32>,
    pub dom_depth: u32,
    pub nodes: Vec<Edge>,
}
