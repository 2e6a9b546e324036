//! Extracts all that c2scope needs from DWARF in one pass, while another thread is still inflating it.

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
use std::sync::mpsc;
use std::thread;

use super::definition::ClassDefinition;
use super::object_file::ObjectFile;
use crate::error::Result;
use crate::progress::Progress;
use code::CodeExtractor;
use scan::Scanner;
use unit::{OUT_OF_REACH, Sections, Unit};

/// How many units the inflating thread may be ahead. They average 400 KB.
const QUEUE: usize = 64;
const MAX_UNIT: u64 = 1 << 30;

pub struct Extract {
    /// Every class and enum that C2's state can refer to, by qualified name.
    pub classes: HashMap<String, ClassDefinition>,
    /// The records of a code table.
    pub code: Result<Vec<Vec<u8>>>,
}

pub fn extract(file: &ObjectFile) -> Result<Extract> {
    let streamed = if file.supplement.is_none() { unit_by_unit(file)? } else { None };
    streamed.map_or_else(|| all_at_once(file), Ok)
}

/// dwz and dsymutil keep one copy of each type, to which the other units refer.
fn all_at_once(file: &ObjectFile) -> Result<Extract> {
    let (sections, info) = (Sections::read(file)?, file.section(".debug_info")?);
    let shared = file.supplement.as_ref().map(|file| file.section(".debug_info")).transpose()?.unwrap_or_default();
    let (mut scanner, mut code) = (Scanner::default(), CodeExtractor::new(file));
    let mut scan = || {
        let mut units = Unit::parse_all(&shared, 0, sections.supplement.as_deref().unwrap_or(&sections))?;
        let first_own = units.len();
        units.append(&mut Unit::parse_all(&info, shared.len(), &sections)?);
        scanner.scan_together(&units)?;
        let mut progress = Progress::new("Reading source lines", (units.len() - first_own) as u64);
        units[first_own..].iter().try_for_each(|unit| code.add(&units, unit).map(|()| progress.advance(1)))
    };
    scan().map_err(|cause| file.damaged(format!(".debug_info: {cause}")))?;
    Ok(Extract { classes: scanner.finish(), code: code.finish() })
}

/// `None` as soon as a unit refers to another.
fn unit_by_unit(file: &ObjectFile) -> Result<Option<Extract>> {
    let mut info = file.stream(".debug_info")?.ok_or_else(|| file.damaged("it has no .debug_info"))?;
    let mut progress = Progress::new("Reading libjvm's DWARF", info.length);
    thread::scope(|scope| {
        let (sender, units) = mpsc::sync_channel(QUEUE);
        scope.spawn(move || {
            let mut units = std::iter::from_fn(|| next_unit(&mut info.reader).transpose());
            units.try_for_each(|unit| {
                let failed = unit.is_err();
                sender.send(unit).ok().filter(|()| !failed)
            })
        });
        let sections = Sections::read(file)?;
        let (mut scanner, mut code, mut offset) = (Scanner::default(), CodeExtractor::new(file), 0);
        for bytes in units {
            let bytes = bytes.map_err(|cause| file.damaged(format!(".debug_info: {cause}")))?;
            let scan = |unit| scanner.scan(&unit).and_then(|()| code.add(std::slice::from_ref(&unit), &unit));
            match Unit::parse(&bytes, offset, &sections).and_then(scan) {
                Err(OUT_OF_REACH) => return Ok(None),
                scanned => scanned.map_err(|cause| file.damaged(format!(".debug_info: {cause}")))?,
            }
            offset += bytes.len();
            progress.advance(bytes.len() as u64);
        }
        Ok(Some(Extract { classes: scanner.finish(), code: code.finish() }))
    })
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
