//! Looks up addresses in DWARF: the inlined calls and source lines there.

use std::collections::HashSet;
use std::io;
use std::thread;

use gimli::{DebugAranges, DwarfSections, LittleEndian, SectionId};
use object::BinaryFormat;

use super::unit::Slice;
use super::{next_unit, variables};
use crate::debuginfo::object_file::ObjectFile;
use crate::debuginfo::{SourceFrame, SourceFrames, function_name};
use crate::error::{Error, Result};
use crate::model::file_name;
use crate::progress::Progress;

/// Enough of a unit to step over it. The zeros after that end its header and its entries.
const UNIT_HEADER: usize = 11;

/// The sections that describe code, of a debug file and of its supplement.
pub struct CodeSections {
    file: ObjectFile,
    info: Vec<u8>,
    rest: DwarfSections<Vec<u8>>,
    supplement: Option<DwarfSections<Vec<u8>>>,
}

pub struct FrameFinder<'s>(addr2line::Context<Slice<'s>>);

impl CodeSections {
    /// With `only`, no more is kept than those addresses need.
    pub fn read(file: &ObjectFile, only: Option<&[u64]>) -> Result<Self> {
        let sections = |file: &ObjectFile, with_info: bool| {
            DwarfSections::load(|id| match id {
                SectionId::DebugMacro | SectionId::DebugMacinfo => Ok(Vec::new()),
                SectionId::DebugInfo if !with_info => Ok(Vec::new()),
                _ => file.section(id.name()),
            })
        };
        let (info, rest) = thread::scope(|scope| {
            let rest = scope.spawn(|| sections(file, false));
            (units_with(file, only), rest.join().expect("reading a section doesn't panic"))
        });
        let supplement = file.supplement.as_deref().map(|file| sections(file, true)).transpose()?;
        Ok(CodeSections { file: file.clone(), info: info?, rest: rest?, supplement })
    }

    pub fn finder(&self) -> Result<FrameFinder<'_>> {
        let mut dwarf = self.rest.borrow_with_sup(self.supplement.as_ref(), |bytes| Slice::new(bytes, LittleEndian));
        dwarf.debug_info = gimli::DebugInfo::new(&self.info, LittleEndian);
        addr2line::Context::from_dwarf(dwarf).map(FrameFinder).map_err(|cause| self.file.damaged(cause))
    }
}

impl FrameFinder<'_> {
    /// An address that the DWARF doesn't cover has no frames.
    pub fn all_at(&self, addresses: &[u64]) -> SourceFrames {
        addresses.iter().map(|&address| (address, frames_at(&self.0, address).unwrap_or_default())).collect()
    }
}

fn frames_at(context: &addr2line::Context<Slice>, address: u64) -> gimli::Result<Vec<SourceFrame>> {
    let Some(unit) = context.find_dwarf_and_unit(address).skip_all_loads() else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    let mut frames = context.find_frames(address).skip_all_loads()?;
    while let Some(frame) = frames.next()? {
        found.push(frame);
    }
    let function = found.last().and_then(|frame| frame.dw_die_offset);
    let describe = |frame: &addr2line::Frame<Slice>| {
        let (file, line) = frame.location.as_ref().map_or((None, None), |location| (location.file, location.line));
        let variables = frame
            .dw_die_offset
            .zip(function)
            .and_then(|(scope, function)| variables::in_scope(unit, function, scope, address, line.unwrap_or(0)).ok());
        SourceFrame {
            function: frame.function.as_ref().map(|function| function_name(&function.name.to_string_lossy())),
            file: file.map(file_name),
            line: line.filter(|&line| line != 0),
            variables: variables.unwrap_or_default(),
        }
    };
    Ok(found.iter().map(describe).collect())
}

/// `.debug_info` with the units of other code emptied. They keep their offsets, and their pages are never touched.
fn units_with(file: &ObjectFile, only: Option<&[u64]>) -> Result<Vec<u8>> {
    // In a dSYM, names lie in whichever unit declared them first.
    let only = only.filter(|_| file.object().format() != BinaryFormat::MachO);
    let Some(addresses) = only else { return file.section(".debug_info") };
    let damaged = |cause: &dyn std::fmt::Display| -> Error { file.damaged(format!(".debug_info: {cause}")) };
    let elsewhere = units_without(&file.section(".debug_aranges")?, addresses).map_err(|cause| damaged(&cause))?;
    let mut info = file.stream(".debug_info")?.ok_or_else(|| damaged(&"missing"))?;
    let mut progress = Progress::new("Reading source lines", info.length);
    let mut kept = Vec::new();
    let mut offset = 0;
    while let Some(mut unit) = next_unit(&mut info.reader).map_err(|cause: io::Error| damaged(&cause))? {
        let length = unit.len();
        if elsewhere.contains(&offset) {
            unit = unit[..UNIT_HEADER.min(length)].to_vec();
        }
        kept.push((offset, unit));
        offset += length;
        progress.advance(length as u64);
    }
    let mut section = vec![0; offset];
    for (offset, unit) in kept {
        section[offset..][..unit.len()].copy_from_slice(&unit);
    }
    Ok(section)
}

/// The offsets of the units that are known to hold none of `addresses`.
fn units_without(aranges: &[u8], addresses: &[u64]) -> gimli::Result<HashSet<usize>> {
    let mut without = HashSet::new();
    let mut headers = DebugAranges::new(aranges, LittleEndian).headers();
    while let Some(header) = headers.next()? {
        let (mut entries, mut holds_one) = (header.entries(), false);
        while let Some(entry) = entries.next()? {
            holds_one |= addresses.iter().any(|address| (entry.range().begin..entry.range().end).contains(address));
        }
        without.extend((!holds_one).then_some(header.debug_info_offset().0));
    }
    Ok(without)
}
