//! Reads the `PhaseCFG`: the blocks in their order, and what HotSpot says of each.

use rustc_hash::{FxHashMap, FxHashSet};

use super::NodeObject;
use super::graph::GraphReader;
use super::node::list_entries;
use crate::hotspot::Object;
use crate::model::{Absence, Block, BlockLoop, BlockName, Edge, Fact, Schedule};

/// Empty blocks lead on to a real one long before this.
const MAX_CONNECTORS: usize = 1 << 16;

struct Blocks<'v> {
    cfg: Object<'v>,
    /// Each node's block, by the node's index.
    by_idx: Vec<u64>,
}

pub fn read_schedule(reader: &mut GraphReader) -> Fact<Schedule> {
    let compile = reader.table.compile;
    let cfg = compile.optional("_cfg")?.ok_or(Absence::NotInPhase)?;
    // C2 poisons the pointer when it has emitted the code.
    if !cfg.address.is_multiple_of(8) || cfg.uint("C")? != compile.address {
        return Err(Absence::NotInPhase);
    }
    let (list, mapping) = (cfg.get("_blocks")?, cfg.get("_node_to_block_mapping")?);
    let addresses = list.pointers("_blocks", list.uint("_cnt")?.min(cfg.uint("_number_of_blocks")?))?;
    if addresses.is_empty() || addresses.contains(&0) {
        return Err(Absence::NotInPhase);
    }
    let blocks = Blocks { cfg, by_idx: mapping.pointers("_blocks", mapping.uint("_size")?)? };
    let mut schedule = Schedule { blocks: Vec::new() };
    for &address in &addresses {
        let mut block = Block::new(BlockName { number: 0, head: 0 });
        block.damage = blocks.at(address).and_then(|object| blocks.fill(object, &mut block, reader)).err();
        schedule.blocks.push(block);
    }
    let positions: FxHashMap<u64, usize> = addresses.into_iter().zip(0..).collect();
    let listed: FxHashSet<Edge> = schedule.blocks.iter().flat_map(|block| block.nodes.iter().copied()).collect();
    for node in reader.table.graph.known().filter(|node| !node.old && !listed.contains(&Edge::To(node.id))) {
        if let Some(&position) = blocks.by_idx.get(node.idx as usize).and_then(|address| positions.get(address)) {
            schedule.blocks[position].unordered.push(Edge::To(node.id));
        }
    }
    Ok(schedule)
}

impl<'v> Blocks<'v> {
    fn at(&self, address: u64) -> Fact<Object<'v>> {
        self.cfg.vm.object("Block", address)
    }

    fn fill(&self, object: Object<'v>, block: &mut Block, reader: &mut GraphReader) -> Fact<()> {
        block.name = block_name(object)?;
        block.nodes =
            list_entries(object.get("_nodes")?)?.into_iter().map(|address| reader.table.mention(address)).collect();
        // The root block keeps its head, though the layout takes it off the list.
        let head = reader.table.mention(head(object)?.address);
        reader.read_mentioned();
        block.frequency = object.float("_freq")?;
        block.idom = object.optional("_idom")?.map(block_name).transpose()?;
        block.dom_depth = object.uint("_dom_depth")? as u32;
        block.aligned = object.uint("_loop_alignment")? > 0;
        if let Some(found) = object.optional("_loop")? {
            block.in_loop = Some(BlockLoop { id: found.uint("_id")? as u32, depth: found.uint("_depth")? as u32 });
        }
        for address in object.get("_succs")?.pointers("_blocks", object.uint("_num_succs")?)? {
            let first_successor =
                |block: Object| self.at(block.vm.memory.word(block.get("_succs")?.uint("_blocks")?)?);
            block.successors.push(block_name(skip_connectors(self.at(address)?, first_successor)?)?);
        }
        let Some(head) = reader.table.graph.follow(head).filter(|&head| head.starts_block()) else { return Ok(()) };
        block.predecessors = self.predecessors(object)?;
        if head.is("Loop") && !head.is("Root") {
            let tail = skip_connectors(self.predecessor(object, 2)?, |block| self.predecessor(block, 1))?;
            block.back_edge = Some(block_name(tail)?);
        }
        Ok(())
    }

    fn predecessor(&self, block: Object<'v>, input: u64) -> Fact<Object<'v>> {
        let node = head(block)?.input(input)?.ok_or(Absence::Null("an input of a block's head".into()))?;
        let idx = node.idx()?;
        let address = self.by_idx.get(idx as usize).filter(|&&address| address != 0);
        self.at(*address.ok_or_else(|| Absence::invalid(format!("its predecessor {idx} is in no block")))?)
    }

    /// An empty block stands for its own predecessors.
    fn predecessors(&self, block: Object<'v>) -> Fact<Vec<BlockName>> {
        let (mut names, mut pending, mut connectors) = (Vec::new(), vec![block], FxHashSet::default());
        while let Some(next) = pending.pop() {
            if !connectors.is_empty() && !next.flag("_connector")? {
                names.push(block_name(next)?);
            } else if connectors.insert(next.address) {
                for input in (1..head(next)?.req()?).rev() {
                    pending.push(self.predecessor(next, input)?);
                }
            }
        }
        Ok(names)
    }
}

fn skip_connectors<'v>(mut block: Object<'v>, step: impl Fn(Object<'v>) -> Fact<Object<'v>>) -> Fact<Object<'v>> {
    for _ in 0..MAX_CONNECTORS {
        if !block.flag("_connector")? {
            return Ok(block);
        }
        block = step(block)?;
    }
    Err(Absence::invalid("empty blocks form a cycle"))
}

fn head(block: Object) -> Fact<NodeObject> {
    NodeObject::at(block.vm, block.vm.memory.word(block.get("_nodes")?.uint("_nodes")?)?)
}

pub fn block_name(block: Object) -> Fact<BlockName> {
    Ok(BlockName { number: block.uint("_pre_order")? as u32, head: head(block)?.idx()? })
}
