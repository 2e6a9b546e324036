//! The model's stored form: evidence that can leave the site where the core has to stay.
//!
//! `docs/snapshots.md` describes the format.

mod aliases;
mod anonymize;
mod file;
#[cfg(test)]
mod pinned;
mod redact;
mod texts;
mod validate;

pub use file::{VERSION, is_snapshot};

use crate::error::{Error, Result};
use crate::model::Evidence;

/// The bytes of a snapshot.
pub fn encode(mut evidence: Evidence, anonymize: bool) -> Result<Vec<u8>> {
    redact::redact(&mut evidence);
    if anonymize && !evidence.is_anonymized() {
        anonymize::anonymize(&mut evidence);
    }
    // Whoever receives the file may never see the core, so it must not turn out to be unreadable there.
    validate::validate(&evidence).map_err(|flaw| Error::unavailable(format!("this can't be saved: {flaw}")))?;
    file::pack(&evidence)
}

/// What a snapshot holds. The file is not trusted: all that the rest of c2scope assumes of a model is checked.
pub fn decode(file: impl std::io::Read) -> Result<Evidence> {
    let evidence = file::unpack(file)?;
    validate::validate(&evidence).map_err(file::damaged)?;
    Ok(evidence)
}

fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
