//! A large section that units refer to in ascending order, of which only the part in use is held in memory.

use std::io::{self, Read};

use crate::debuginfo::object_file::{MAX_SECTION, ObjectFile};
use crate::error::Result;

const CHUNK: usize = 256 << 10;

pub struct Window<'f> {
    file: &'f ObjectFile,
    name: &'static str,
    /// How far back a reference may go. For one that goes further the whole section is loaded.
    kept_behind: usize,
    /// `None` once the section has ended.
    rest: Option<Box<dyn Read + Send>>,
    /// The offset of `buffer` in the section.
    start: usize,
    buffer: Vec<u8>,
    filled: usize,
    outcome: Result<()>,
}

impl<'f> Window<'f> {
    pub fn new(file: &'f ObjectFile, name: &'static str, kept_behind: usize) -> Self {
        let mut window =
            Window { file, name, kept_behind, rest: None, start: 0, buffer: Vec::new(), filled: 0, outcome: Ok(()) };
        window.outcome = file.stream(name).map(|stream| {
            window.rest = stream.map(|stream| Box::new(stream.reader.take(stream.length.min(MAX_SECTION) + 1)) as _);
        });
        window
    }

    /// At least `length` bytes from `offset` on, unless the section ends or is damaged, which [`Self::finish`] tells.
    pub fn at(&mut self, offset: usize, length: usize) -> &[u8] {
        if offset < self.start {
            (self.rest, self.start, self.buffer) = (None, 0, Vec::new());
            self.outcome = self.file.section(self.name).map(|whole| self.buffer = whole);
            self.filled = self.buffer.len();
        }
        while self.start + self.filled < offset.saturating_add(length) && self.rest.is_some() {
            self.read_on(offset.saturating_sub(self.kept_behind));
        }
        self.buffer.get(offset - self.start..self.filled).unwrap_or_default()
    }

    fn read_on(&mut self, needed_from: usize) {
        let unneeded = needed_from.saturating_sub(self.start).min(self.filled);
        // At most as much is moved as is dropped.
        if unneeded >= self.filled - unneeded {
            self.buffer.copy_within(unneeded..self.filled, 0);
            (self.start, self.filled) = (self.start + unneeded, self.filled - unneeded);
        }
        // Room that is never written costs nothing, and growing would copy.
        self.buffer.reserve((2 * self.kept_behind + 8 * CHUNK).saturating_sub(self.buffer.len()));
        self.buffer.resize(self.buffer.len().max(self.filled + CHUNK), 0);
        match self.rest.as_mut().map_or(Ok(0), |rest| rest.read(&mut self.buffer[self.filled..][..CHUNK])) {
            Ok(0) => self.rest = None,
            Ok(count) => self.filled += count,
            Err(cause) => (self.rest, self.outcome) = (None, Err(self.damaged(cause))),
        }
    }

    fn damaged(&self, cause: io::Error) -> crate::error::Error {
        self.file.damaged(format!("{}: {cause}", self.name))
    }

    /// Only its end says whether a compressed section was intact.
    pub fn finish(mut self) -> Result<()> {
        if let Some(mut rest) = self.rest.take().filter(|_| self.filled != 0) {
            io::copy(&mut rest, &mut io::sink()).map_err(|cause| self.damaged(cause))?;
        }
        self.outcome
    }
}
