//! The disposable store of what was read from a build's files. Any failure here only costs time.
//!
//! An entry is a file of records: their count, the length of each, and then each with its checksum.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use rkyv::util::AlignedVec;

use crate::target::FilePart;

/// Raised whenever an entry would come out differently.
const FORMAT: u32 = 4;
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
        let file = FilePart::whole(File::open(path(key, kind)?).ok()?).ok()?;
        let mut count = [0; 4];
        file.read_at(0, &mut count).ok()?;
        let lengths = file.part(WORD, WORD * u64::from(u32::from_le_bytes(count)))?.to_vec().ok()?;
        let mut offset = WORD + lengths.len() as u64;
        let record = |length: &[u8; 4]| {
            file.part(offset, u64::from(u32::from_le_bytes(*length)) + WORD).inspect(|record| offset += record.length)
        };
        Some(Entry { key: key.to_owned(), records: lengths.as_chunks().0.iter().map(record).collect::<Option<_>>()? })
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

/// Writes under another name and renames, so that concurrent runs never see a part of an entry.
pub fn store(key: &str, kind: &str, records: &[&[u8]]) -> io::Result<()> {
    let path = path(key, kind).ok_or(io::ErrorKind::NotFound)?;
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let mut file = BufWriter::with_capacity(1 << 18, tempfile::NamedTempFile::new_in(folder)?);
    for number in [records.len()].into_iter().chain(records.iter().map(|record| record.len())) {
        file.write_all(&u32::try_from(number).map_err(io::Error::other)?.to_le_bytes())?;
    }
    for (position, record) in records.iter().enumerate() {
        file.write_all(record)?;
        file.write_all(&checksum(key, position, record))?;
    }
    file.into_inner()?.persist(path)?;
    Ok(())
}
