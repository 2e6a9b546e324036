//! Finds by trial what avoids a command's failure. The runs themselves are a `Runner`'s business.

mod baseline;
mod change;
mod odds;
mod runs;
mod search;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

pub use change::Change;
pub use odds::Tally;
pub use search::{Search, search};

use crate::error::Result;
use crate::model::{Evidence, Method};

pub trait Runner {
    /// Runs the command, for at most `cut_off`, and with `-Xbatch` if `is_batch`.
    /// `None` once the time is up, or the user has interrupted.
    fn run(&mut self, change: Option<&Change>, is_batch: bool, cut_off: Option<Duration>) -> Result<Option<Run>>;

    /// Tells the user what is tried next.
    fn announce(&mut self, change: Option<&Change>, is_batch: bool);
}

#[derive(Clone)]
pub struct Run {
    pub ending: Ending,
    pub time: Duration,
    /// The last line that it printed.
    pub last_line: Option<String>,
    /// For a replay: the methods that C2 compiled to the end, and how many lines of the file the JVM couldn't follow.
    pub replay: Option<(Vec<Method>, usize)>,
}

#[derive(Clone, PartialEq)]
pub enum Ending {
    Crashed(Arc<Evidence>),
    Exited(i32),
    /// By this signal, and without a report.
    Killed(i32),
    /// The JVM didn't start.
    Refused,
    CutOff,
}

pub struct Findings {
    /// Of the command as it was given.
    pub baseline: Tally,
    /// With `-Xbatch`, if the changes were tried with that.
    pub batch: Option<Tally>,
    /// Its first failing run, or its last run if none has failed.
    pub example: Option<Run>,
    /// The cheapest first.
    pub trials: Vec<Trial>,
    /// The time ran out, or the user interrupted, before all was tried.
    pub is_cut_short: bool,
}

pub struct Trial {
    pub change: Change,
    pub result: TrialResult,
    /// The runs that didn't fail.
    pub passes: u32,
    /// The longest time after which one of those was stopped, if any was.
    pub cut_off: Option<Duration>,
    /// Not 0 if the program ends with that status also without C2.
    pub status: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TrialResult {
    Works,
    Fails,
    /// It has passed, but too few times to tell from luck.
    Undecided,
    /// The JVM doesn't take the flag.
    Refused,
    /// The replay ended well because it didn't compile the method, or not from the same data.
    NotReplayed,
}
