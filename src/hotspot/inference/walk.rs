//! Reads a graph with a trial layout of `Node`, and counts what is inconsistent in it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::compile::Entrance;
use crate::debuginfo::Layout;
use crate::hotspot::Vm;

const MAX_EDGES: u64 = 1 << 20;
const MAX_NODES: usize = 10_000_000;

/// The offsets that a walk needs.
#[derive(Clone, Copy)]
pub struct EdgeFields {
    pub inputs: u64,
    pub capacity: u64,
    pub outputs: u64,
    pub output_count: u64,
}

pub struct WalkedNode {
    pub address: u64,
    pub class: &'static Layout,
    /// Every slot of its input array.
    pub inputs: Vec<u64>,
    pub output_count: u64,
}

pub struct Walk {
    pub fields: EdgeFields,
    pub nodes: Vec<WalkedNode>,
    /// Pointers that lead to no node, and edges that only one end knows.
    pub faults: usize,
}

/// How many of `count` things may be wrong in a graph that is broken, or being changed, but read rightly.
/// A wrong layout gets most of them wrong.
pub fn allowance(count: usize) -> usize {
    4 + count / 50
}

fn node_class(vm: &Vm, address: u64) -> Option<&'static Layout> {
    vm.polymorphic(address).ok().map(|object| object.layout).filter(|class| class.is("Node"))
}

impl Walk {
    /// Gives up as soon as the layout is clearly wrong.
    pub fn attempt(vm: &Vm, entrance: &Entrance, fields: EdgeFields) -> Option<Walk> {
        let mut walk = Walk { fields, nodes: Vec::new(), faults: 0 };
        let mut seen = FxHashSet::from_iter([0, entrance.root]);
        let mut pending = vec![(entrance.root, node_class(vm, entrance.root)?)];
        // Up for an input, down for the output that mirrors it. Top keeps no outputs.
        let mut balance = FxHashMap::<(u64, u64), i64>::default();
        while let Some((address, class)) = pending.pop() {
            let array = |pointer: u64, count: u64| {
                let count = vm.memory.uint(address.wrapping_add(count), 4).ok().filter(|&count| count <= MAX_EDGES)?;
                vm.memory.words(vm.memory.word(address.wrapping_add(pointer)).ok()?, count as usize).ok()
            };
            let arrays = array(fields.inputs, fields.capacity).zip(array(fields.outputs, fields.output_count));
            walk.faults += usize::from(arrays.is_none());
            let (inputs, outputs) = arrays.unwrap_or_default();
            for &input in inputs.iter().filter(|&&input| input != 0 && input != entrance.top) {
                *balance.entry((input, address)).or_default() += 1;
            }
            outputs.iter().for_each(|&output| *balance.entry((address, output)).or_default() -= 1);
            for &other in inputs.iter().chain(&outputs).filter(|&&other| seen.insert(other)) {
                match node_class(vm, other) {
                    Some(class) => pending.push((other, class)),
                    None => walk.faults += 1,
                }
            }
            walk.nodes.push(WalkedNode { address, class, inputs, output_count: outputs.len() as u64 });
            if walk.faults > allowance(seen.len()) || seen.len() > MAX_NODES {
                return None;
            }
        }
        walk.faults += balance.values().filter(|&&excess| excess != 0).count();
        Some(walk)
    }

    pub fn is_consistent(&self) -> bool {
        let has = |class| self.nodes.iter().any(|node| node.class.is(class));
        self.faults <= allowance(self.nodes.len()) && has("StartNode") && has("ProjNode")
    }

    /// The 32-bit field at `offset` of each node.
    pub fn column(&self, vm: &Vm, offset: u64) -> Option<Vec<u64>> {
        self.nodes.iter().map(|node| vm.memory.uint(node.address.wrapping_add(offset), 4).ok()).collect()
    }
}
