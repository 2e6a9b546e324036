//! The disposable store of what was read from a build's files.
//!
//! An entry is a file of records, each with its checksum; then the length of each, and their count.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use rkyv::util::AlignedVec;
use tempfile::TempPath;

use crate::target::FilePart;

/// Raised whenever an entry would come out differently.
const FORMAT: u32 = 7;
const WORD: u64 = size_of::<u32>() as u64;

pub struct Entry {
    key: String,
    records: Vec<FilePart>,
}

fn path(key: &str, kind: &str) -> Option<PathBuf> {
    let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|home| home.is_absolute());
    let home = configured.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(home.join("c2scope").join(format!("{key}-{}-{FORMAT}.{kind}", env!("CARGO_PKG_VERSION"))))
}

/// Covers the key and the position too, so that a renamed entry is no more accepted than a damaged one.
fn checksum(key: &str, position: usize, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(position as u32);
    hasher.update(key.as_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

impl Entry {
    pub fn open(key: &str, kind: &str) -> Option<Self> {
        Self::of_file(key, File::open(path(key, kind)?).ok()?)
    }

    fn of_file(key: &str, file: File) -> Option<Self> {
        let (file, mut count) = (FilePart::whole(file).ok()?, [0; 4]);
        let end = file.length.checked_sub(WORD)?;
        file.read_at(end, &mut count).ok()?;
        let size = WORD * u64::from(u32::from_le_bytes(count));
        let (lengths, mut offset) = (file.part(end.checked_sub(size)?, size)?.to_vec().ok()?, 0);
        let record = |length: &[u8; 4]| {
            file.part(offset, u64::from(u32::from_le_bytes(*length)) + WORD).inspect(|record| offset += record.length)
        };
        Some(Entry { key: key.to_owned(), records: lengths.as_chunks().0.iter().map(record).collect::<Option<_>>()? })
    }

    /// The record with so many after it.
    pub fn record_from_end(&self, after: usize) -> Option<AlignedVec> {
        self.record(self.records.len().checked_sub(after + 1)?)
    }

    /// `None` if it is damaged.
    pub fn record(&self, position: usize) -> Option<AlignedVec> {
        let record = self.records.get(position)?;
        let mut bytes = AlignedVec::with_capacity(record.length as usize);
        bytes.resize(record.length as usize, 0);
        record.read_at(0, &mut bytes).ok()?;
        let (contents, stored) = bytes.split_last_chunk()?;
        let length = (checksum(&self.key, position, contents) == *stored).then_some(contents.len())?;
        bytes.resize(length, 0);
        Some(bytes)
    }
}

/// Writes each record as it comes, so that no entry is ever all in memory.
pub struct Writer {
    key: String,
    lengths: Vec<u32>,
    /// Nothing more is written after the first error.
    file: io::Result<BufWriter<File>>,
    /// Its name for the meantime, and in the end.
    paths: Option<(TempPath, PathBuf)>,
}

impl Writer {
    /// `None` if the cache can't be written, or another run is writing this entry.
    pub fn in_cache(key: &str, kind: &str) -> Option<Self> {
        let destination = path(key, kind)?;
        let part = destination.with_added_extension("part");
        fs::create_dir_all(destination.parent()?).ok()?;
        // A run that was killed has left its file unlocked.
        if File::open(&part).is_ok_and(|file| file.try_lock().is_ok()) {
            fs::remove_file(&part).ok()?;
        }
        let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&part).ok()?;
        let paths = Some((TempPath::try_from_path(part).ok()?, destination));
        // Not every file system has locks.
        file.try_lock().ok();
        Some(Writer { paths, ..Self::of_file(key, Ok(file)) })
    }

    /// For this process only.
    pub fn temporary(key: &str) -> Self {
        Self::of_file(key, tempfile::tempfile())
    }

    fn of_file(key: &str, file: io::Result<File>) -> Self {
        let file = file.map(|file| BufWriter::with_capacity(1 << 18, file));
        Writer { key: key.to_owned(), lengths: Vec::new(), file, paths: None }
    }

    /// Returns its position.
    pub fn add(&mut self, record: &[u8]) -> u32 {
        let position = self.lengths.len();
        self.lengths.push(record.len() as u32);
        self.write(record);
        self.write(&checksum(&self.key, position, record));
        position as u32
    }

    fn write(&mut self, bytes: &[u8]) {
        if let Ok(Err(cause)) = self.file.as_mut().map(|file| file.write_all(bytes)) {
            self.file = Err(cause);
        }
    }

    pub fn finish(mut self) -> io::Result<Entry> {
        let numbers = self.lengths.iter().copied().chain([self.lengths.len() as u32]);
        self.write(&numbers.flat_map(u32::to_le_bytes).collect::<Vec<_>>());
        let file = self.file?.into_inner()?;
        self.paths.map(|(part, destination)| part.persist(destination)).transpose()?;
        Entry::of_file(&self.key, file).ok_or(io::ErrorKind::UnexpectedEof.into())
    }
}
