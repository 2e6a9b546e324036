//! Reads the functions of one unit that have code, each with the calls that were inlined into it.

use gimli::Range;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::TableBuilder;
use super::entries::{Entries, Entry};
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
        let root = unit.root()?;
        let (variables, names, is_c2_unit) = (VariableReader::new(units), Default::default(), is_c2_source(unit.name));
        let mut reader = FunctionReader {
            units,
            unit,
            entries: root.following()?,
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
        while let Some(child) = reader.entries.next_child(root)? {
            reader.search(child, false, 0)?;
        }
        reader.lists.ranges(root, |range| {
            if range.begin >= FIRST_ADDRESS && !reader.described.contains(&range) {
                reader.table.add_unit_range(range);
            }
        })
    }

    /// Finds the functions in an entry. The methods of a local class or a lambda are defined inside it.
    #[inline(always)]
    fn search(&mut self, entry: Entry<'r, 'a>, is_local: bool, depth: usize) -> gimli::Result<()> {
        let is_local = match entry.tag() {
            gimli::DW_TAG_subprogram if entry.has(gimli::DW_AT_low_pc) || entry.has(gimli::DW_AT_ranges) => {
                return self.function(entry, depth);
            }
            gimli::DW_TAG_subprogram if !entry.has(gimli::DW_AT_declaration) => true,
            gimli::DW_TAG_namespace | gimli::DW_TAG_lexical_block => is_local,
            gimli::DW_TAG_class_type | gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type if is_local => true,
            _ => return self.entries.skip_children(entry),
        };
        self.search_children(entry, is_local, depth)
    }

    fn search_children(&mut self, parent: Entry<'r, 'a>, is_local: bool, depth: usize) -> gimli::Result<()> {
        if depth > MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        while let Some(child) = self.entries.next_child(parent)? {
            self.search(child, is_local, depth + 1)?;
        }
        Ok(())
    }

    fn function(&mut self, entry: Entry<'r, 'a>, depth: usize) -> gimli::Result<()> {
        let mut base = None;
        self.lists.ranges(entry, |range| {
            base = base.or(u32::try_from(range.begin).ok().filter(|_| range.begin >= FIRST_ADDRESS));
            self.described.insert(range);
        })?;
        let Some(base) = base.filter(|&base| self.table.claim(base)) else { return self.entries.skip_children(entry) };
        let is_c2s = self.is_c2_unit || self.is_declared_in_c2(entry, 0)?;
        let frame = is_c2s.then(|| Frame::of(entry, base)).transpose()?;
        let (first_span, first_item) = (self.spans.len(), self.items.len());
        self.scope(entry, Enclosing { base, frame }, depth)?;
        self.table.add(base, &self.spans[first_span..], &self.items[first_item..]);
        self.spans.truncate(first_span);
        self.items.truncate(first_item);
        Ok(())
    }

    /// The linker may keep a copy of one of C2's inline functions from any unit.
    fn is_declared_in_c2(&self, function: Entry, steps: usize) -> gimli::Result<bool> {
        match (function.number(gimli::DW_AT_decl_file)?, function.origin()?.filter(|_| steps < MAX_REFERENCES)) {
            (Some(file), _) => Ok(self.c2_files.get(file as usize) == Some(&true)),
            (None, Some(origin)) => match Entry::at(self.units, origin)? {
                declaration if std::ptr::eq(declaration.unit, self.unit) => {
                    self.is_declared_in_c2(declaration, steps + 1)
                }
                // Another unit has its own numbers.
                _ => Ok(self.c2_files.contains(&true)),
            },
            (None, None) => Ok(false),
        }
    }

    fn push_spans(&mut self, entry: Entry, base: u32) -> gimli::Result<()> {
        self.lists.ranges(entry, |range| self.spans.extend(span_of(range, base)))
    }

    /// Leaves its spans pushed.
    fn scope(&mut self, entry: Entry<'r, 'a>, function: Enclosing, depth: usize) -> gimli::Result<()> {
        let first_span = self.spans.len();
        self.push_spans(entry, function.base)?;
        // Many an inlined call has left no code.
        if self.spans.len() == first_span {
            return self.entries.skip_children(entry);
        }
        let scope = Scope {
            name: self.name(entry, 0)?,
            call_file: entry.number(gimli::DW_AT_call_file)?.map(|file| file as u32),
            call_line: entry.number(gimli::DW_AT_call_line)?.unwrap_or(0) as u32,
        };
        Item::Scope(scope, self.spans[first_span..].into()).append_to(&mut self.items);
        self.block(entry, first_span, function, depth)?;
        Item::End.append_to(&mut self.items);
        Ok(())
    }

    /// The children of an entry that covers the spans from `first_span` on.
    fn block(&mut self, parent: Entry, first_span: usize, function: Enclosing, depth: usize) -> gimli::Result<()> {
        if depth > MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        let end = self.spans.len();
        while let Some(entry) = self.entries.next_child(parent)? {
            match (entry.tag(), function.frame) {
                (gimli::DW_TAG_inlined_subroutine, _) => self.scope(entry, function, depth + 1)?,
                (gimli::DW_TAG_lexical_block, frame) => {
                    if frame.is_some() {
                        self.push_spans(entry, function.base)?;
                    }
                    self.block(entry, end, function, depth + 1)?;
                }
                (gimli::DW_TAG_formal_parameter | gimli::DW_TAG_variable, Some(frame)) if !entry.has_children() => {
                    let block = &self.spans[first_span..];
                    if let Some(variable) = self.variables.read(entry, block, frame, self.lists, self.table)? {
                        variable.append_to(&mut self.items);
                    }
                }
                _ => self.search(entry, true, depth + 1)?,
            }
            self.spans.truncate(end);
        }
        Ok(())
    }

    fn name(&mut self, function: Entry<'r, 'a>, steps: usize) -> gimli::Result<Option<Name>> {
        let own = match function.has(gimli::DW_AT_linkage_name) {
            true => function.value(gimli::DW_AT_linkage_name)?,
            false => function.value(gimli::DW_AT_name)?,
        };
        if let Some(name) = own {
            return Ok(self.table.name(function.unit, name));
        }
        let Some(origin) = function.origin()?.filter(|_| steps < MAX_REFERENCES) else { return Ok(None) };
        if let Some(&name) = self.names.get(&origin) {
            return Ok(name);
        }
        let name = self.name(Entry::at(self.units, origin)?, steps + 1)?;
        self.names.insert(origin, name);
        Ok(name)
    }
}
