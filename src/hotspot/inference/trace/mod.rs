//! Follows one function's machine code, without running it, and lists what it does through each pointer.
//!
//! Each instruction is visited once, with the registers of the first path that reaches it.

mod aarch64;
mod machine;
mod x86;

use std::collections::VecDeque;

use self::machine::{Machine, Value};
use crate::target::Arch;

/// Something that code does at an offset from a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Access {
    pub offset: u32,
    /// In bytes; 0 for [`Action::Call`].
    pub size: u8,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Read,
    Write,
    /// Writes the argument in this position, as constructors and setters do.
    Keep(u8),
    /// Passes the address as a method's `this`.
    Call,
    /// Stores this number, or compares with it.
    Value(i64),
    /// Tests, sets or clears these bits.
    Bits(u64),
}

impl Access {
    pub fn end(self) -> u32 {
        self.offset + u32::from(self.size)
    }

    /// Whether it says where a field lies, and not what the field holds.
    pub fn is_plain(self) -> bool {
        matches!(self.action, Action::Read | Action::Write | Action::Keep(_) | Action::Call)
    }
}

/// A position in [`Trace::origins`].
pub type PointerId = u32;

/// Where a pointer comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// By its position among the integer arguments.
    Argument(usize),
    Loaded {
        from: PointerId,
        offset: u32,
        size: u8,
    },
    Other,
}

#[derive(Default)]
pub struct Trace {
    pub origins: Vec<Origin>,
    pub accesses: Vec<(PointerId, Access)>,
    /// The constants that are stored at the very start of an object, which is where its vtable pointer lies.
    pub first_words: Vec<(PointerId, u64)>,
    /// A bit for each integer argument that is used.
    pub used_arguments: u8,
    /// What the last `ret` returns, if that is a constant.
    pub result: Option<u64>,
}

/// Where control goes after an instruction.
enum Flow {
    Next,
    Branch(u64),
    Jump(u64),
    /// Through a `switch`'s table.
    Switch,
    End,
}

/// `code` is the whole function, which begins at the address `start`. `constants` gives the word at an address, where
/// that never changes.
pub fn trace(arch: Arch, code: &[u8], start: u64, constants: &dyn Fn(u64) -> Option<u64>) -> Trace {
    match arch {
        Arch::X86_64 => {
            let mut decoder = x86::Decoder::new(code, start);
            follow(Machine::new(&x86::CONVENTION, constants), code.len(), start, |machine, at| {
                decoder.step(machine, at)
            })
        }
        Arch::AArch64 => follow(Machine::new(&aarch64::CONVENTION, constants), code.len(), start, |machine, at| {
            (4, aarch64::step(machine, &code[at..], start + at as u64))
        }),
    }
}

/// `step` runs the instruction at a position, and gives its length.
fn follow(
    mut machine: Machine,
    length: usize,
    start: u64,
    mut step: impl FnMut(&mut Machine, usize) -> (usize, Flow),
) -> Trace {
    let position = |address: u64| address.wrapping_sub(start) as usize;
    let (mut visited, mut unvisited) = (vec![false; length], 0);
    let (mut pending, mut at_switch) = (VecDeque::from([(0, machine.state.clone())]), None);
    while let Some((mut at, state)) = pending.pop_front() {
        machine.state = state;
        while visited.get(at) == Some(&false) {
            let (size, flow) = step(&mut machine, at);
            visited[at..length.min(at + size.max(1))].fill(true);
            at += size;
            match flow {
                Flow::Next => {}
                Flow::Branch(target) => pending.push_back((position(target), machine.state.clone())),
                Flow::Jump(target) if position(target) < length => at = position(target),
                Flow::Jump(_) => {
                    machine.call();
                    break;
                }
                Flow::Switch => {
                    at_switch = Some(machine.state.clone());
                    break;
                }
                Flow::End => break,
            }
        }
        // What no branch leads to are the cases of a `switch`.
        if let Some(state) = at_switch.as_ref().filter(|_| pending.is_empty()) {
            unvisited += visited[unvisited..].iter().take_while(|&&seen| seen).count();
            pending.extend((unvisited < length).then(|| (unvisited, state.clone())));
        }
    }
    machine.trace
}

/// A `switch` computes its target, and a virtual tail call loads it.
fn indirect_jump(target: Value) -> Flow {
    if target == Value::Unknown { Flow::Switch } else { Flow::End }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through_this(trace: &Trace) -> Vec<(u32, u8, Action)> {
        let of_this = trace.accesses.iter().filter(|(id, _)| trace.origins[*id as usize] == Origin::Argument(0));
        of_this.map(|(_, access)| (access.offset, access.size, access.action)).collect()
    }

    #[test]
    fn x86_keeps_this_across_a_call_and_a_spill() {
        let code = [
            &[0x48, 0x89, 0x7c, 0x24, 0x08][..], // mov [rsp+8], rdi
            &[0xe8, 0x00, 0x10, 0x00, 0x00],     // call
            &[0x8b, 0x47, 0x10],                 // mov eax, [rdi+0x10]
            &[0x48, 0x8b, 0x5c, 0x24, 0x08],     // mov rbx, [rsp+8]
            &[0x83, 0x7b, 0x34, 0x03],           // cmp dword [rbx+0x34], 3
            &[0xc3],
        ];
        let trace = trace(Arch::X86_64, &code.concat(), 0, &|_| None);
        assert_eq!(through_this(&trace), [(0x34, 4, Action::Read), (0x34, 4, Action::Value(3))]);
    }

    #[test]
    fn aarch64_sees_a_bit_test_on_a_loaded_field() {
        // ldr w1, [x0, #56]; tbz w1, #14, +8; strb wzr, [x0, #61]; ret
        let code = [0xb940_3801_u32, 0x3670_0041, 0x3900_f41f, 0xd65f_03c0].map(u32::to_le_bytes).concat();
        let expected =
            [(56, 4, Action::Read), (56, 4, Action::Bits(1 << 14)), (61, 1, Action::Write), (61, 1, Action::Value(0))];
        assert_eq!(through_this(&trace(Arch::AArch64, &code, 0, &|_| None)), expected);
    }
}
