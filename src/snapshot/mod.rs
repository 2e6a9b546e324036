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

pub use file::{VERSION, is_snapshot};

use crate::error::Result;
use crate::model::{Evidence, caveat};

/// What a snapshot gives away beside the graph's structure.
#[derive(Clone, Copy, Default)]
pub struct Privacy {
    pub anonymize: bool,
    pub keep_constants: bool,
}

/// The bytes of a snapshot of one step.
pub fn encode(mut evidence: Evidence, privacy: Privacy) -> Result<Vec<u8>> {
    redact::redact(&mut evidence);
    if !privacy.keep_constants && !evidence.withholds_constants() {
        constants::withhold(&mut evidence);
    }
    if privacy.anonymize && !evidence.is_anonymized() {
        anonymize::anonymize(&mut evidence);
    }
    Encoder::default().step(&evidence)
}

/// Makes a file step by step. It is whole after each.
#[derive(Default)]
pub struct Encoder(Option<v2::Writer>);

impl Encoder {
    /// The bytes to append.
    pub fn step(&mut self, evidence: &Evidence) -> Result<Vec<u8>> {
        let header = if self.0.is_none() { file::header() } else { Vec::new() };
        Ok([header, file::pack(&self.0.get_or_insert_default().record(evidence))?].concat())
    }
}

/// An open snapshot, of one step or more. The file is not trusted: all that the rest of c2scope assumes is checked.
pub struct Snapshot {
    records: Vec<v2::Record>,
}

impl Snapshot {
    pub fn read(file: impl Read) -> Result<Self> {
        let container = file::Container::read(file)?;
        let parse = |json: Result<Vec<u8>>| {
            let record = match container.version {
                1 => serde_json::from_slice::<v1::Evidence>(&json?).map(v2::Record::from),
                _ => serde_json::from_slice(&json?),
            };
            record.map_err(file::damaged)
        };
        let mut records = container.unpack().map(parse).collect::<Result<Vec<_>>>()?;
        if let Some(last) = records.last_mut().filter(|_| container.is_cut_off()) {
            last.caveats.push(caveat::CUT_OFF.to_owned());
        }
        Ok(Snapshot { records })
    }

    /// At least 1.
    pub fn step_count(&self) -> usize {
        self.records.len()
    }

    /// The steps from this position on. Skipping one costs only its changes.
    pub fn steps_from(&self, first: usize) -> impl Iterator<Item = Result<Evidence>> {
        let mut reader = v2::Reader::default();
        self.records.iter().enumerate().filter_map(move |(position, record)| {
            reader.apply(record);
            (position >= first).then(|| reader.evidence(record).map_err(file::damaged))
        })
    }
}

/// What a snapshot holds at its last step.
pub fn decode(file: impl Read) -> Result<Evidence> {
    let snapshot = Snapshot::read(file)?;
    snapshot.steps_from(snapshot.step_count() - 1).next().expect("a file without a step is refused")
}

fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
