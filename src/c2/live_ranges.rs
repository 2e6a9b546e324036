//! What the register allocator has decided for each node: its live range, and its register.

use std::sync::Arc;

use crate::hotspot::{Object, Stack, Vm};
use crate::model::{Absence, Fact, Graph, Node, NodePart, Phase};

/// How the functions begin that run when every live range has its register, before the nodes get them.
const AFTER_COLOURING: [&str; 3] =
    ["PhaseChaitin::post_allocate_copy_removal", "PhaseChaitin::merge_multidefs", "PhaseChaitin::fixup_spills"];
/// Far past any `MaxNodeLimit` in use.
const MAX_ENTRIES: u64 = 16 << 20;

pub fn add_allocation(graph: &mut Graph, compile: Object, phase: Phase, stack: &Stack) {
    if (phase as usize) < Phase::RegisterAllocation as usize {
        return;
    }
    let allocation = Allocation::read(compile, phase, stack);
    for node in graph.nodes.iter_mut().filter(|node| !node.old) {
        let live_range = allocation.as_ref().ok().and_then(|allocation| allocation.range(node.idx));
        let register = allocation.as_ref().map_err(Clone::clone).and_then(|it| it.register(node, live_range));
        if live_range.is_some() {
            node.attributes.get_or_insert_default().live_range = live_range;
        }
        match register {
            Ok(None) | Err(Absence::NotInPhase) => {}
            Ok(register) => node.attributes.get_or_insert_default().register = register,
            Err(why) => node.note_unread(NodePart::LiveRange, why),
        }
    }
}

struct Allocation<'v> {
    allocator: Object<'v>,
    /// By node, and by live range the one that it has been coalesced with. Both are freed with the phase.
    ranges: Vec<u32>,
    unions: Vec<u32>,
    is_coloured: bool,
}

impl<'v> Allocation<'v> {
    fn read(compile: Object<'v>, phase: Phase, stack: &Stack) -> Fact<Self> {
        let (vm, address) = (compile.vm, compile.uint("_regalloc")?);
        // It is null until the allocator is made, and poisoned when the code has been emitted.
        if vm.memory.word(address) != Ok(vm.vtable_of("PhaseChaitin")?) {
            return Err(Absence::NotInPhase);
        }
        let allocator = vm.object("PhaseChaitin", address)?;
        let runs = |start: &&str| stack.frames.iter().any(|frame| frame.function().starts_with(start));
        let list = |name| match phase {
            Phase::RegisterAllocation => numbers(allocator.get("_lrg_map")?.get(name)?),
            _ => Ok(Vec::new()),
        };
        Ok(Allocation {
            allocator,
            ranges: list("_names")?,
            unions: list("_uf_map")?,
            is_coloured: AFTER_COLOURING.iter().any(runs),
        })
    }

    fn range(&self, idx: u32) -> Option<u32> {
        // A union keeps the smaller number, and 0 stands for no range.
        let merged = |&range: &u32| self.unions.get(range as usize).copied().filter(|&next| next < range);
        std::iter::successors(self.ranges.get(idx as usize).copied(), merged).last().filter(|&range| range != 0)
    }

    fn register(&self, node: &Node, range: Option<u32>) -> Fact<Option<Arc<str>>> {
        // A projection without a use stands for all the registers that its instruction kills.
        let (idx, kills) = (node.idx, node.projection.is_some() && node.outputs.is_empty());
        let register = match (self.allocator.optional("_node_regs")?, range) {
            _ if kills => -1,
            (Some(pairs), _) if u64::from(idx) < self.allocator.uint("_node_regs_max_index")? => {
                pairs.element(idx.into())?.int("_first")?
            }
            (None, Some(range))
                if self.is_coloured && u64::from(range) < self.allocator.get("_ifg")?.uint("_maxlrg")? =>
            {
                let range = self.allocator.get("_ifg")?.get("_lrgs")?.element(range.into())?;
                // A range notes the last of its halves or lanes.
                range.int("_reg")? + 1 - range.int("_num_regs")?
            }
            _ => -1,
        };
        u64::try_from(register).ok().map(|number| register_name(self.allocator.vm, number)).transpose()
    }
}

/// The elements of a `GrowableArray<uint>`.
fn numbers(array: Object) -> Fact<Vec<u32>> {
    let length = array.uint("_len")?;
    if length > MAX_ENTRIES {
        return Err(Absence::invalid(format!("a list of live ranges claims {length} elements")));
    }
    let bytes = array.vm.memory.bytes(array.uint("_data")?, 4 * length as usize)?;
    Ok(bytes.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number)).collect())
}

/// The numbers past the machine's registers are slots of the stack.
fn register_name(vm: &Vm, number: u64) -> Fact<Arc<str>> {
    let names = vm.global_address("Matcher::regName")?;
    if vm.symbol_at(names).is_some_and(|table| number >= table.size / 8) {
        return Ok("stack".into());
    }
    Ok(vm.memory.string(vm.memory.word(names.wrapping_add(8 * number))?, 32)?.into())
}
