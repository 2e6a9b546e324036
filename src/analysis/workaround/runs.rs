//! The runs of one search, and the time that they have taken.

use std::time::Duration;

use super::{Change, Run, Runner};
use crate::error::Result;

pub struct Runs<'a> {
    runner: &'a mut dyn Runner,
    pub spent: Duration,
    /// The time is up, or the user has interrupted.
    pub is_over: bool,
    /// They are made with `-Xbatch`.
    pub is_batch: bool,
}

impl<'a> Runs<'a> {
    pub fn new(runner: &'a mut dyn Runner) -> Self {
        Runs { runner, spent: Duration::ZERO, is_over: false, is_batch: false }
    }

    pub fn announce(&mut self, change: Option<&Change>) {
        self.runner.announce(change, self.is_batch);
    }

    /// `None` once it is over.
    pub fn run(&mut self, change: Option<&Change>, cut_off: Option<Duration>) -> Result<Option<Run>> {
        let run = if self.is_over { None } else { self.runner.run(change, self.is_batch, cut_off)? };
        self.is_over = run.is_none();
        self.spent += run.as_ref().map_or(Duration::ZERO, |run| run.time);
        Ok(run)
    }
}
