//! What DWARF says about libjvm's code, function by function, in the compact form that the cache keeps.
//!
//! Its records are pieces of the names, each unit's line program as it is and its functions as [`Item`]s, and last a
//! [`Directory`].

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use gimli::AttributeValue;
use rkyv::util::AlignedVec;
use serde::{Deserialize, Serialize};

use super::cache::Entry;
use super::dwarf::LineProgram;
use super::function_name;
use super::source_frame::{SourceFrame, SourceFrames, SourceVariable, VariableKind, VariableLocation};

/// A lookup needs few names, and reads only their pieces.
pub const NAMES_A_PIECE: usize = 128 << 10;

/// An offset in the names, which begin with `.debug_str`. Each ends with a zero byte.
pub type Name = u32;

#[derive(Default, Serialize, Deserialize)]
pub struct Directory {
    /// The records of the names' pieces.
    pub names: Vec<u32>,
    /// Where `.debug_line_str` lies among the names.
    pub line_names: Name,
    /// In address order.
    pub ranges: Vec<FunctionRange>,
    /// The ranges of each unit that are more than one function, with the record of its line program.
    pub unit_ranges: Vec<(std::ops::Range<u32>, u32)>,
}

/// A function may have several, such as a hot and a cold one.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FunctionRange {
    /// Where the function's first range starts. Its addresses are all relative to this.
    pub base: u32,
    pub span: Span,
    /// That of its unit's line program. The functions are in the next.
    pub record: u32,
    pub offset_in_record: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub start: i32,
    pub length: u32,
}

/// A function is a `Scope`, its variables and the scopes of its inlined calls, and an `End`. As a tree it would take a
/// quarter longer to write.
#[derive(Serialize, Deserialize)]
pub enum Item<'a> {
    Scope(Scope, Cow<'a, [Span]>),
    Variable(Variable, Cow<'a, [(Span, VariableLocation)]>),
    End,
}

/// A function, or a call that was inlined.
#[derive(Default, Serialize, Deserialize)]
pub struct Scope {
    /// Mangled.
    pub name: Option<Name>,
    /// By the numbers of the unit's line program.
    pub call_file: Option<u32>,
    pub call_line: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    /// Of a local's declaration; `None` for a parameter.
    pub line: Option<u32>,
}

impl Item<'_> {
    pub fn append_to(&self, function: &mut Vec<u8>) {
        *function = postcard::to_extend(self, std::mem::take(function)).expect("it is plain data");
    }
}

impl Span {
    pub fn end(self) -> i64 {
        i64::from(self.start) + i64::from(self.length)
    }

    fn contains(self, address: i64) -> bool {
        (self.start.into()..self.end()).contains(&address)
    }
}

impl FunctionRange {
    pub fn start(self) -> i64 {
        i64::from(self.base) + i64::from(self.span.start)
    }
}

pub struct CodeTable {
    /// Whose last record is not ours.
    entry: Entry,
    directory: Option<Directory>,
    names: HashMap<u32, AlignedVec>,
    known: SourceFrames,
}

impl CodeTable {
    pub fn new(entry: Entry) -> Self {
        CodeTable { entry, directory: None, names: HashMap::new(), known: SourceFrames::new() }
    }

    /// `None` if a record is damaged. An address that the DWARF doesn't cover has no frames.
    pub fn frames_at(&mut self, addresses: &[u64]) -> Option<SourceFrames> {
        let mut frames = SourceFrames::new();
        for &address in addresses {
            if !self.known.contains_key(&address) {
                let found = self.look_up(address)?;
                self.known.insert(address, found);
            }
            frames.entry(address).or_insert_with(|| self.known[&address].clone());
        }
        Some(frames)
    }

    fn look_up(&mut self, address: u64) -> Option<Vec<SourceFrame>> {
        if self.directory.is_none() {
            self.directory = postcard::from_bytes(&self.entry.record_from_end(1)?).ok();
        }
        let directory = self.directory.as_ref()?;
        let relative = |range: &FunctionRange| address as i64 - i64::from(range.base);
        let before = &directory.ranges[..directory.ranges.partition_point(|range| range.start() <= address as i64)];
        let in_unit = || directory.unit_ranges.iter().find(|(range, _)| range.contains(&(address as u32)));
        let (record, scopes) = match before.last().filter(|range| range.span.contains(relative(range))) {
            Some(range) => {
                let functions = self.entry.record(range.record as usize + 1)?;
                (range.record, scopes_at(functions.get(range.offset_in_record as usize..)?, relative(range))?)
            }
            // Where GCC finds two functions to be identical, the second has lines and no entry.
            None => match in_unit() {
                Some(&(_, record)) => (record, vec![OpenScope::default()]),
                None => return Some(Vec::new()),
            },
        };
        let program = self.entry.record(record as usize)?;
        let mut names = Names { entry: &self.entry, directory, pieces: &mut self.names };
        names.frames(scopes, &LineProgram::parse(&program).ok()?, address)
    }
}

