//! The blocks of IGV's control-flow view, where IGV can't or shouldn't derive them itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Part, Picture};

use crate::model::{Block, BlockName, NodeId, NodeRef, Presence, block_positions};

pub struct IgvBlock {
    pub name: String,
    pub successors: Vec<String>,
    pub members: Vec<NodeId>,
}

/// None for a whole graph without a schedule. IGV's own scheduler starts at Root, and fails on a part.
pub fn blocks(picture: &Picture, nodes: &[NodeRef]) -> Vec<IgvBlock> {
    let has_root = picture.graph().root().is_some_and(|root| root.presence == Presence::Live);
    let mut blocks = match &picture.subject.compilation.schedule {
        Ok(schedule) if !schedule.blocks.is_empty() => scheduled(&schedule.blocks, nodes),
        _ if matches!(picture.part, Part::Whole) && has_root && !picture.graph().is_partial() => return Vec::new(),
        _ => by_control(picture, nodes),
    };
    let placed: FxHashSet<NodeId> = blocks.iter().flat_map(|block| &block.members).copied().collect();
    let members = nodes.iter().map(|node| node.id).filter(|id| !placed.contains(id)).collect();
    blocks.push(IgvBlock { name: "(no block)".to_owned(), successors: Vec::new(), members });
    blocks.retain(|block| !block.members.is_empty());
    let names: FxHashSet<String> = blocks.iter().map(|block| block.name.clone()).collect();
    blocks.iter_mut().for_each(|block| block.successors.retain(|next| names.contains(next)));
    blocks
}

/// C2's own, by their numbers.
fn scheduled(schedule: &[Block], nodes: &[NodeRef]) -> Vec<IgvBlock> {
    let name = |name: &BlockName| name.to_string().trim_start_matches('B').to_owned();
    let empty = |block: &Block| IgvBlock {
        name: name(&block.name),
        successors: block.successors.iter().map(name).collect(),
        members: Vec::new(),
    };
    let (mut blocks, positions): (Vec<_>, _) = (schedule.iter().map(empty).collect(), block_positions(schedule));
    for node in nodes {
        positions.get(&node.id).into_iter().for_each(|&position| blocks[position].members.push(node.id));
    }
    blocks
}

/// Each run of control nodes, with the data placed at them. It is named after its first node.
fn by_control(picture: &Picture, nodes: &[NodeRef]) -> Vec<IgvBlock> {
    let controls: FxHashSet<NodeId> = nodes.iter().filter(|node| node.is_cfg).map(|node| node.id).collect();
    let is_first = |node: &&NodeRef| {
        let follows = node.input(0).filter(|before| controls.contains(&before.id) && !before.is("MultiBranch"));
        node.is_cfg && (node.starts_block() || follows.is_none())
    };
    let firsts: Vec<NodeRef> = nodes.iter().filter(is_first).copied().collect();
    let mut positions: FxHashMap<NodeId, usize> = firsts.iter().enumerate().map(|(at, node)| (node.id, at)).collect();
    let mut pending: Vec<(usize, NodeRef)> = firsts.iter().copied().enumerate().collect();
    while let Some((position, node)) = pending.pop() {
        for next in node.uses().filter(|next| controls.contains(&next.id) && next.input(0) == Some(node)) {
            positions.entry(next.id).or_insert_with(|| {
                pending.push((position, next));
                position
            });
        }
    }
    let name = |first: &NodeRef| format!("N{}", super::index(*first));
    let mut blocks: Vec<_> = firsts
        .iter()
        .map(|first| IgvBlock { name: name(first), successors: Vec::new(), members: Vec::new() })
        .collect();
    for first in &firsts {
        let before = first.defs().filter(|def| def != first).filter_map(|def| positions.get(&def.id));
        before.for_each(|&position| blocks[position].successors.push(name(first)));
    }
    for node in nodes {
        let position = positions.get(&node.id).or_else(|| positions.get(&picture.places.control(node.id)?));
        position.into_iter().for_each(|&position| blocks[position].members.push(node.id));
    }
    blocks
}
