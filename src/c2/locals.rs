//! Finds C2's phases on a stack. They are local variables that nothing points to, and finished ones leave their
//! bytes behind.

use std::ops::Range;

use crate::hotspot::{Object, Stack};
use crate::model::Fact;

/// What in `range` looks like a phase of exactly this class that works for `compile`.
pub fn phases_in<'v>(compile: Object<'v>, class: &str, range: Range<u64>) -> Fact<Vec<Object<'v>>> {
    let vm = compile.vm;
    let (vtable, layout) = (vm.vtable_of(class)?, vm.layout(class)?);
    let objects = vm.memory.words_in(range)?.filter(|&(_, word)| word == vtable);
    let objects = objects.map(|(address, _)| Object { vm, layout, address });
    Ok(objects.filter(|object| object.uint("C") == Ok(compile.address)).collect())
}

/// Of several candidates, keeps those that a register points to, or a word of the frames below `owner`.
pub fn retain_in_use(candidates: &mut Vec<Object>, stack: &Stack, owner: u64) -> Fact<()> {
    if let ([first, _, ..], Some(innermost)) = (&candidates[..], stack.frames.first()) {
        let registers = &innermost.native.registers;
        let spilled = first.vm.memory.words_in(registers.sp().unwrap_or(owner)..owner)?.map(|(_, word)| word);
        let in_use: Vec<u64> = spilled.chain(registers.values()).collect();
        candidates.retain(|candidate| in_use.contains(&candidate.address));
    }
    Ok(())
}
