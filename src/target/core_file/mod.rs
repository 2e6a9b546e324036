//! A core of either format: the memory and threads that it holds, and how much of it is lost.

mod contents;
mod core_checked;
mod dyld;
mod elf;
mod images;
mod macho;
mod spool;

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use indicatif::DecimalBytes;

pub use core_checked::CoreCheckedTarget;

use self::contents::Contents;
use super::{Arch, Mapping, Memory, Module, Os, Registers, Target};
use crate::error::{Error, Result};
use crate::model::{Absence, Caveat, Fact, Origin, ThreadId};

/// For a table of segments or a block of notes: room for a million mappings, or 20,000 threads.
const MAX_TABLE: u64 = 256 << 20;

pub struct Core {
    file: CoreBytes,
    contents: Contents,
}

/// The file, and the length that it really has.
struct CoreBytes {
    file: File,
    length: u64,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::target(format!("the core is damaged: {cause}"))
}

impl CoreBytes {
    fn new(file: File) -> Result<Self> {
        let length = file.metadata().map_err(|cause| Error::target(cause.to_string()))?.len();
        Ok(CoreBytes { file, length })
    }

    /// As much of the given part as the file has.
    fn up_to(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        if length > MAX_TABLE {
            return Err(damaged(format!("a table claims {length} bytes, and the limit is {MAX_TABLE}")));
        }
        let mut bytes = vec![0; length.min(self.length.saturating_sub(offset)) as usize];
        self.file.read_exact_at(&mut bytes, offset).map_err(|cause| Error::target(cause.to_string()))?;
        Ok(bytes)
    }

    /// A part without which nothing else can be found.
    fn header(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let bytes = self.up_to(offset, length)?;
        if bytes.len() as u64 != length {
            return Err(Error::target(format!(
                "the core is truncated: it ends inside its headers, after {} bytes",
                self.length
            )));
        }
        Ok(bytes)
    }

    fn contents(&self) -> Result<Contents> {
        let is_elf = self.up_to(0, 4)? == object::elf::ELFMAG;
        let mut contents = if is_elf { elf::read(self)? } else { macho::read(self)? };
        contents.segments.sort_by_key(|segment| segment.range.start);
        Ok(contents)
    }
}

impl Core {
    /// Whether a file that begins so is a core, if it is anything that c2scope reads.
    pub fn is_announced_by(start: &[u8]) -> bool {
        start.starts_with(&object::elf::ELFMAG) || start.starts_with(&object::macho::MH_MAGIC_64.to_le_bytes())
    }

    pub fn open(file: File) -> Result<Self> {
        let file = CoreBytes::new(file)?;
        let mut core = Core { contents: file.contents()?, file };
        if !core.contents.modules.iter().any(Module::is_libjvm) {
            let found = images::search(&Memory::new(&core), &core.contents);
            if found.iter().any(Module::is_libjvm) {
                core.contents.modules = found;
            }
        }
        Ok(core)
    }

    /// The file offset of `address`, and how many bytes follow it there.
    fn locate(&self, address: u64) -> Option<(u64, u64)> {
        let segment = self.contents.segment_at(address)?;
        let within = address - segment.range.start;
        let offset = segment.file_offset.checked_add(within)?;
        let length = segment.stored.saturating_sub(within).min(self.file.length.saturating_sub(offset));
        (length != 0).then_some((offset, length))
    }

    fn holds(&self, mut range: Range<u64>) -> bool {
        while let Some((_, length)) = self.locate(range.start).filter(|_| !range.is_empty()) {
            range.start = range.start.saturating_add(length);
        }
        range.is_empty()
    }

    fn truncation(&self) -> Option<Caveat> {
        let whole = self.contents.whole_length;
        // It may have been cut short since it was opened.
        let length = self.file.file.metadata().map_or(0, |now| now.len().min(self.file.length));
        let missing = whole.checked_sub(length).filter(|&missing| missing != 0)?;
        let threads = if self.contents.threads.is_empty() { ", and with them all registers" } else { "" };
        Some(Caveat::Truncated(format!(
            "the last {} of its {} are missing{threads}",
            DecimalBytes(missing),
            DecimalBytes(whole)
        )))
    }
}

impl Target for Core {
    fn origin(&self) -> Origin {
        Origin::Core
    }

    fn arch(&self) -> Arch {
        self.contents.arch
    }

    fn os(&self) -> Os {
        self.contents.os
    }

    fn pid(&self) -> Option<u32> {
        self.contents.pid
    }

    fn address_mask(&self) -> u64 {
        self.contents.address_mask.unwrap_or(self.os().address_mask(self.arch()))
    }

    fn read(&self, mut address: u64, mut buffer: &mut [u8]) -> Fact<()> {
        while !buffer.is_empty() {
            let (offset, length) = self.locate(address).ok_or(Absence::Unreadable(address))?;
            let (part, rest) = buffer.split_at_mut(length.min(buffer.len() as u64) as usize);
            self.file.file.read_exact_at(part, offset).map_err(|_| Absence::Unreadable(address))?;
            address = address.wrapping_add(part.len() as u64);
            buffer = rest;
        }
        Ok(())
    }

    fn can_be_shared(&self) -> bool {
        true
    }

    fn modules(&self) -> Result<Vec<Module>> {
        let is_cut_off =
            |at| self.contents.segment_at(at).is_some_and(|it| it.stored != 0) && self.locate(at).is_none();
        let libjvm = self.contents.modules.iter().find(|module| module.is_libjvm());
        match self.truncation() {
            Some(truncation) if libjvm.is_none_or(|module| is_cut_off(module.range.start)) => {
                Err(Error::target(truncation.to_string())
                    .hint("What is left holds no libjvm. Try the crash's hs_err file."))
            }
            _ => Ok(self.contents.modules.clone()),
        }
    }

    /// The kernel lists such a mapping without its bytes, and gcore doesn't list it at all.
    fn omitted_mapping(&self, address: u64) -> Option<Mapping> {
        let is_omitted = self.contents.segment_at(address).is_none_or(|it| !it.writable && it.stored == 0);
        self.contents.mappings.iter().find(|mapping| is_omitted && mapping.range.contains(&address)).cloned()
    }

    fn threads(&self) -> Vec<ThreadId> {
        self.contents.threads.iter().map(|(id, _)| *id).collect()
    }

    fn registers(&self, thread: ThreadId) -> Fact<Registers> {
        let found = self.contents.threads.iter().find(|(id, _)| *id == thread);
        found
            .map(|(_, registers)| registers.clone().unsigned(self.address_mask()))
            .ok_or_else(|| Absence::invalid(format!("the core holds no registers of thread {thread}")))
    }

    fn caveats(&self) -> Vec<Caveat> {
        self.truncation().into_iter().collect()
    }
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn u64_at(bytes: &[u8], offset: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}
