//! A macOS core, as the kernel or lldb writes it.

use object::read::macho::{MachHeader, Segment};
use object::{LittleEndian as LE, macho};

use super::{Contents, CoreBytes, damaged, u32_at, u64_at};
use crate::error::{Error, Result};
use crate::target::{Arch, BuildId, MAX_MODULES, MAX_PATH, Module, Os, Registers, path_of};

type Header = macho::MachHeader64<LE>;

/// Flavours of thread state. A generic one wraps another in a header of its own.
const X86_THREAD_STATE64: u32 = 4;
const X86_THREAD_STATE: u32 = 7;
const ARM_THREAD_STATE: u32 = 1;
const ARM_THREAD_STATE64: u32 = 6;

/// Sizes in lldb's `all image infos` note.
const IMAGE_ENTRY: usize = 48;
const SEGMENT_ENTRY: usize = 32;
const MAX_SEGMENTS_OF_IMAGE: u32 = 64;
/// The notes that are read here say all in their first bytes.
const NOTE_START: u64 = 24;

pub fn read(file: &CoreBytes) -> Result<Contents> {
    let start = file.header(0, size_of::<Header>() as u64)?;
    let header = Header::parse(&*start, 0).map_err(damaged)?;
    if header.filetype(LE) != macho::MH_CORE {
        return Err(Error::target("not a core, but a program or library"));
    }
    let arch = match header.cputype(LE) {
        macho::CPU_TYPE_X86_64 => Arch::X86_64,
        macho::CPU_TYPE_ARM64 => Arch::AArch64,
        _ => return Err(Error::target("the core is from neither x86-64 nor arm64")),
    };
    let mut contents = Contents::new(arch, Os::MacOs);
    let table = file.header(0, start.len() as u64 + u64::from(header.sizeofcmds(LE)))?;
    let mut image_list = None;
    for command in header.load_commands(LE, &*table, 0).map_err(damaged)? {
        let command = command.map_err(damaged)?;
        if let Some((segment, _)) = command.segment_64().map_err(damaged)? {
            let access = [macho::VM_PROT_WRITE, macho::VM_PROT_EXECUTE].map(|flag| segment.initprot(LE).contains(flag));
            contents.add_segment(segment.vmaddr(LE), segment.vmsize(LE), access, segment.file_range(LE));
        } else if command.cmd() == macho::LC_THREAD {
            // Nothing in the command names the thread, so it is known by its position, as in lldb.
            let id = contents.threads.len() as u64;
            let states = command.raw_data().get(size_of::<macho::ThreadCommand<LE>>()..).unwrap_or_default();
            contents.threads.extend(general_registers(arch, states).map(|registers| (id, registers)));
        } else if command.cmd() == macho::LC_NOTE {
            let note = command.data::<macho::NoteCommand<LE>>().map_err(damaged)?;
            contents.expect_part(note.offset.get(LE), note.size.get(LE));
            let start = file.up_to(note.offset.get(LE), note.size.get(LE).min(NOTE_START))?;
            match note.data_owner.split(|&byte| byte == 0).next().unwrap_or_default() {
                b"all image infos" => image_list = Some(start),
                b"addrable bits" => {
                    let bits = u32_at(&start, 4).filter(|bits| (32..64).contains(bits));
                    contents.address_mask = bits.map(|bits| (1 << bits) - 1);
                }
                _ => {}
            }
        }
    }
    contents.modules = image_list.and_then(|start| listed_images(file, &start)).unwrap_or_default();
    Ok(contents)
}

/// Each state is a flavour, a count of 32-bit words, and those words.
fn general_registers(arch: Arch, mut states: &[u8]) -> Option<Registers> {
    loop {
        let (flavour, count) = (u32_at(states, 0)?, u32_at(states, 4)?);
        let (state, rest) = states[8..].split_at_checked(count as usize * 4)?;
        states = match (arch, flavour) {
            (Arch::X86_64, X86_THREAD_STATE64) | (Arch::AArch64, ARM_THREAD_STATE64) => {
                return Registers::from_mach_state(arch, state);
            }
            (Arch::X86_64, X86_THREAD_STATE) | (Arch::AArch64, ARM_THREAD_STATE) => state,
            _ => rest,
        };
    }
}

/// The note begins with a version, a count, the file offset of the entries, and the size of one.
fn listed_images(file: &CoreBytes, note: &[u8]) -> Option<Vec<Module>> {
    let (count, offset, size) = (u32_at(note, 4)?, u64_at(note, 8)?, u32_at(note, 16)?);
    if (size as usize) < IMAGE_ENTRY || count as usize > MAX_MODULES {
        return None;
    }
    let entries = file.up_to(offset, u64::from(count) * u64::from(size)).ok()?;
    Some(entries.chunks_exact(size as usize).filter_map(|entry| listed_image(file, entry)).collect())
}

/// An entry: the file offset of a path, a UUID, the header's address, and the file offset and count of the segments'
/// names and addresses. All ones stand for what is not known.
fn listed_image(file: &CoreBytes, entry: &[u8]) -> Option<Module> {
    let path = file.up_to(u64_at(entry, 0)?, MAX_PATH as u64).ok()?;
    let count = u32_at(entry, 40)?.min(MAX_SEGMENTS_OF_IMAGE) as usize;
    let segments = file.up_to(u64_at(entry, 32)?, (count * SEGMENT_ENTRY) as u64).ok()?;
    let segments = || segments.chunks_exact(SEGMENT_ENTRY);
    let text = || u64_at(segments().find(|segment| segment.starts_with(b"__TEXT\0"))?, 16);
    let start = u64_at(entry, 24).filter(|&address| address != u64::MAX).or_else(text)?;
    let later = segments().filter_map(|segment| u64_at(segment, 16)).filter(|&at| at > start && at != u64::MAX);
    let uuid = &entry[8..24];
    Some(Module {
        path: path_of(path.split(|&byte| byte == 0).next()?),
        range: start..later.min()?,
        build_id: uuid.iter().any(|&byte| byte != 0).then(|| BuildId(uuid.to_vec())),
    })
}
