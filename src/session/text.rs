//! A text as a target. It may hold several crashes.

use std::io::Read;
use std::sync::Arc;

use super::Session;
use crate::c2::Threads;
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::model::Evidence;
use crate::report::{self, Report};

const MAX_LISTED: usize = 10;

impl Session {
    pub fn from_text(text: impl Read, search: &Search) -> Result<Session> {
        let mut reports = report::read(text, search)?;
        Ok(if reports.len() == 1 { Session::Stored(reports.remove(0).evidence) } else { Session::Several(reports) })
    }
}

/// The one crash that a question can be about: the only one on the given thread, or one that is merely repeated.
pub fn choose(reports: &[Report], threads: Threads) -> Result<Arc<Evidence>> {
    let given = match threads {
        Threads::Chosen(choice) => choice.given,
        Threads::All => None,
    };
    let thread = |report: &Report| report.evidence.crash.as_ref()?.thread;
    let mut wanted = reports.iter().filter(|report| given.is_none() || thread(report) == given);
    if let Some(first) = wanted.next().filter(|first| wanted.all(|other| other.evidence == first.evidence)) {
        return Ok(first.evidence.clone());
    }
    let describe = |report: &Report| {
        let crashed = report.evidence.threads.iter().find(|thread| thread.crashed).map(|thread| thread.label());
        let label = crashed.or(thread(report).map(|id| format!("thread {id}"))).unwrap_or("unknown thread".into());
        format!("lines {} to {}, {label}", report.lines.start(), report.lines.end())
    };
    let error = Error::usage(format!("the text holds {} crashes", reports.len()));
    Err(error.hints(reports.iter().take(MAX_LISTED).map(describe)).hint(
        "`explain` reads them all. For other commands, choose one with --thread ID, or cut its lines out with sed -n.",
    ))
}
