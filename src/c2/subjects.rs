//! Tells which node, loop, block or type of a compilation an address is that of.

use rustc_hash::FxHashMap;

use super::blocks::block_name;
use super::types::{TypeReader, TypeTable};
use crate::hotspot::Vm;
use crate::model::{Compilation, NodeId, Subject};

pub struct Subjects<'a> {
    vm: &'a Vm<'a>,
    compilation: Option<&'a mut Compilation>,
    known: FxHashMap<u64, Option<Subject>>,
}

impl<'a> Subjects<'a> {
    pub fn new(vm: &'a Vm, compilation: Option<&'a mut Compilation>) -> Self {
        let mut known = FxHashMap::default();
        if let Some(Compilation { graph, loops, .. }) = compilation.as_deref() {
            let nodes = graph.all().filter_map(|node| Some((node.address?, Some(Subject::Node(node.id)))));
            let loops = loops.iter().flat_map(|tree| tree.iter());
            known.extend(nodes.chain(loops.filter_map(|(id, each)| Some((each.address?, Some(Subject::Loop(id)))))));
        }
        Subjects { vm, compilation, known }
    }

    pub fn node(&self, address: u64) -> Option<NodeId> {
        (*self.known.get(&address)?)?.node()
    }

    pub fn node_with_index(&self, idx: u64) -> Option<NodeId> {
        Some(self.compilation.as_ref()?.graph.by_idx(u32::try_from(idx).ok()?)?.id)
    }

    pub fn at(&mut self, address: u64) -> Option<Subject> {
        if !self.known.contains_key(&address) {
            let subject = self.read(address);
            self.known.insert(address, subject);
        }
        self.known[&address]
    }

    fn read(&mut self, address: u64) -> Option<Subject> {
        let compilation = self.compilation.as_deref_mut().filter(|_| address.is_multiple_of(8))?;
        match self.vm.vtable_class(self.vm.memory.word(address).ok()?)? {
            "Block" => {
                let name = block_name(self.vm.object("Block", address).ok()?).ok()?;
                let is_listed = compilation.schedule.as_ref().ok()?.blocks.iter().any(|block| block.name == name);
                is_listed.then_some(Subject::Block(name))
            }
            class if class.starts_with("Type") => {
                let ty = TypeReader::new(self.vm, None).at(address).ok()?;
                Some(Subject::Type(TypeTable::of(&compilation.graph.types).enter(&mut compilation.graph.types, &ty)))
            }
            _ => None,
        }
    }
}
