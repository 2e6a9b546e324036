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
    #[serde(with = "as_text")]
    pub frequency: f64,
    pub idom: Option<u32>,
    pub dom_depth: u32,
    pub nodes: Vec<Edge>,
}

/// JSON has no number for a NaN, which damaged memory may hold.
mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{value:e}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
