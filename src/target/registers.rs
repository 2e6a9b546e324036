//! A thread's general registers, by their DWARF numbers.

use super::{Memory, Os, words};
use crate::model::Fact;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86_64,
    AArch64,
}

const X86_64_NAMES: [&str; 16] =
    ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];
/// The order of Linux's `user_regs_struct`.
const X86_64_PRSTATUS: &str = "r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi orig_rax pc cs eflags rsp";
/// The order of Linux's `mcontext_t`.
const X86_64_MCONTEXT: &str = "r8 r9 r10 r11 r12 r13 r14 r15 rdi rsi rbp rbx rdx rax rcx rsp pc";
/// The order of Mach's `x86_thread_state64_t`.
const X86_64_MACH: &str = "rax rbx rcx rdx rdi rsi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 pc";
/// Enough bytes for the register block of any architecture.
const BLOCK_SIZE: usize = 33 * 8;

impl Arch {
    /// The names that debuggers use, in the order of the DWARF numbers.
    pub fn register_names(self) -> Vec<String> {
        match self {
            Arch::X86_64 => X86_64_NAMES.map(String::from).to_vec(),
            Arch::AArch64 => (0..31).map(|number| format!("x{number}")).chain(["sp".to_owned()]).collect(),
        }
    }

    pub fn stack_pointer(self) -> u16 {
        match self {
            Arch::X86_64 => gimli::X86_64::RSP.0,
            Arch::AArch64 => gimli::AArch64::SP.0,
        }
    }

    pub fn frame_pointer(self) -> u16 {
        match self {
            Arch::X86_64 => gimli::X86_64::RBP.0,
            Arch::AArch64 => gimli::AArch64::X29.0,
        }
    }

    /// The registers that a call preserves.
    pub fn callee_saved(self) -> &'static [u16] {
        match self {
            Arch::X86_64 => &[3, 6, 12, 13, 14, 15],
            Arch::AArch64 => &[19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Registers {
    pub arch: Arch,
    pub pc: u64,
    values: [Option<u64>; 32],
}

impl Registers {
    pub fn new(arch: Arch, pc: u64) -> Self {
        Registers { arch, pc, values: [None; 32] }
    }

    /// From the block that `NT_PRSTATUS` and `ptrace` give.
    pub fn from_prstatus(arch: Arch, block: &[u8]) -> Option<Self> {
        Self::from_block(arch, block, X86_64_PRSTATUS)
    }

    /// From a Mach thread state.
    pub fn from_mach_state(arch: Arch, block: &[u8]) -> Option<Self> {
        Self::from_block(arch, block, X86_64_MACH)
    }

    /// From the `ucontext_t` at `context`: where a signal interrupted its thread.
    pub fn at_signal(memory: &Memory, context: u64) -> Fact<Self> {
        let arch = memory.target().arch();
        let (block, x86_order) = match (memory.target().os(), arch) {
            (Os::Linux, Arch::X86_64) => (context.wrapping_add(40), X86_64_MCONTEXT),
            (Os::Linux, Arch::AArch64) => (context.wrapping_add(184), X86_64_MCONTEXT),
            // `uc_mcontext` is a pointer there, to an exception state that the thread state follows.
            (Os::MacOs, _) => (memory.word(context.wrapping_add(48))?.wrapping_add(16), X86_64_MACH),
        };
        Ok(Self::from_block(arch, &memory.bytes(block, BLOCK_SIZE)?, x86_order).expect("the block is long enough"))
    }

    /// Without the signatures that arm64e puts on these in a thread state.
    pub fn unsigned(mut self, address_mask: u64) -> Self {
        self.pc &= address_mask;
        for number in [gimli::AArch64::X29.0, gimli::AArch64::X30.0, gimli::AArch64::SP.0] {
            self.set(number, self.get(number).map(|value| value & address_mask));
        }
        self
    }

    /// AArch64 has one order everywhere: x0 to x30, sp, pc.
    fn from_block(arch: Arch, block: &[u8], x86_order: &str) -> Option<Self> {
        let position = |name: &str| x86_order.split(' ').position(|each| each == name);
        let (pc, positions): (usize, Vec<usize>) = match arch {
            Arch::X86_64 => (position("pc")?, X86_64_NAMES.into_iter().filter_map(position).collect()),
            Arch::AArch64 => (32, (0..32).collect()),
        };
        let mut registers = Registers::new(arch, words(block).nth(pc)?);
        for (number, position) in positions.into_iter().enumerate() {
            registers.set(number as u16, Some(words(block).nth(position)?));
        }
        Some(registers)
    }

    pub fn get(&self, number: u16) -> Option<u64> {
        *self.values.get(usize::from(number))?
    }

    pub fn set(&mut self, number: u16, value: Option<u64>) {
        if let Some(slot) = self.values.get_mut(usize::from(number)) {
            *slot = value;
        }
    }

    pub fn sp(&self) -> Option<u64> {
        self.get(self.arch.stack_pointer())
    }

    pub fn fp(&self) -> Option<u64> {
        self.get(self.arch.frame_pointer())
    }

    pub fn values(&self) -> impl Iterator<Item = u64> {
        self.values.iter().flatten().copied()
    }
}
