//! Reads the functions of one unit that have code, each with the calls that were inlined into it.

use gimli::{Abbreviation, Range};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::TableBuilder;
use super::entries::{Attributes, Entries, has, skip_children, skip_entry};
use super::lines::{FIRST_ADDRESS, LineProgram, is_c2_source};
use super::lists::Lists;
use super::unit::{Position, Unit};
use super::variables::{Frame, VariableReader};
use crate::debuginfo::code_table::{Item, Name, Scope, Span};

/// Entries nest this deep, and refer on this often, only in damaged DWARF.
const MAX_DEPTH: usize = 256;
pub const MAX_REFERENCES: usize = 16;
const TOO_DEEP: gimli::Error = gimli::Error::TooManyIterations;

pub struct FunctionReader<'r, 'f, 'a> {
    units: &'r [Unit<'a>],
    unit: &'r Unit<'a>,
    entries: Entries<'r, 'a>,
    /// By the unit's numbers of its files.
    c2_files: Vec<bool>,
    lists: &'r mut Lists<'f>,
    table: &'r mut TableBuilder,
    variables: VariableReader<'r, 'a>,
    /// By the function's abstract instance or declaration.
    names: FxHashMap<Position, Option<Name>>,
    is_c2_unit: bool,
    /// The code of the functions so far.
    described: FxHashSet<Range>,
    /// Those of the open scopes and blocks, and the items of the open functions, outermost first.
    spans: Vec<Span>,
    items: Vec<u8>,
}

/// Of the function that is being read.
#[derive(Clone, Copy)]
struct Enclosing {
    base: u32,
    /// `None` if its variables are not wanted. They would double the time, and only C2's are ever shown.
    frame: Option<Frame>,
}

/// `None` for a range of discarded code, or one that lies further away than a library is long.
pub fn span_of(range: Range, base: u32) -> Option<Span> {
    let start = i64::try_from(range.begin).ok().filter(|_| range.begin >= FIRST_ADDRESS)? - i64::from(base);
    Some(Span { start: start.try_into().ok()?, length: (range.end - range.begin).try_into().ok()? })
}

