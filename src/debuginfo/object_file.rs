//! A library or debug file on disk.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use object::{CompressionFormat, Object, ObjectSection, ObjectSegment};

use crate::error::{Error, Result};
use crate::target::BuildId;

/// The largest section that is held in memory whole. libjvm's largest of those has about 100 MB.
const MAX_SECTION: u64 = 2 << 30;

pub fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: libraries, debug files and cache entries are replaced by renaming, never rewritten in place.
    unsafe { Mmap::map(file) }
}

pub struct ObjectFile {
    pub path: PathBuf,
    bytes: Mmap,
}

/// A section's bytes, inflated as they are read.
pub struct SectionStream {
    pub reader: Box<dyn Read + Send>,
    pub length: u64,
}

impl ObjectFile {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = File::open(path).and_then(|file| map(&file)).map_err(|cause| Error::file(path, cause))?;
        let file = ObjectFile { path: path.to_owned(), bytes };
        object::File::parse(&*file.bytes).map_err(|cause| file.damaged(cause))?;
        Ok(file)
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::debug_info(format!("{} is damaged, or no library or debug file: {cause}", self.path.display()))
    }

    pub fn object(&self) -> object::File<'_> {
        object::File::parse(&*self.bytes).expect("it was parsed when it was opened")
    }

    pub fn build_id(&self) -> Option<BuildId> {
        self.object().build_id().ok()?.map(|id| BuildId(id.to_vec()))
    }

    pub fn has_dwarf(&self) -> bool {
        self.object().section_by_name(".debug_info").is_some_and(|section| section.file_range().is_some())
    }

    /// The segments that a process can't have written, by their offset from the image's start.
    pub fn read_only_segments(&self) -> Vec<(u64, &[u8])> {
        let object = self.object();
        let segments = object.segments().filter(|segment| !segment.permissions().writable());
        segments.filter_map(|segment| Some((segment.address(), segment.data().ok()?))).collect()
    }

    /// Reads through the file rather than the mapping, so that a large section isn't kept resident.
    pub fn stream(&self, name: &str) -> Result<Option<SectionStream>> {
        let object = self.object();
        let Some(section) = object.section_by_name(name) else { return Ok(None) };
        let range = section.compressed_file_range().map_err(|cause| self.damaged(cause))?;
        let open = || -> io::Result<Box<dyn Read + Send>> {
            let mut file = File::open(&self.path)?;
            file.seek(SeekFrom::Start(range.offset))?;
            let stored = BufReader::with_capacity(1 << 18, file.take(range.compressed_size));
            Ok(match range.format {
                CompressionFormat::None => Box::new(stored),
                CompressionFormat::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
                CompressionFormat::Zstandard => Box::new(zstd::Decoder::with_buffer(stored)?),
                _ => return Err(io::Error::other(format!("{name} is compressed in an unknown way"))),
            })
        };
        Ok(Some(SectionStream {
            reader: open().map_err(|cause| self.damaged(cause))?,
            length: range.uncompressed_size,
        }))
    }

    /// A whole section; empty if the file has none of that name.
    pub fn section(&self, name: &str) -> Result<Vec<u8>> {
        let Some(SectionStream { mut reader, length }) = self.stream(name)? else { return Ok(Vec::new()) };
        if length > MAX_SECTION {
            return Err(self.damaged(format!("{name} claims {length} bytes, and the limit is {MAX_SECTION}")));
        }
        let mut bytes = vec![0; length as usize];
        reader.read_exact(&mut bytes).map_err(|cause| self.damaged(format!("{name}: {cause}")))?;
        Ok(bytes)
    }
}
