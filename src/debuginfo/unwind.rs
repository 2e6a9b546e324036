//! Walks a native stack: by call frame information, read from the target's own memory, and else by frame pointers.

use std::ops::Range;

use gimli::{BaseAddresses, CfaRule, EhFrame, EhFrameOffset, LittleEndian, RegisterRule, UnwindContext, UnwindSection};

use super::compact_unwind::{self, last_at_or_before};
use crate::target::{Arch, LoadedImage, Memory, Module, Os, Registers};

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
    let mask = memory.target().address_mask();
    let registers = registers.unsigned(mask);
    let mut frames = vec![NativeFrame { code: registers.pc, registers, cfa: None }];
    let module_at = |code: u64| modules.iter().find(|module| module.range.contains(&code));
    let mut sp_is_exact = true;
    while frames.len() < MAX_FRAMES {
        let innermost = frames.len() == 1;
        let frame = frames.last_mut().expect("there is always the first frame");
        let module = module_at(frame.code);
        let image = module.and_then(|module| Some((module, LoadedImage::read(memory, module.range.start).ok()?)));
        let exact = match image {
            Some((_, LoadedImage { unwind_index: Some(index), .. })) => {
                by_frame_information(memory, index, frame, sp_is_exact)
            }
            Some((module, LoadedImage { compact_unwind: Some(table), .. })) if innermost => {
                let size = compact_unwind::frameless_size(memory, table, frame.code - module.range.start);
                size.and_then(|size| from_leaf(memory, &frame.registers, size))
            }
            _ if innermost => without_a_frame(memory, &frame.registers, module, module_at),
            _ => None,
        };
        // On Linux, an AArch64 frame may keep its frame record anywhere, so that the record's end is only a lower bound.
        sp_is_exact = exact.is_some() || (frame.registers.arch, memory.target().os()) != (Arch::AArch64, Os::Linux);
        // A library may use the frame pointer for something else, but its caller is then in no library.
        let plausible =
            |caller: &Registers| module.is_none_or(Module::is_libjvm) || module_at(caller.pc & mask).is_some();
        let Some(mut caller) = exact.or_else(|| by_frame_pointer(memory, &frame.registers).filter(plausible)) else {
            break;
        };
        caller.pc &= mask;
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

/// The caller of a function that has taken `size` bytes of stack and saved nothing.
fn from_leaf(memory: &Memory, registers: &Registers, size: u64) -> Option<Registers> {
    let sp = registers.sp()?.checked_add(size)?;
    let (pc, sp) = match registers.arch {
        Arch::X86_64 => (memory.word(sp).ok()?, sp.checked_add(8)?),
        Arch::AArch64 => (registers.get(gimli::AArch64::X30.0)?, sp),
    };
    Some(caller_of(registers, pc, sp))
}

/// Where no table describes the code: after a call through a bad pointer, or in a system call's wrapper that the core
/// leaves out. A return address into another library shows that nothing has been pushed or called since.
fn without_a_frame<'m>(
    memory: &Memory,
    registers: &Registers,
    module: Option<&Module>,
    module_at: impl Fn(u64) -> Option<&'m Module>,
) -> Option<Registers> {
    let caller = from_leaf(memory, registers, 0)?;
    let is_fresh = match (registers.arch, module) {
        // The ABI aligns the stack before a call, so only right after one is it off by a word.
        (Arch::X86_64, _) => module.is_none() && registers.sp()? % 16 == 8,
        (Arch::AArch64, None) => true,
        (Arch::AArch64, Some(_)) => {
            let saved = memory.word(registers.fp()?.checked_add(8)?).ok()?;
            memory.target().os() == Os::MacOs && saved & memory.target().address_mask() != caller.pc
        }
    };
    let is_elsewhere = module_at(caller.pc).is_some_and(|found| module.is_none_or(|own| own.range != found.range));
    (is_fresh && is_elsewhere).then_some(caller)
}

fn by_frame_pointer(memory: &Memory, registers: &Registers) -> Option<Registers> {
    let fp = registers.fp()?;
    let mut caller = Registers::new(registers.arch, memory.word(fp.checked_add(8)?).ok()?);
    caller.set(registers.arch.frame_pointer(), memory.word(fp).ok());
    caller.set(registers.arch.stack_pointer(), fp.checked_add(16));
    Some(caller)
}

fn by_frame_information(memory: &Memory, index: u64, frame: &mut NativeFrame, sp_is_exact: bool) -> Option<Registers> {
    let (start, bytes, fde_offset) = read_records(memory, find_fde(memory, index, frame.code)?)?;
    let (mut section, bases) = (EhFrame::new(&bytes, LittleEndian), BaseAddresses::default().set_eh_frame(start));
    section.set_address_size(8);
    if frame.registers.arch == Arch::AArch64 {
        section.set_vendor(gimli::Vendor::AArch64);
    }
    let fde = section.fde_from_offset(&bases, EhFrameOffset(fde_offset), EhFrame::cie_from_offset).ok()?;
    let mut context = UnwindContext::new();
    let row = fde.unwind_info_for_address(&section, &bases, &mut context, frame.code).ok()?;
    let CfaRule::RegisterAndOffset { register, offset } = *row.cfa() else { return None };
    let arch = frame.registers.arch;
    if !sp_is_exact && register.0 == arch.stack_pointer() {
        // The frame pointer is the address of the frame record, and the table says where in the frame that is.
        let RegisterRule::Offset(record) = row.register(gimli::Register(arch.frame_pointer()))? else { return None };
        let sp = frame.registers.fp()?.wrapping_sub(record as u64).wrapping_sub(offset as u64);
        frame.registers.set(arch.stack_pointer(), Some(sp));
    }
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

/// Linkers write one form of `.eh_frame_hdr`: a 32-bit count, then pairs of 32-bit offsets from the header.
fn find_fde(memory: &Memory, header: u64, code: u64) -> Option<u64> {
    if memory.bytes(header, 4).ok()? != [1, 0x1b, 0x03, 0x3b] {
        return None;
    }
    let address = |slot: u64| {
        Some(header.wrapping_add_signed((memory.uint(header.wrapping_add(12 + 4 * slot), 4).ok()? as i32).into()))
    };
    let count = memory.uint(header.wrapping_add(8), 4).ok()?;
    address(2 * last_at_or_before(code, count, |entry| address(2 * entry))? + 1)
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
