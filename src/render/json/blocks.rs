//! The schedule.

use schemars::JsonSchema;
use serde::Serialize;

use super::{AbsenceView, EdgeView};
use crate::model::{Block, BlockName, Graph, Schedule};
use crate::render::blocks::heading;

#[derive(Serialize, JsonSchema)]
pub struct ScheduleView {
    /// In C2's order, which after block layout is that of the code.
    pub blocks: Vec<BlockView>,
}

/// Blocks are named as HotSpot names them: `B12`, or `N34` after the head of one that has no number.
#[derive(Serialize, JsonSchema)]
pub struct BlockView {
    pub name: String,
    pub predecessors: Vec<String>,
    pub successors: Vec<String>,
    /// Null if it isn't known, or isn't a finite number.
    pub frequency: Option<f64>,
    pub idom: Option<String>,
    pub dom_depth: u32,
    /// The id of its innermost loop; 0 is the whole method.
    #[serde(rename = "loop")]
    pub in_loop: Option<u32>,
    pub loop_depth: Option<u32>,
    /// In their order, the head first.
    pub nodes: Vec<EdgeView>,
    /// HotSpot's heading for it.
    pub text: String,
    /// Why the other fields are incomplete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<AbsenceView>,
}

impl ScheduleView {
    pub fn new(graph: &Graph, schedule: &Schedule) -> Self {
        let names = |names: &[BlockName]| names.iter().map(BlockName::to_string).collect();
        let view = |block: &Block| BlockView {
            name: block.name.to_string(),
            predecessors: names(&block.predecessors),
            successors: names(&block.successors),
            frequency: Some(block.frequency).filter(|frequency| frequency.is_finite()),
            idom: block.idom.map(|idom| idom.to_string()),
            dom_depth: block.dom_depth,
            in_loop: block.in_loop.map(|each| each.id),
            loop_depth: block.in_loop.map(|each| each.depth),
            nodes: EdgeView::list(graph, &block.nodes),
            text: heading(graph, block),
            damage: block.damage.as_ref().map(AbsenceView::from),
        };
        ScheduleView { blocks: schedule.blocks.iter().map(view).collect() }
    }
}
