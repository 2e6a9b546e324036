//! Walks a native stack: by call frame information, read from the target's own memory, and else by frame pointers.

use std::ops::Range;

use gimli::{BaseAddresses, CfaRule, EhFrame, EhFrameOffset, LittleEndian, RegisterRule, UnwindContext, UnwindSection};

use crate::target::{Arch, LoadedImage, Memory, Module, Registers};

/// C2 recurses, but its 4 MB stack holds no more than this.
const MAX_FRAMES: usize = 100_000;
const MAX_RECORD_SPAN: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub struct NativeFrame {
    /// Those that the unwinder could recover.
    pub registers: Registers,
    /// An address inside the instruction that this frame is executing: for a caller, the call.
    pub code: u64,
    /// The canonical frame address: the caller's stack pointer. All that this frame keeps lies below it.
    pub cfa: Option<u64>,
}

/// The frames of a thread whose stack is `stack`, innermost first.
pub fn unwind(memory: &Memory, modules: &[Module], registers: Registers, stack: &Range<u64>) -> Vec<NativeFrame> {
    let mut frames = vec![NativeFrame { code: registers.pc, registers, cfa: None }];
    while frames.len() < MAX_FRAMES {
        let innermost = frames.len() == 1;
        let frame = frames.last_mut().expect("there is always the first frame");
        let caller = match modules.iter().find(|module| module.range.contains(&frame.code)) {
            Some(module) => by_frame_information(memory, module, frame),
            None if innermost => after_wild_call(memory, modules, &frame.registers),
            None => None,
        };
        let Some(caller) = caller.or_else(|| by_frame_pointer(memory, &frame.registers)) else { break };
        // Only a leaf may leave the stack pointer where it is; that rule also ends every cycle.
        let rises = caller.sp() > frame.registers.sp() || (innermost && caller.sp() == frame.registers.sp());
        if caller.pc == 0 || !rises || !caller.sp().is_some_and(|sp| stack.contains(&sp)) {
            break;
        }
        frame.cfa = caller.sp();
        frames.push(NativeFrame { code: caller.pc - 1, registers: caller, cfa: None });
    }
    frames
}

fn caller_of(callee: &Registers, pc: u64, sp: u64) -> Registers {
    let mut caller = Registers::new(callee.arch, pc);
    callee.arch.callee_saved().iter().for_each(|&number| caller.set(number, callee.get(number)));
    caller.set(callee.arch.stack_pointer(), Some(sp));
    caller
}

/// A call through a bad pointer has left its return address, and nothing else.
fn after_wild_call(memory: &Memory, modules: &[Module], registers: &Registers) -> Option<Registers> {
    let sp = registers.sp()?;
    let (pc, sp) = match registers.arch {
        // The ABI aligns the stack before a call, so only right after one is it off by a word.
        Arch::X86_64 if sp % 16 == 8 => (memory.word(sp).ok()?, sp.checked_add(8)?),
        Arch::X86_64 => return None,
        Arch::AArch64 => (registers.get(gimli::AArch64::X30.0)?, sp),
    };
    modules.iter().any(|module| module.range.contains(&pc)).then(|| caller_of(registers, pc, sp))
}

fn by_frame_pointer(memory: &Memory, registers: &Registers) -> Option<Registers> {
    let fp = registers.fp()?;
    let mut caller = Registers::new(registers.arch, memory.word(fp.checked_add(8)?).ok()?);
    caller.set(registers.arch.frame_pointer(), memory.word(fp).ok());
    caller.set(registers.arch.stack_pointer(), fp.checked_add(16));
    Some(caller)
}

fn by_frame_information(memory: &Memory, module: &Module, frame: &NativeFrame) -> Option<Registers> {
    let index = LoadedImage::read(memory, module.range.start).ok()?.unwind_index?;
    let (start, bytes, fde_offset) = read_records(memory, find_fde(memory, index, frame.code)?)?;
    let (section, bases) = (EhFrame::new(&bytes, LittleEndian), BaseAddresses::default().set_eh_frame(start));
    let fde = section.fde_from_offset(&bases, EhFrameOffset(fde_offset), EhFrame::cie_from_offset).ok()?;
    let mut context = UnwindContext::new();
    let row = fde.unwind_info_for_address(&section, &bases, &mut context, frame.code).ok()?;
    let CfaRule::RegisterAndOffset { register, offset } = *row.cfa() else { return None };
    let callee = &frame.registers;
    let cfa = callee.get(register.0)?.wrapping_add_signed(offset);
    let recover = |register: gimli::Register| match row.register(register) {
        None | Some(RegisterRule::SameValue) => callee.get(register.0),
        Some(RegisterRule::Offset(offset)) => memory.word(cfa.wrapping_add_signed(offset)).ok(),
        Some(RegisterRule::Register(other)) => callee.get(other.0),
        Some(_) => None,
    };
    let mut caller = caller_of(callee, recover(fde.cie().return_address_register())?, cfa);
    callee.arch.callee_saved().iter().for_each(|&number| caller.set(number, recover(gimli::Register(number))));
    Some(caller)
}

/// Searches `.eh_frame_hdr` in place, because a debugger may charge for every page. Linkers write one form of it:
/// a 32-bit count, then pairs of 32-bit offsets from the header.
fn find_fde(memory: &Memory, header: u64, code: u64) -> Option<u64> {
    if memory.bytes(header, 4).ok()? != [1, 0x1b, 0x03, 0x3b] {
        return None;
    }
    let address = |slot: u64| {
        Some(header.wrapping_add_signed((memory.uint(header.wrapping_add(12 + 4 * slot), 4).ok()? as i32).into()))
    };
    let (mut low, mut high) = (0, memory.uint(header.wrapping_add(8), 4).ok()?);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if address(2 * middle)? <= code { low = middle } else { high = middle }
    }
    address(2 * low + 1)
}

/// An FDE and its CIE at their true distance, with nothing read in between: the CIE's address, the bytes, and the
/// FDE's offset in them.
fn read_records(memory: &Memory, fde: u64) -> Option<(u64, Vec<u8>, usize)> {
    let length = |record: u64| Some(memory.uint(record, 4).ok()? + 4).filter(|&length| length < MAX_RECORD_SPAN);
    let distance = memory.uint(fde.checked_add(4)?, 4).ok()?.checked_sub(4).filter(|&bytes| bytes < MAX_RECORD_SPAN)?;
    let cie = fde.checked_sub(distance)?;
    let mut bytes = vec![0; (distance + length(fde)?) as usize];
    memory.read(cie, bytes.get_mut(..length(cie)? as usize)?).ok()?;
    memory.read(fde, &mut bytes[distance as usize..]).ok()?;
    Some((cie, bytes, distance as usize))
}
