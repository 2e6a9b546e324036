//! A unit's line program, run into a table by address.

use std::cell::OnceCell;

use gimli::{DebugLine, DebugLineOffset, LittleEndian, Range, Reader};

use super::code::TableBuilder;
use super::unit::{Slice, Unit};
use super::window::Window;
use crate::debuginfo::code_table::{FileNumber, LineRow, Span};

/// A linker gives the code that it has discarded the address 0 or 1.
pub const FIRST_ADDRESS: u64 = 2;
/// Parts of the paths of C2's own sources, and of the compiler interface.
const C2_SOURCES: [&str; 6] = ["opto/", "/c2/", "c2_", "adfiles/", "/ci/", "libadt/"];

#[derive(Default)]
pub struct LineTable {
    /// By the unit's own numbers.
    files: Vec<Option<SourceFile>>,
    /// In address order.
    rows: Vec<Row>,
    /// The address behind each run of rows, in order.
    ends: Vec<u32>,
}

struct SourceFile {
    path: Box<[u8]>,
    is_c2s: bool,
    /// Most of a unit's files have no code, and never get one.
    number: OnceCell<FileNumber>,
}

#[derive(Clone, Copy)]
struct Row {
    address: u32,
    file: u32,
    line: u32,
}

pub fn is_c2_source(path: &[u8]) -> bool {
    let path = String::from_utf8_lossy(path);
    C2_SOURCES.iter().any(|part| path.contains(part))
}

/// A unit's part of `.debug_line`.
pub fn program_of<'w>(unit: &Unit, section: &'w mut Window) -> &'w [u8] {
    let Some(offset) = unit.bases.line_program.filter(|_| unit.has_code) else { return &[] };
    let length = Slice::new(section.at(offset, 12), LittleEndian).read_initial_length();
    let length = length.map_or(12, |(length, format)| length.saturating_add(format.initial_length_size().into()));
    let bytes = section.at(offset, length);
    &bytes[..length.min(bytes.len())]
}

impl LineTable {
    pub fn read(unit: &Unit, bytes: &[u8]) -> gimli::Result<Self> {
        if unit.bases.line_program.is_none() || !unit.has_code {
            return Ok(LineTable::default());
        }
        let address_size = unit.header.address_size();
        let program = DebugLine::new(bytes, LittleEndian).program(DebugLineOffset(0), address_size, None, None)?;
        let header = program.header();
        let is_c2_folder = |number| {
            let folder = header.directory(number).and_then(|folder| unit.string(folder));
            folder.is_some_and(|folder| is_c2_source(&[folder, b"/"].concat()))
        };
        let c2_folders: Vec<bool> = (0..=header.include_directories().len() as u64).map(is_c2_folder).collect();
        let file = |number| {
            let entry = header.file(number)?;
            let is_c2s = c2_folders.get(entry.directory_index() as usize) == Some(&true);
            Some(SourceFile { path: unit.string(entry.path_name())?.into(), is_c2s, number: OnceCell::new() })
        };
        let files = (0..=header.file_names().len() as u64).map(file).collect();

        let (mut steps, mut rows, mut ends) = (program.rows(), Vec::<Row>::new(), Vec::new());
        let (mut sequence_start, mut is_discarded) = (None, false);
        while let Some((_, step)) = steps.next_row()? {
            let start = *sequence_start.get_or_insert_with(|| {
                is_discarded = step.address() < FIRST_ADDRESS;
                rows.len()
            });
            let address = step.address() as u32;
            // Of several rows for one address, the last describes the instruction there.
            if rows.len() > start && rows[rows.len() - 1].address == address {
                rows.pop();
            }
            if step.end_sequence() {
                sequence_start = None;
                ends.extend((!is_discarded).then_some(address));
            } else if !is_discarded {
                let line = step.line().map_or(0, |line| line.get() as u32);
                rows.push(Row { address, file: step.file_index() as u32, line });
            }
        }
        rows.sort_by_key(|row| row.address);
        ends.sort_unstable();
        Ok(LineTable { files, rows, ends })
    }

    pub fn file(&self, number: u64, table: &mut TableBuilder) -> Option<FileNumber> {
        let file = self.files.get(number as usize)?.as_ref()?;
        Some(*file.number.get_or_init(|| table.file(&file.path)))
    }

    fn rows_from(&self, address: i64) -> &[Row] {
        &self.rows[self.rows.partition_point(|row| i64::from(row.address) < address)..]
    }

    /// Whether the code at `address` is from a folder of C2's.
    pub fn is_c2_at(&self, address: u32) -> bool {
        let file = self.rows_from(address.into()).first().and_then(|row| self.files.get(row.file as usize)?.as_ref());
        file.is_some_and(|file| file.is_c2s)
    }

    /// The code that has lines and lies in none of `functions`.
    pub fn outside(&self, mut functions: Vec<Range>) -> Vec<Range> {
        functions.sort_unstable_by_key(|function| function.begin);
        let (mut found, mut from) = (Vec::new(), 0);
        while let Some(row) = self.rows_from(from).first() {
            let begin = u64::from(row.address);
            let (before, after) = functions.split_at(functions.partition_point(|function| function.begin <= begin));
            let end = before.last().map(|function| function.end).filter(|&end| end > begin).unwrap_or_else(|| {
                let of_run = self.ends.get(self.ends.partition_point(|&end| end <= row.address)).map(|&end| end.into());
                let end = after.first().map(|next| next.begin).into_iter().chain(of_run).min().unwrap_or(begin + 1);
                found.push(Range { begin, end });
                end
            });
            from = end.try_into().unwrap_or(i64::MAX);
        }
        found
    }

    /// The rows of a function, as the code table keeps them.
    pub fn rows_in(&self, base: u32, spans: &[Span], table: &mut TableBuilder) -> Vec<LineRow> {
        let (mut rows, mut last) = (Vec::new(), Row { address: base, file: 0, line: 0 });
        for span in spans {
            let inside = self.rows_from(i64::from(base) + i64::from(span.start)).iter();
            let inside = inside.take_while(|row| i64::from(row.address) < i64::from(base) + span.end());
            for (position, &row) in inside.enumerate() {
                if position == 0 || (row.file, row.line) != (last.file, last.line) {
                    rows.push(LineRow {
                        address: row.address.wrapping_sub(last.address) as i32,
                        file: self.file(row.file.into(), table),
                        line: row.line.wrapping_sub(last.line) as i32,
                    });
                    last = row;
                }
            }
        }
        rows
    }
}
