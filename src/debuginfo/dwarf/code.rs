//! Builds the code table, unit by unit.

use std::collections::hash_map::Entry;

use gimli::AttributeValue;
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::FunctionReader;
use super::lines::LineTable;
use super::lists::Lists;
use super::unit::{OUT_OF_REACH, Slice, Unit};
use crate::debuginfo::code_table::{DIRECTORY, Directory, FileNumber, FunctionRange, NAMES, Name, Span};
use crate::debuginfo::object_file::ObjectFile;
use crate::error::Result;

pub struct CodeExtractor<'f> {
    file: &'f ObjectFile,
    lists: Lists<'f>,
    table: TableBuilder,
    /// Nothing more is read after the first error.
    outcome: gimli::Result<()>,
}

#[derive(Default)]
pub struct TableBuilder {
    directory: Directory,
    strings: Vec<u8>,
    /// By the offset in `.debug_str`, where nearly all are, and the others by their text.
    by_offset: FxHashMap<usize, Name>,
    by_text: FxHashMap<Box<[u8]>, Name>,
    files: FxHashMap<Name, FileNumber>,
    bases: FxHashSet<u32>,
    /// The finished ones, and the functions of the unit at hand.
    units: Vec<Vec<u8>>,
    current: Vec<u8>,
}

impl<'f> CodeExtractor<'f> {
    pub fn new(file: &'f ObjectFile) -> Self {
        CodeExtractor { file, lists: Lists::new(file), table: TableBuilder::default(), outcome: Ok(()) }
    }

    /// Fails only if `unit` refers to one that is not among `units`. [`Self::finish`] tells of other errors.
    pub fn add<'a>(
        &mut self,
        units: &[Unit<'a>],
        unit: &Unit<'a>,
        lines: gimli::Result<LineTable>,
    ) -> gimli::Result<()> {
        // dwz's partial units have no code.
        if self.outcome.is_ok() && unit.has_code {
            self.outcome =
                lines.and_then(|lines| FunctionReader::read(units, unit, lines, &mut self.lists, &mut self.table));
            self.table.units.push(self.table.current.clone());
            self.table.current.clear();
        }
        if self.outcome == Err(OUT_OF_REACH) { self.outcome } else { Ok(()) }
    }

    pub fn finish(self) -> Result<Vec<Vec<u8>>> {
        self.lists.finish()?;
        self.outcome.map_err(|cause| self.file.damaged(cause))?;
        let TableBuilder { mut directory, strings, mut units, .. } = self.table;
        directory.ranges.sort_by_key(|range| range.start());
        units.insert(DIRECTORY, postcard::to_stdvec(&directory).expect("it is plain data"));
        units.insert(NAMES, strings);
        Ok(units)
    }
}

impl TableBuilder {
    /// `None` if the value is no string.
    pub fn name<'a>(&mut self, unit: &Unit<'a>, value: AttributeValue<Slice<'a>>) -> Option<Name> {
        match value {
            AttributeValue::DebugStrRef(offset) if !unit.is_shared() => Some(match self.by_offset.entry(offset.0) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(slot) => *slot.insert(append(&mut self.strings, unit.string(value)?)),
            }),
            _ => unit.string(value).map(|text| self.name_of_text(text)),
        }
    }

    fn name_of_text(&mut self, text: &[u8]) -> Name {
        let known = self.by_text.get(text).copied();
        known.unwrap_or_else(|| *self.by_text.entry(text.into()).or_insert(append(&mut self.strings, text)))
    }

    pub fn file(&mut self, path: &[u8]) -> FileNumber {
        let name = self.name_of_text(path.rsplit(|&byte| byte == b'/').next().unwrap_or(path));
        *self.files.entry(name).or_insert_with(|| {
            self.directory.files.push(name);
            self.directory.files.len() as FileNumber - 1
        })
    }

    /// Whether no function starts there yet. Of an inline function's copies the linker keeps the first, and may point
    /// the DWARF of the others to it.
    pub fn claim(&mut self, base: u32) -> bool {
        self.bases.insert(base)
    }

    pub fn add(&mut self, base: u32, spans: &[Span], items: &[u8]) {
        let (record, offset_in_record) = ((NAMES + 1 + self.units.len()) as u32, self.current.len() as u32);
        self.directory.ranges.extend(spans.iter().map(|&span| FunctionRange { base, span, record, offset_in_record }));
        self.current.extend_from_slice(items);
    }
}

fn append(strings: &mut Vec<u8>, text: &[u8]) -> Name {
    let name = strings.len() as Name;
    strings.extend_from_slice(text);
    strings.push(0);
    name
}
