//! A Linux core, as the kernel, gcore or qemu-user writes it.

use object::read::elf::{FileHeader, NoteIterator, ProgramHeader};
use object::{LittleEndian as LE, elf, pod};

use super::{Contents, CoreBytes, damaged, u32_at, u64_at};
use crate::error::{Error, Result};
use crate::target::{Arch, Mapping, Module, Os, Registers, path_of, words};

type Header = elf::FileHeader64<LE>;
type SegmentHeader = elf::ProgramHeader64<LE>;

/// Offsets in the kernel's `elf_prstatus`, `elf_prpsinfo` and `user_pac_mask`, the same on every 64-bit Linux.
const PRSTATUS_PID: usize = 32;
const PRSTATUS_REGISTERS: usize = 112;
const PRPSINFO_PID: usize = 24;
const PAC_INSTRUCTION_MASK: usize = 8;
const NT_ARM_PAC_MASK: elf::NoteType = elf::NoteType(0x406);
/// The auxiliary vector's entry for the dynamic linker's address.
const AT_BASE: u64 = 7;
/// Every writer puts its notes in one segment.
const MAX_NOTE_SEGMENTS: usize = 4;

pub fn read(file: &CoreBytes) -> Result<Contents> {
    let foreign = || Error::target("the core is from neither x86-64 nor AArch64");
    let bytes = file.header(0, size_of::<Header>() as u64)?;
    let header = Header::parse(&*bytes).ok().filter(|header| header.is_little_endian()).ok_or_else(foreign)?;
    if header.e_type(LE) != elf::ET_CORE {
        return Err(Error::target("not a core, but a program or library"));
    }
    let arch = match header.e_machine(LE) {
        elf::EM_X86_64 => Arch::X86_64,
        elf::EM_AARCH64 => Arch::AArch64,
        _ => return Err(foreign()),
    };
    let mut contents = Contents::new(arch, Os::Linux);
    let table = file.header(header.e_phoff(LE), table_length(file, header)?)?;
    let segments: &[SegmentHeader] = pod::slice_from_all_bytes(&table).map_err(|()| damaged("its segment table"))?;
    for segment in segments.iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD) {
        let access = [elf::PF_W, elf::PF_X].map(|flag| segment.p_flags(LE).contains(flag));
        contents.add_segment(segment.p_vaddr(LE), segment.p_memsz(LE), access, segment.file_range(LE));
    }
    for segment in segments.iter().filter(|segment| segment.p_type(LE) == elf::PT_NOTE).take(MAX_NOTE_SEGMENTS) {
        let (offset, length) = segment.file_range(LE);
        contents.expect_part(offset, length);
        let bytes = file.up_to(offset, length)?;
        let notes = NoteIterator::<Header>::new(LE, segment.p_align(LE), &bytes).map_err(damaged)?;
        for note in notes.map_while(Result::ok).filter(|note| matches!(note.name(), b"CORE" | b"LINUX")) {
            take_note(&mut contents, note.n_type(LE), note.desc());
        }
    }
    contents.modules = Module::from_mappings(contents.mappings.iter().cloned());
    Ok(contents)
}

/// Past 65,534 segments their count is kept at the end of the file, which may be lost. But the table also ends where
/// the first of their contents begin.
fn table_length(file: &CoreBytes, header: &Header) -> Result<u64> {
    let entry = size_of::<SegmentHeader>() as u64;
    if header.e_phnum(LE) != elf::PN_XNUM {
        return Ok(u64::from(header.e_phnum(LE)) * entry);
    }
    let start = file.header(header.e_phoff(LE), u64::from(elf::PN_XNUM) * entry)?;
    let segments: &[SegmentHeader] = pod::slice_from_all_bytes(&start).unwrap_or_default();
    let end = segments.iter().map(|segment| segment.p_offset(LE)).filter(|&offset| offset != 0).min();
    Ok(end.unwrap_or(0).saturating_sub(header.e_phoff(LE)) / entry * entry)
}

fn take_note(contents: &mut Contents, kind: elf::NoteType, note: &[u8]) -> Option<()> {
    match kind {
        elf::NT_PRSTATUS => {
            let registers = Registers::from_prstatus(contents.arch, note.get(PRSTATUS_REGISTERS..)?)?;
            contents.threads.push((u32_at(note, PRSTATUS_PID)?.into(), registers));
        }
        elf::NT_PRPSINFO => contents.pid = u32_at(note, PRPSINFO_PID),
        elf::NT_FILE => contents.mappings = parse_mappings(note)?,
        elf::NT_AUXV => contents.loader = u64_at(note.chunks(16).find(|pair| u64_at(pair, 0) == Some(AT_BASE))?, 8),
        NT_ARM_PAC_MASK => contents.address_mask = Some(!u64_at(note, PAC_INSTRUCTION_MASK)?),
        _ => {}
    }
    Some(())
}

/// `NT_FILE`: a count, a page size, that many (start, end, page offset), then that many C strings.
fn parse_mappings(note: &[u8]) -> Option<Vec<Mapping>> {
    let (count, page_size) = (u64_at(note, 0)?, u64_at(note, 8)?);
    let (table, names) = note[16..].split_at_checked(usize::try_from(count).ok()?.checked_mul(24)?)?;
    let mapping = |(entry, name): (&[u8], &[u8])| {
        let mut entry = words(entry);
        let range = entry.next()?..entry.next()?;
        Some(Mapping { range, file_offset: entry.next()?.checked_mul(page_size)?, path: path_of(name) })
    };
    table.chunks(24).zip(names.split(|&byte| byte == 0)).map(mapping).collect()
}
