//! Progress of slow work, shown on standard error when that is a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Quick work shows nothing.
const QUIET_FOR: Duration = Duration::from_millis(700);

pub struct Progress {
    what: &'static str,
    total: u64,
    done: u64,
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(what: &'static str, total: u64) -> Self {
        Progress { what, total, done: 0, started: Instant::now(), bar: None }
    }

    pub fn advance(&mut self, by: u64) {
        self.done += by;
        if self.started.elapsed() < QUIET_FOR {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%").expect("the template is valid");
            ProgressBar::new(self.total).with_style(style).with_message(self.what).with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(self.done);
    }
}
