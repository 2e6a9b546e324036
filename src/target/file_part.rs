//! Reads files that may be overwritten or cut short while a debugger keeps them open. Through a mapping that would
//! give another file's bytes, or SIGBUS.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

const BLOCK: usize = 16 << 10;

/// A range of a file. A read gives the bytes that the file had when it was opened, or fails.
#[derive(Clone)]
pub struct FilePart {
    file: Arc<File>,
    /// The file's length and time of last change when it was opened.
    stamp: (u64, SystemTime),
    start: u64,
    pub length: u64,
}

fn stamp(file: &File) -> io::Result<(u64, SystemTime)> {
    let metadata = file.metadata()?;
    Ok((metadata.len(), metadata.modified()?))
}

impl FilePart {
    pub fn whole(file: File) -> io::Result<Self> {
        let stamp = stamp(&file)?;
        Ok(FilePart { file: Arc::new(file), stamp, start: 0, length: stamp.0 })
    }

    /// `None` if that goes past the end.
    pub fn part(&self, offset: u64, length: u64) -> Option<Self> {
        (offset.checked_add(length)? <= self.length).then(|| FilePart {
            start: self.start + offset,
            length,
            ..self.clone()
        })
    }

    pub fn check_unchanged(&self) -> io::Result<()> {
        match stamp(&self.file)? == self.stamp {
            true => Ok(()),
            false => Err(io::Error::other("it has been changed since it was opened")),
        }
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if offset.saturating_add(buffer.len() as u64) > self.length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let read = self.file.read_exact_at(buffer, self.start + offset);
        self.check_unchanged().and(read)
    }

    pub fn to_vec(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        self.read_at(0, &mut bytes).map(|()| bytes)
    }

    pub fn crc32(&self) -> io::Result<u32> {
        let (mut hasher, mut reader, mut buffer) = (crc32fast::Hasher::new(), self.reader(), vec![0; 16 * BLOCK]);
        while let count @ 1.. = reader.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
        }
        Ok(hasher.finalize())
    }

    pub fn reader(&self) -> PartReader {
        PartReader { part: self.clone(), position: 0 }
    }
}

/// Has a position of its own, so that several can share a file.
pub struct PartReader {
    part: FilePart,
    position: u64,
}

impl Read for PartReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.part.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        self.part.read_at(self.position.min(self.part.length), &mut buffer[..count])?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for PartReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.part.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// For many small reads: keeps each block that one has touched.
pub struct CachedPart {
    pub part: FilePart,
    blocks: Vec<OnceLock<Option<Vec<u8>>>>,
}

impl CachedPart {
    pub fn new(part: FilePart) -> Self {
        CachedPart { blocks: vec![OnceLock::new(); (part.length as usize).div_ceil(BLOCK)], part }
    }

    /// Fills all of `buffer`. `None` past the end, and once the file has changed.
    pub fn read_at(&self, offset: u64, mut buffer: &mut [u8]) -> Option<()> {
        if offset.checked_add(buffer.len() as u64)? > self.part.length {
            return None;
        }
        let mut offset = offset as usize;
        while !buffer.is_empty() {
            let start = (offset - offset % BLOCK) as u64;
            let load = || self.part.part(start, (self.part.length - start).min(BLOCK as u64))?.to_vec().ok();
            let bytes = &self.blocks[offset / BLOCK].get_or_init(load).as_ref()?[offset % BLOCK..];
            let (filled, rest) = buffer.split_at_mut(buffer.len().min(bytes.len()));
            filled.copy_from_slice(&bytes[..filled.len()]);
            offset += filled.len();
            buffer = rest;
        }
        Some(())
    }
}
