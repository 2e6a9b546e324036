//! A Linux core, as the kernel or gcore writes it.

use std::fs::File;
use std::os::unix::fs::FileExt;

use object::read::ReadCache;
use object::read::elf::{FileHeader, ProgramHeader};
use object::{LittleEndian as LE, elf};

use super::{Arch, Mapping, Module, Registers, Target, words};
use crate::error::{Error, Result};
use crate::model::{Absence, Fact, Origin, ThreadId};

/// Offsets in the kernel's `elf_prstatus` and `elf_prpsinfo`, the same on every 64-bit Linux.
const PRSTATUS_PID: usize = 32;
const PRSTATUS_REGISTERS: usize = 112;
const PRPSINFO_PID: usize = 24;

pub struct ElfCore {
    file: File,
    arch: Arch,
    pid: Option<u32>,
    /// In address order.
    segments: Vec<Segment>,
    threads: Vec<(ThreadId, Registers)>,
    mappings: Vec<Mapping>,
}

struct Segment {
    address: u64,
    file_offset: u64,
    /// How much of it the core was meant to hold.
    length: u64,
}

impl ElfCore {
    pub fn open(file: File) -> Result<Self> {
        let damaged = |cause: object::Error| Error::target(format!("the core is damaged: {cause}"));
        let data = &ReadCache::new(file.try_clone().map_err(|cause| Error::target(cause.to_string()))?);
        let header = elf::FileHeader64::<LE>::parse(data).map_err(damaged)?;
        if header.e_type(LE) != elf::ET_CORE {
            return Err(Error::target("not a core, but a program or library"));
        }
        let arch = match header.e_machine(LE) {
            elf::EM_X86_64 => Arch::X86_64,
            elf::EM_AARCH64 => Arch::AArch64,
            _ => return Err(Error::target("the core is from neither x86-64 nor AArch64")),
        };
        let mut core =
            ElfCore { file, arch, pid: None, segments: Vec::new(), threads: Vec::new(), mappings: Vec::new() };
        for segment in header.program_headers(LE, data).map_err(damaged)? {
            if segment.p_type(LE) == elf::PT_LOAD {
                let (file_offset, length) = segment.file_range(LE);
                core.segments.push(Segment { address: segment.p_vaddr(LE), file_offset, length });
            }
            for note in segment.notes(LE, data).map_err(damaged)?.into_iter().flatten() {
                let note = note.map_err(damaged)?;
                if note.name() == elf::ELF_NOTE_CORE {
                    core.take_note(note.n_type(LE), note.desc());
                }
            }
        }
        core.segments.sort_by_key(|segment| segment.address);
        Ok(core)
    }

    fn take_note(&mut self, kind: elf::NoteType, note: &[u8]) -> Option<()> {
        let pid_at = |offset: usize| Some(u32::from_le_bytes(*note.get(offset..)?.first_chunk()?));
        match kind {
            elf::NT_PRSTATUS => {
                let registers = Registers::from_prstatus(self.arch, note.get(PRSTATUS_REGISTERS..)?)?;
                self.threads.push((pid_at(PRSTATUS_PID)?.into(), registers));
            }
            elf::NT_PRPSINFO => self.pid = pid_at(PRPSINFO_PID),
            elf::NT_FILE => self.mappings = parse_mappings(note)?,
            _ => {}
        }
        Some(())
    }
}

/// `NT_FILE`: a count, a page size, that many (start, end, page offset), then that many C strings.
fn parse_mappings(note: &[u8]) -> Option<Vec<Mapping>> {
    let (count, page_size) = (words(note).next()?, words(note).nth(1)?);
    let (table, names) = note[16..].split_at_checked(usize::try_from(count).ok()?.checked_mul(24)?)?;
    let mapping = |(entry, name): (&[u8], &[u8])| {
        let mut entry = words(entry);
        let range = entry.next()?..entry.next()?;
        let path = String::from_utf8_lossy(name).into_owned();
        Some(Mapping { range, file_offset: entry.next()?.checked_mul(page_size)?, path })
    };
    table.chunks(24).zip(names.split(|&byte| byte == 0)).map(mapping).collect()
}

impl Target for ElfCore {
    fn origin(&self) -> Origin {
        Origin::Core
    }

    fn arch(&self) -> Arch {
        self.arch
    }

    fn pid(&self) -> Option<u32> {
        self.pid
    }

    fn read(&self, mut address: u64, mut buffer: &mut [u8]) -> Fact<()> {
        while !buffer.is_empty() {
            let unreadable = Absence::Unreadable(address);
            let before = &self.segments[..self.segments.partition_point(|segment| segment.address <= address)];
            let Some(segment) = before.last().filter(|segment| address - segment.address < segment.length) else {
                return Err(unreadable);
            };
            let within = address - segment.address;
            let (part, rest) = buffer.split_at_mut((segment.length - within).min(buffer.len() as u64) as usize);
            self.file.read_exact_at(part, segment.file_offset.saturating_add(within)).map_err(|_| unreadable)?;
            address = address.wrapping_add(part.len() as u64);
            buffer = rest;
        }
        Ok(())
    }

    fn modules(&self) -> Result<Vec<Module>> {
        Ok(Module::from_mappings(self.mappings.iter().cloned()))
    }

    fn registers(&self, thread: ThreadId) -> Fact<Registers> {
        let found = self.threads.iter().find(|(id, _)| *id == thread);
        found
            .map(|(_, registers)| registers.clone())
            .ok_or_else(|| Absence::invalid(format!("the core has no thread {thread}")))
    }
}