struct Names<'t> {
    entry: &'t Entry,
    directory: &'t Directory,
    pieces: &'t mut HashMap<u32, AlignedVec>,
}

/// Each method gives `None` for damage.
impl Names<'_> {
    fn get(&mut self, name: usize) -> Option<String> {
        let (mut text, mut start) = (Vec::new(), name % NAMES_A_PIECE);
        for &record in self.directory.names.get(name / NAMES_A_PIECE..)? {
            let piece = match self.pieces.entry(record) {
                Slot::Occupied(known) => known.into_mut(),
                Slot::Vacant(slot) => slot.insert(self.entry.record(record as usize)?),
            };
            let rest = piece.get(std::mem::take(&mut start)..)?;
            let end = memchr::memchr(0, rest);
            text.extend(&rest[..end.unwrap_or(rest.len())]);
            if end.is_some() {
                return Some(String::from_utf8_lossy(&text).into());
            }
        }
        None
    }

    /// Without its folder.
    fn file(&mut self, program: &LineProgram, number: Option<u64>) -> Option<Option<String>> {
        let path = match number.and_then(|number| program.path(number)) {
            Some(AttributeValue::String(path)) => path.to_string_lossy().into(),
            Some(AttributeValue::DebugStrRef(at)) => self.get(at.0)?,
            Some(AttributeValue::DebugLineStrRef(at)) => {
                self.get(at.0.checked_add(self.directory.line_names as usize)?)?
            }
            _ => return Some(None),
        };
        Some(path.rsplit('/').next().map(str::to_owned))
    }

    /// Innermost first.
    fn frames(&mut self, scopes: Vec<OpenScope>, program: &LineProgram, address: u64) -> Option<Vec<SourceFrame>> {
        let (mut file, mut line) = program.row_at(address).ok()?.map_or((None, 0), |(file, line)| (Some(file), line));
        let describe = |(scope, mut variables): OpenScope| {
            // Until its declaration has run, a local's slot holds whatever an earlier call left there.
            variables.retain(|(variable, _)| variable.line.is_none_or(|own| own < line));
            let mut named = Vec::new();
            for (Variable { name, kind, line }, location) in variables {
                named.push((SourceVariable { name: self.get(name as usize)?, kind, location }, line));
            }
            // A name means its latest declaration. A compiler may list another, from a block that has ended.
            let is_latest =
                |(own, line): &&(SourceVariable, _)| named.iter().all(|it| it.0.name != own.name || it.1 <= *line);
            let frame = SourceFrame {
                function: match scope.name {
                    Some(name) => Some(function_name(&self.get(name as usize)?)),
                    None => None,
                },
                file: self.file(program, file)?,
                line: Some(line).filter(|&line| line != 0),
                variables: named.iter().filter(is_latest).map(|(variable, _)| variable.clone()).collect(),
            };
            (file, line) = (scope.call_file.map(u64::from), scope.call_line);
            Some(frame)
        };
        scopes.into_iter().rev().map(describe).collect()
    }
}

/// A scope that holds an address, with its variables that have a location there.
type OpenScope = (Scope, Vec<(Variable, VariableLocation)>);

/// Outermost first.
fn scopes_at(mut function: &[u8], address: i64) -> Option<Vec<OpenScope>> {
    let mut found: Vec<OpenScope> = Vec::new();
    // For each scope that the next item lies in, its position in `found`.
    let mut enclosing: Vec<Option<usize>> = Vec::new();
    loop {
        let item;
        (item, function) = postcard::take_from_bytes(function).ok()?;
        match item {
            Item::Scope(scope, spans) => {
                let is_next = enclosing.last().is_none_or(|parent| parent.is_some_and(|at| at + 1 == found.len()));
                let holds = is_next && spans.iter().any(|span| span.contains(address));
                enclosing.push(holds.then_some(found.len()));
                found.extend(holds.then_some((scope, Vec::new())));
            }
            Item::Variable(variable, locations) => {
                let location = locations.iter().find(|(span, _)| span.contains(address));
                if let Some((at, &(_, location))) = enclosing.last()?.zip(location) {
                    found[at].1.push((variable, location));
                }
            }
            Item::End => drop(enclosing.pop()),
        }
        if enclosing.is_empty() {
            return Some(found);
        }
    }
}