impl<'r, 'f, 'a> FunctionReader<'r, 'f, 'a> {
    /// Adds them to `table`.
    pub fn read(
        units: &'r [Unit<'a>],
        unit: &'r Unit<'a>,
        lines: &LineProgram,
        lists: &'r mut Lists<'f>,
        table: &'r mut TableBuilder,
    ) -> gimli::Result<()> {
        let mut entries = unit.header.entries_raw(&unit.abbreviations, None)?;
        let Some(root) = entries.read_abbreviation()? else { return Ok(()) };
        let own = Attributes::read(unit, &mut entries, root)?;
        let (variables, names, is_c2_unit) =
            (VariableReader::new(units, unit), Default::default(), is_c2_source(unit.name));
        let mut reader = FunctionReader {
            units,
            unit,
            entries,
            c2_files: lines.c2_files(unit),
            lists,
            table,
            variables,
            names,
            is_c2_unit,
            described: FxHashSet::default(),
            spans: Vec::new(),
            items: Vec::new(),
        };
        while let Some(child) = reader.next_child(root)? {
            reader.search(child, false, 0)?;
        }
        reader.lists.ranges(unit, &own, |range| {
            if range.begin >= FIRST_ADDRESS && !reader.described.contains(&range) {
                reader.table.add_unit_range(range);
            }
        })
    }

    fn next_child(&mut self, parent: &Abbreviation) -> gimli::Result<Option<&'r Abbreviation>> {
        if parent.has_children() && !self.entries.is_empty() { self.entries.read_abbreviation() } else { Ok(None) }
    }

    fn skip_children(&mut self, entry: &Abbreviation, attributes: &Attributes) -> gimli::Result<()> {
        if entry.has_children() { skip_children(self.unit, &mut self.entries, attributes.sibling) } else { Ok(()) }
    }

    /// Finds the functions in an entry. The methods of a local class or a lambda are defined inside it.
    fn search(&mut self, entry: &Abbreviation, is_local: bool, depth: usize) -> gimli::Result<()> {
        let is_local = match entry.tag() {
            _ if depth > MAX_DEPTH => return Err(TOO_DEEP),
            gimli::DW_TAG_subprogram if has(entry, gimli::DW_AT_low_pc) || has(entry, gimli::DW_AT_ranges) => {
                return self.function(entry, depth);
            }
            gimli::DW_TAG_subprogram if !has(entry, gimli::DW_AT_declaration) => true,
            gimli::DW_TAG_namespace | gimli::DW_TAG_lexical_block => is_local,
            gimli::DW_TAG_class_type | gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type if is_local => true,
            _ => return skip_entry(self.unit, &mut self.entries, entry),
        };
        self.entries.skip_attributes(entry.attributes())?;
        while let Some(child) = self.next_child(entry)? {
            self.search(child, is_local, depth + 1)?;
        }
        Ok(())
    }

    fn function(&mut self, entry: &Abbreviation, depth: usize) -> gimli::Result<()> {
        let attributes = Attributes::read(self.unit, &mut self.entries, entry)?;
        let mut base = None;
        self.lists.ranges(self.unit, &attributes, |range| {
            base = base.or(u32::try_from(range.begin).ok().filter(|_| range.begin >= FIRST_ADDRESS));
            self.described.insert(range);
        })?;
        let Some(base) = base.filter(|&base| self.table.claim(base)) else {
            return self.skip_children(entry, &attributes);
        };
        let frame = (self.is_c2_unit || self.is_declared_in_c2(&attributes, 0)?)
            .then(|| Frame::of(self.unit, &attributes, base));
        let (first_span, first_item) = (self.spans.len(), self.items.len());
        self.scope(entry, &attributes, Enclosing { base, frame }, depth)?;
        self.table.add(base, &self.spans[first_span..], &self.items[first_item..]);
        self.spans.truncate(first_span);
        self.items.truncate(first_item);
        Ok(())
    }

    /// The linker may keep a copy of one of C2's inline functions from any unit.
    fn is_declared_in_c2(&self, function: &Attributes, steps: usize) -> gimli::Result<bool> {
        match (function.file, function.origin.filter(|_| steps < MAX_REFERENCES)) {
            (Some(file), _) => Ok(self.c2_files.get(file as usize) == Some(&true)),
            (None, Some(origin)) => match Attributes::at(self.units, origin)? {
                (unit, _, declaration) if std::ptr::eq(unit, self.unit) => {
                    self.is_declared_in_c2(&declaration, steps + 1)
                }
                // Another unit has its own numbers.
                _ => Ok(self.c2_files.contains(&true)),
            },
            (None, None) => Ok(false),
        }
    }

    fn push_spans(&mut self, attributes: &Attributes, base: u32) -> gimli::Result<()> {
        self.lists.ranges(self.unit, attributes, |range| self.spans.extend(span_of(range, base)))
    }

    /// Leaves its spans pushed.
    fn scope(
        &mut self,
        entry: &Abbreviation,
        attributes: &Attributes<'a>,
        function: Enclosing,
        depth: usize,
    ) -> gimli::Result<()> {
        let first_span = self.spans.len();
        self.push_spans(attributes, function.base)?;
        // Many an inlined call has left no code.
        if self.spans.len() == first_span {
            return self.skip_children(entry, attributes);
        }
        let scope = Scope {
            name: self.name(self.unit, attributes, 0)?,
            call_file: attributes.file.map(|file| file as u32),
            call_line: attributes.line.unwrap_or(0) as u32,
        };
        Item::Scope(scope, self.spans[first_span..].into()).append_to(&mut self.items);
        self.block(entry, first_span, function, depth)?;
        Item::End.append_to(&mut self.items);
        Ok(())
    }

    /// The children of an entry that covers the spans from `first_span` on.
    fn block(
        &mut self,
        parent: &Abbreviation,
        first_span: usize,
        function: Enclosing,
        depth: usize,
    ) -> gimli::Result<()> {
        let end = self.spans.len();
        while let Some(entry) = self.next_child(parent)? {
            match (entry.tag(), function.frame) {
                _ if depth > MAX_DEPTH => return Err(TOO_DEEP),
                (gimli::DW_TAG_inlined_subroutine, _) => {
                    let attributes = Attributes::read(self.unit, &mut self.entries, entry)?;
                    self.scope(entry, &attributes, function, depth + 1)?;
                }
                (gimli::DW_TAG_lexical_block, None) => {
                    self.entries.skip_attributes(entry.attributes())?;
                    self.block(entry, end, function, depth + 1)?;
                }
                (gimli::DW_TAG_lexical_block, Some(_)) => {
                    let attributes = Attributes::read(self.unit, &mut self.entries, entry)?;
                    self.push_spans(&attributes, function.base)?;
                    self.block(entry, end, function, depth + 1)?;
                }
                (tag @ (gimli::DW_TAG_formal_parameter | gimli::DW_TAG_variable), Some(frame))
                    if !entry.has_children() && has(entry, gimli::DW_AT_location) =>
                {
                    let attributes = Attributes::read(self.unit, &mut self.entries, entry)?;
                    let block = &self.spans[first_span..];
                    if let Some(variable) =
                        self.variables.read(tag, &attributes, block, frame, self.lists, self.table)?
                    {
                        variable.append_to(&mut self.items);
                    }
                }
                _ => self.search(entry, true, depth + 1)?,
            }
            self.spans.truncate(end);
        }
        Ok(())
    }

    fn name(&mut self, unit: &Unit<'a>, function: &Attributes<'a>, steps: usize) -> gimli::Result<Option<Name>> {
        if let Some(name) = function.linkage_name.or(function.name) {
            return Ok(self.table.name(unit, name));
        }
        let Some(origin) = function.origin.filter(|_| steps < MAX_REFERENCES) else { return Ok(None) };
        if let Some(&name) = self.names.get(&origin) {
            return Ok(name);
        }
        let (unit, _, attributes) = Attributes::at(self.units, origin)?;
        let name = self.name(unit, &attributes, steps + 1)?;
        self.names.insert(origin, name);
        Ok(name)
    }
}
