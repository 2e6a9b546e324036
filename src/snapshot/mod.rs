//! The model's stored form: evidence that can leave the site where the core has to stay.
//!
//! Each version has its own types, and is converted into the next. `docs/snapshots.md` describes the format.

mod aliases;
mod anonymize;
mod constants;
mod file;
pub mod numbers;
mod redact;
mod stored;
#[cfg(test)]
mod tests;
mod texts;
mod v1;
mod v2;

use std::io::Read;

use once_cell::sync::OnceCell;

pub use file::{VERSION, is_snapshot};

use crate::error::Result;
use crate::model::{Caveat, Evidence};
use aliases::Aliases;

/// After so many bytes of changes a step is stored in full again, so that opening any step takes little more than
/// opening a snapshot of it.
const MAX_CHANGE_BYTES: usize = 6 << 20;

/// What a snapshot gives away beside the graph's structure.
#[derive(Clone, Copy, Default)]
pub struct Privacy {
    pub anonymize: bool,
    pub keep_constants: bool,
}

/// The bytes of a snapshot of one step.
pub fn encode(evidence: Evidence, privacy: Privacy) -> Result<Vec<u8>> {
    Encoder::new(privacy).step(evidence)
}

/// Makes a file step by step. It is whole after each.
pub struct Encoder {
    privacy: Privacy,
    aliases: Aliases,
    writer: Option<v2::Writer>,
    /// Unpacked, of the last step that was stored in full and of the changes since.
    full_bytes: usize,
    change_bytes: usize,
}

impl Encoder {
    pub fn new(privacy: Privacy) -> Self {
        Encoder { privacy, aliases: Aliases::default(), writer: None, full_bytes: 0, change_bytes: 0 }
    }

    /// The bytes to append.
    pub fn step(&mut self, mut evidence: Evidence) -> Result<Vec<u8>> {
        redact::redact(&mut evidence);
        if !self.privacy.keep_constants && !evidence.withholds_constants() {
            constants::withhold(&mut evidence);
        }
        if self.privacy.anonymize && !evidence.is_anonymized() {
            anonymize::anonymize(&mut evidence, &mut self.aliases);
        }
        if self.change_bytes > MAX_CHANGE_BYTES.max(self.full_bytes / 2) {
            self.writer = None;
        }
        let is_full = self.writer.is_none();
        let record = self.writer.get_or_insert_default().record(evidence);
        let (frame, json_bytes) = file::pack(record)?;
        if is_full {
            (self.full_bytes, self.change_bytes) = (json_bytes, 0);
            return Ok([file::header(), frame].concat());
        }
        self.change_bytes += json_bytes;
        Ok(frame)
    }
}

/// An open snapshot, of one step or more. The file is not trusted: all that the rest of c2scope assumes is checked.
pub struct Snapshot {
    container: file::Container,
    /// Each is parsed when it is first needed.
    records: Vec<OnceCell<v2::Record>>,
}

impl Snapshot {
    pub fn read(file: impl Read) -> Result<Self> {
        let container = file::Container::read(file)?;
        Ok(Snapshot { records: container.frames.iter().map(|_| OnceCell::new()).collect(), container })
    }

    /// At least 1.
    pub fn step_count(&self) -> usize {
        self.records.len()
    }

    fn record(&self, position: usize) -> Result<&v2::Record> {
        self.records[position].get_or_try_init(|| {
            let json = self.container.unpack(position)?;
            let record = match self.container.version {
                1 => serde_json::from_slice::<v1::Evidence>(&json).map(v2::Record::from),
                _ => serde_json::from_slice(&json),
            };
            record.map_err(file::damaged)
        })
    }

    /// The steps from this position on. They end with the first error.
    pub fn steps_from(&self, first: usize) -> impl Iterator<Item = Result<Evidence>> {
        let frames = &self.container.frames;
        let start = frames.iter().take(first.saturating_add(1)).rposition(|frame| frame.is_full).unwrap_or(0);
        let mut reader = v2::Reader::default();
        let mut load = move |position: usize| {
            if frames[position].is_full {
                reader = v2::Reader::default();
            }
            let record = self.record(position)?;
            reader.apply(record).map_err(file::damaged)?;
            let mut evidence =
                (position >= first).then(|| reader.evidence(record)).transpose().map_err(file::damaged)?;
            if let Some(last) = evidence.as_mut().filter(|_| self.container.is_cut_off && position + 1 == frames.len())
            {
                last.caveats.push(Caveat::CutOff);
            }
            Ok(evidence)
        };
        let steps = (start..frames.len()).filter_map(move |position| load(position).transpose());
        steps.scan(false, |has_failed, step| (!std::mem::replace(has_failed, step.is_err())).then_some(step))
    }

    pub fn step(&self, position: usize) -> Result<Evidence> {
        self.steps_from(position).next().expect("the file has that step")
    }
}

/// What a snapshot holds at its last step.
pub fn decode(file: impl Read) -> Result<Evidence> {
    let snapshot = Snapshot::read(file)?;
    snapshot.step(snapshot.step_count() - 1)
}

fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
