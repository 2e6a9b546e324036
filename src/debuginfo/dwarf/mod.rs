//! Extracts all that c2scope needs from DWARF in one pass: classes on one thread, and functions on another.

mod abbreviations;
mod code;
mod entries;
mod functions;
mod lines;
mod lists;
mod members;
mod scan;
mod unit;
mod variables;
mod window;

use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::{Arc, mpsc};
use std::thread;

use super::cache::Writer;
use super::object_file::ObjectFile;
use crate::error::Result;
use crate::progress::Progress;
use abbreviations::Abbreviations;
use code::CodeExtractor;
pub use lines::LineProgram;
use lines::program_of;
use scan::Scanner;
use unit::{OUT_OF_REACH, Sections, Unit};
use window::Window;

/// How many units the inflating thread may be ahead. They average 300 KB, and the two threads' shares vary widely.
const QUEUE: usize = 64;
const CACHE_LINE: usize = 64;
const MAX_UNIT: u64 = 1 << 30;

/// Their definitions are encoded one by one, because a command uses few of them.
pub type Classes = HashMap<String, Vec<u8>>;

pub struct Extract {
    /// Every class and enum that C2's state can refer to, by qualified name.
    pub classes: Classes,
    /// Whether the writer has got a whole code table.
    pub code: Result<()>,
}

pub fn extract(file: &ObjectFile, writer: &mut Writer) -> Result<Extract> {
    let streamed = if file.supplement.is_none() { unit_by_unit(file, writer)? } else { None };
    streamed.map_or_else(|| all_at_once(file, writer), Ok)
}

/// dwz and dsymutil keep one copy of each type, to which the other units refer.
fn all_at_once(file: &ObjectFile, writer: &mut Writer) -> Result<Extract> {
    let (sections, info) = (Sections::read(file)?, file.section(".debug_info")?);
    let shared = file.supplement.as_ref().map(|file| file.section(".debug_info")).transpose()?.unwrap_or_default();
    let (mut scanner, mut code) = (Scanner::default(), CodeExtractor::new(file, &sections, writer));
    let mut lines = Window::new(file, ".debug_line", 0);
    let mut scan = || {
        let mut units = Unit::parse_all(&shared, 0, sections.supplement.as_deref().unwrap_or(&sections))?;
        let first_own = units.len();
        units.append(&mut Unit::parse_all(&info, shared.len(), &sections)?);
        scanner.scan_together(&units)?;
        let mut progress = Progress::new("Reading source lines", (units.len() - first_own) as u64);
        units[first_own..].iter().try_for_each(|unit| {
            progress.advance(1);
            code.add(&units, unit, program_of(unit, &mut lines))
        })
    };
    scan().map_err(|cause| file.damaged(format!(".debug_info: {cause}")))?;
    Ok(Extract { classes: scanner.finish(), code: lines.finish().and(code.finish()) })
}

/// `None` as soon as a unit refers to another.
fn unit_by_unit(file: &ObjectFile, writer: &mut Writer) -> Result<Option<Extract>> {
    let info = file.stream(".debug_info")?.ok_or_else(|| file.damaged("it has no .debug_info"))?;
    let (mut progress, sections) = (Progress::new("Reading libjvm's DWARF", info.length), &Sections::read(file)?);
    thread::scope(|scope| {
        let (sender, units) = mpsc::sync_channel(QUEUE);
        let classes = scope.spawn(move || inflate_and_scan(file, info.reader, sections, sender));
        let (mut code, mut offset) = (CodeExtractor::new(file, sections, writer), 0);
        for Inflated { bytes, abbreviations, lines } in units {
            // The walk jumps from entry to entry. Memory that is read in order reaches this core's cache much sooner.
            std::hint::black_box(bytes.iter().step_by(CACHE_LINE).fold(0, |all, byte| all | byte));
            let add = |unit| code.add(std::slice::from_ref(&unit), &unit, &lines);
            if Unit::parse(&bytes, offset, sections, Some(abbreviations)).and_then(add).is_err() {
                return Ok(None);
            }
            offset += bytes.len();
            progress.advance(bytes.len() as u64);
        }
        let code = code.finish();
        let scanned = classes.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))?;
        Ok(scanned.map(|(classes, lines)| Extract { classes, code: lines.finish().and(code) }))
    })
}

/// A unit on its way from one thread to the other.
struct Inflated {
    bytes: Vec<u8>,
    abbreviations: Arc<Abbreviations>,
    lines: Vec<u8>,
}

/// Hands each unit on to the thread that reads the functions. Returns the classes, and what is left of `.debug_line`.
fn inflate_and_scan<'f>(
    file: &'f ObjectFile,
    mut info: impl Read,
    sections: &Sections,
    sender: mpsc::SyncSender<Inflated>,
) -> Result<Option<(Classes, Window<'f>)>> {
    let damaged = |cause: &dyn std::fmt::Display| file.damaged(format!(".debug_info: {cause}"));
    let (mut scanner, mut lines, mut offset) = (Scanner::default(), Window::new(file, ".debug_line", 0), 0);
    while let Some(bytes) = next_unit(&mut info).map_err(|cause| damaged(&cause))? {
        let unit = Unit::parse(&bytes, offset, sections, None);
        let unit = match unit.and_then(|unit| scanner.scan(&unit).map(|()| unit)) {
            Err(OUT_OF_REACH) => return Ok(None),
            scanned => scanned.map_err(|cause| damaged(&cause))?,
        };
        let lines = program_of(&unit, &mut lines).to_vec();
        let abbreviations = unit.abbreviations;
        offset += bytes.len();
        if sender.send(Inflated { bytes, abbreviations, lines }).is_err() {
            return Ok(None);
        }
    }
    drop(sender);
    Ok(Some((scanner.finish(), lines)))
}

/// One unit, with the length that it begins with.
fn next_unit(reader: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut unit = Vec::new();
    if reader.take(4).read_to_end(&mut unit)? == 0 {
        return Ok(None);
    }
    let mut length = u64::from(u32::from_le_bytes(*unit.first_chunk().ok_or(io::ErrorKind::UnexpectedEof)?));
    if length == u64::from(u32::MAX) {
        let mut long = [0; 8];
        reader.read_exact(&mut long)?;
        unit.extend(long);
        length = u64::from_le_bytes(long);
    }
    if length > MAX_UNIT {
        return Err(io::Error::other(format!("a unit claims {length} bytes, and the limit is {MAX_UNIT}")));
    }
    let header = unit.len();
    let mut whole = vec![0; header + length as usize];
    whole[..header].copy_from_slice(&unit);
    reader.read_exact(&mut whole[header..])?;
    Ok(Some(whole))
}
