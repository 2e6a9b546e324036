//! The disposable store of what was read from a build's files, one file for each kind. Any failure here only costs time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use crate::target::map;

/// Raised whenever an entry would come out differently.
const FORMAT: u32 = 2;

/// The user's folder for caches.
pub fn home() -> Option<PathBuf> {
    let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|home| home.is_absolute());
    configured.or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

fn path(key: &str, kind: &str) -> Option<PathBuf> {
    Some(home()?.join("c2scope").join(format!("{key}-{}-{FORMAT}.{kind}", env!("CARGO_PKG_VERSION"))))
}

/// Covers the key too, so that a renamed entry is no more accepted than a damaged one.
fn checksum(key: &str, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key.as_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

pub fn load(key: &str, kind: &str) -> Option<&'static [u8]> {
    let mapped = map(&File::open(path(key, kind)?).ok()?).ok()?;
    let (bytes, stored) = mapped.split_last_chunk()?;
    if checksum(key, bytes) != *stored {
        return None;
    }
    let length = bytes.len();
    Some(&Box::leak(Box::new(mapped))[..length])
}

/// Writes under another name and renames, so that concurrent runs never see a part of an entry.
pub fn store(key: &str, kind: &str, bytes: &[u8]) -> io::Result<()> {
    let path = path(key, kind).ok_or(io::ErrorKind::NotFound)?;
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.write_all(&checksum(key, bytes))?;
    file.persist(path)?;
    Ok(())
}
