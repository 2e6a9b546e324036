//! Progress of slow work, shown on standard error when that is a terminal.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Quick work shows nothing.
const QUIET_FOR: Duration = Duration::from_millis(700);

pub struct Progress {
    what: &'static str,
    /// Without one, what is done is shown as bytes.
    total: Option<u64>,
    done: u64,
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(what: &'static str, total: impl Into<Option<u64>>) -> Self {
        Progress { what, total: total.into(), done: 0, started: Instant::now(), bar: None }
    }

    pub fn advance(&mut self, by: u64) {
        crate::interrupt::poll();
        self.done += by;
        if self.started.elapsed() < QUIET_FOR {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let template = if self.total.is_some() { "{msg} {bar:30} {percent}%" } else { "{msg} {decimal_bytes}" };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            let bar = self.total.map_or_else(ProgressBar::no_length, ProgressBar::new);
            bar.with_style(style).with_message(self.what).with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(self.done);
    }

    /// Advances by the bytes that are read.
    pub fn watch(self, reader: impl Read) -> impl Read {
        Watched { reader, progress: self }
    }
}

struct Watched<R> {
    reader: R,
    progress: Progress,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // One call could otherwise take all the time.
        let most = buffer.len().min(1 << 20);
        self.reader.read(&mut buffer[..most]).inspect(|&count| self.progress.advance(count as u64))
    }
}
