//! Builds the code table, unit by unit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::FunctionReader;
use super::lines::LineTable;
use super::lists::Lists;
use super::unit::{OUT_OF_REACH, Unit};
use super::window::Window;
use crate::debuginfo::code_table::{DIRECTORY, Directory, FileNumber, Function, FunctionRange, NAMES, Name};
use crate::debuginfo::object_file::ObjectFile;
use crate::error::Result;

pub struct CodeExtractor<'f> {
    file: &'f ObjectFile,
    lines: Window<'f>,
    lists: Lists<'f>,
    table: TableBuilder,
    /// Nothing more is read after the first error.
    outcome: gimli::Result<()>,
}

#[derive(Default)]
pub struct TableBuilder {
    directory: Directory,
    strings: Vec<u8>,
    names: FxHashMap<Box<[u8]>, Name>,
    files: FxHashMap<Name, FileNumber>,
    bases: FxHashSet<u32>,
    /// The finished ones, and the functions of the unit at hand.
    units: Vec<Vec<u8>>,
    current: Vec<u8>,
}

impl<'f> CodeExtractor<'f> {
    pub fn new(file: &'f ObjectFile) -> Self {
        let (lines, lists) = (Window::new(file, ".debug_line"), Lists::new(file));
        CodeExtractor { file, lines, lists, table: TableBuilder::default(), outcome: Ok(()) }
    }

    /// Fails only if `unit` refers to one that is not among `units`. [`Self::finish`] tells of other errors.
    pub fn add<'a>(&mut self, units: &[Unit<'a>], unit: &Unit<'a>) -> gimli::Result<()> {
        // dwz's partial units have no code.
        if self.outcome.is_ok() && unit.has_code {
            let lines = LineTable::read(unit, &mut self.lines, &mut self.table);
            self.outcome =
                lines.and_then(|lines| FunctionReader::read(units, unit, lines, &mut self.lists, &mut self.table));
            self.table.units.push(self.table.current.drain(..).collect());
        }
        if self.outcome == Err(OUT_OF_REACH) { self.outcome } else { Ok(()) }
    }

    pub fn finish(self) -> Result<Vec<Vec<u8>>> {
        self.lines.finish().and(self.lists.finish())?;
        self.outcome.map_err(|cause| self.file.damaged(cause))?;
        let TableBuilder { mut directory, strings, mut units, .. } = self.table;
        directory.ranges.sort_by_key(|range| range.start());
        units.insert(DIRECTORY, postcard::to_stdvec(&directory).expect("it is plain data"));
        units.insert(NAMES, strings);
        Ok(units)
    }
}

impl TableBuilder {
    pub fn name(&mut self, text: &[u8]) -> Name {
        if let Some(&name) = self.names.get(text) {
            return name;
        }
        let name = self.strings.len() as Name;
        self.strings.extend(text.iter().chain(&[0]));
        self.names.insert(text.into(), name);
        name
    }

    pub fn file(&mut self, path: &[u8]) -> FileNumber {
        let name = self.name(path.rsplit(|&byte| byte == b'/').next().unwrap_or(path));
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

    pub fn add(&mut self, base: u32, function: &Function) {
        let (record, offset_in_record) = ((NAMES + 1 + self.units.len()) as u32, self.current.len() as u32);
        let ranges = function.scope.spans.iter().map(|&span| FunctionRange { base, span, record, offset_in_record });
        self.directory.ranges.extend(ranges);
        self.current = postcard::to_extend(function, std::mem::take(&mut self.current)).expect("it is plain data");
    }
}
