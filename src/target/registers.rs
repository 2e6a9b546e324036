//! A thread's general registers, by their DWARF numbers.

use super::words;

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

    /// Where the general registers begin in Linux's `ucontext_t`.
    pub fn ucontext_registers_offset(self) -> u64 {
        match self {
            Arch::X86_64 => 40,
            Arch::AArch64 => 184,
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
    /// Enough bytes for the register block of any architecture.
    pub const BLOCK_SIZE: usize = 33 * 8;

    pub fn new(arch: Arch, pc: u64) -> Self {
        Registers { arch, pc, values: [None; 32] }
    }

    /// From the block that `NT_PRSTATUS` and `ptrace` give.
    pub fn from_prstatus(arch: Arch, block: &[u8]) -> Option<Self> {
        Self::from_block(arch, block, X86_64_PRSTATUS)
    }

    /// From the block in a signal's `ucontext_t`.
    pub fn from_mcontext(arch: Arch, block: &[u8]) -> Option<Self> {
        Self::from_block(arch, block, X86_64_MCONTEXT)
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
