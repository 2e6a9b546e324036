//! `Compile::_dead_node_list`: a bit for each index, in 32-bit words.

use std::ops::Range;

use crate::hotspot::Object;
use crate::model::Fact;

const WORD: u64 = 4;

#[derive(Clone, Copy)]
pub struct DeadList<'v>(Object<'v>);

impl<'v> DeadList<'v> {
    pub fn of(compile: Object<'v>) -> Fact<Self> {
        compile.get("_dead_node_list").map(DeadList)
    }

    fn size_field(self) -> &'static str {
        self.0.either(&["_size", "size"])
    }

    fn extent(self) -> Fact<Range<u64>> {
        let start = self.0.uint(self.0.either(&["_data", "data"]))?;
        Ok(start..start.saturating_add(self.0.uint(self.size_field())?.saturating_mul(WORD)))
    }

    /// The lowest bit of the first byte is that of index 0.
    pub fn bits(self) -> Fact<Vec<u8>> {
        let Range { start, end } = self.extent()?;
        self.0.vm.memory.bytes(start, (end - start) as usize)
    }

    /// Whether the node is listed, and the address of the word that has to change before it is.
    pub fn entry(self, idx: u32) -> Fact<(bool, u64)> {
        let extent = self.extent()?;
        match extent.start.saturating_add(WORD * u64::from(idx / u32::BITS)) {
            word if word < extent.end => {
                Ok((self.0.vm.memory.uint(word, WORD as usize)? >> (idx % u32::BITS) & 1 == 1, word))
            }
            _ => Ok((false, self.0.address_of(self.size_field())?)),
        }
    }
}
