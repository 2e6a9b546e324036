//! A function's instructions, and which of them can run just before which.

use rustc_hash::FxHashMap;

use super::instruction::{Flow, Instruction};
use super::{aarch64, x86};
use crate::target::Arch;

pub struct Function {
    pub entry: u64,
    /// By address.
    pub instructions: Vec<Instruction>,
    /// By target, the positions of the jumps to it.
    jumps: FxHashMap<u64, Vec<usize>>,
}

impl Function {
    /// `parts` are the addresses and bytes of its code: a compiler may move the unlikely paths elsewhere.
    pub fn decode(arch: Arch, entry: u64, parts: &[(u64, Vec<u8>)]) -> Self {
        let decode = |(start, code): &(u64, Vec<u8>)| match arch {
            Arch::X86_64 => x86::decode(code, *start),
            Arch::AArch64 => aarch64::decode(code, *start),
        };
        let mut instructions: Vec<Instruction> = parts.iter().flat_map(decode).collect();
        instructions.sort_by_key(|instruction| instruction.address);
        let mut jumps = FxHashMap::<u64, Vec<usize>>::default();
        for (position, instruction) in instructions.iter().enumerate() {
            if let Flow::Jump(target) | Flow::Branch(target, _) = instruction.flow {
                jumps.entry(target).or_default().push(position);
            }
        }
        Function { entry, instructions, jumps }
    }

    /// The position of the instruction that covers `address`.
    pub fn position(&self, address: u64) -> Option<usize> {
        let position = self.instructions.partition_point(|each| each.address <= address).checked_sub(1)?;
        (address < self.instructions[position].end()).then_some(position)
    }

    /// Those through a jump table are not known.
    pub fn predecessors(&self, position: usize) -> Vec<usize> {
        let address = self.instructions[position].address;
        let falls_through = |&before: &usize| {
            let before = &self.instructions[before];
            before.end() == address && !matches!(before.flow, Flow::Jump(_) | Flow::Leave)
        };
        let before = position.checked_sub(1).filter(falls_through).filter(|&before| !self.is_padding(before));
        before.into_iter().chain(self.jumps.get(&address).into_iter().flatten().copied()).collect()
    }

    /// Whether it does nothing, and only aligns what follows a jump.
    fn is_padding(&self, position: usize) -> bool {
        for instruction in self.instructions[..=position].iter().rev() {
            match instruction.flow {
                Flow::Jump(_) | Flow::Leave => return true,
                Flow::Next if instruction.effects.is_empty() => {}
                _ => return false,
            }
            if instruction.address == self.entry || self.jumps.contains_key(&instruction.address) {
                return false;
            }
        }
        false
    }
}
