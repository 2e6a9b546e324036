//! The disposable store of indexes, one file a build. Any failure here only costs time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use super::index::{ArchivedIndex, Index};
use super::object_file::map;

/// Raised whenever an index would come out differently.
const FORMAT: u32 = 1;

/// The user's folder for caches.
pub fn home() -> Option<PathBuf> {
    let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|home| home.is_absolute());
    configured.or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

fn path(key: &str) -> Option<PathBuf> {
    Some(home()?.join("c2scope").join(format!("{key}-{}-{FORMAT}.index", env!("CARGO_PKG_VERSION"))))
}

/// Covers the key too, so that a renamed entry is no more accepted than a damaged one.
fn checksum(key: &str, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key.as_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

pub fn load(key: &str) -> Option<&'static ArchivedIndex> {
    let mapped = map(&File::open(path(key)?).ok()?).ok()?;
    let (bytes, stored) = mapped.split_last_chunk()?;
    if checksum(key, bytes) != *stored {
        return None;
    }
    let length = bytes.len();
    Index::view(&Box::leak(Box::new(mapped))[..length])
}

/// Writes under another name and renames, so that concurrent runs never see a part of an entry.
pub fn store(key: &str, bytes: &[u8]) -> io::Result<()> {
    let path = path(key).ok_or(io::ErrorKind::NotFound)?;
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.write_all(&checksum(key, bytes))?;
    file.persist(path)?;
    Ok(())
}
