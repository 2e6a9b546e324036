//! A library or debug file on disk: ELF, or one architecture's part of a Mach-O file.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memmap2::Mmap;
use object::read::macho::{FatArch, MachOFatFile};
use object::{
    BinaryFormat, CompressionFormat, FileKind, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol,
    SymbolKind, macho,
};

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::target::{BuildId, map, path_of};

/// The largest section that is held in memory whole. libjvm's largest of those has about 100 MB.
const MAX_SECTION: u64 = 2 << 30;
/// More than a universal file ever has.
const MAX_ARCHITECTURES: usize = 16;

/// Paths come from the target too, and opening a pipe or a device could block.
pub fn open_regular(path: &Path) -> Result<File> {
    let open = || match path.metadata()?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("not a regular file")),
    };
    open().map_err(|cause| Error::debug_info(format!("{}: {cause}", path.display())))
}

pub fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::debug_info(format!("{} is damaged, or no library or debug file: {cause}", path.display()))
}

#[derive(Clone)]
pub struct ObjectFile {
    pub path: PathBuf,
    /// The file in which dwz has put what several debug files share.
    pub supplement: Option<Box<ObjectFile>>,
    file: Arc<File>,
    mapping: Arc<Mmap>,
    part: Range<usize>,
}

/// A section's bytes, inflated as they are read.
pub struct SectionStream {
    pub reader: Box<dyn Read + Send>,
    pub length: u64,
}

/// Reads on from an offset of its own, so that several can share a file.
struct FileReader(Arc<File>, u64);

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}

impl ObjectFile {
    /// One object, or one for each architecture of a universal file.
    pub(super) fn all_in(file: File, path: &Path) -> Result<Vec<Self>> {
        let mapping = Arc::new(map(&file).map_err(|cause| damaged(path, cause))?);
        let parts = match FileKind::parse(&**mapping) {
            Ok(FileKind::MachOFat32) => parts::<macho::FatArch32>(&mapping),
            Ok(FileKind::MachOFat64) => parts::<macho::FatArch64>(&mapping),
            kind => kind.map(|_| std::iter::once(0..mapping.len()).collect()),
        };
        let file = Arc::new(file);
        let open = |part: Range<usize>| {
            object::File::parse(&mapping[part.clone()])?;
            let (file, mapping) = (file.clone(), mapping.clone());
            Ok(ObjectFile { path: path.to_owned(), supplement: None, file, mapping, part })
        };
        parts.and_then(|parts| parts.into_iter().map(open).collect()).map_err(|cause| damaged(path, cause))
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        damaged(&self.path, cause)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.mapping[self.part.clone()]
    }

    pub fn object(&self) -> object::File<'_> {
        object::File::parse(self.bytes()).expect("it was parsed when it was opened")
    }

    /// For a supplement in DWARF 5's form, the checksum that stands in for it.
    pub fn build_id(&self) -> Option<BuildId> {
        let object = self.object();
        let own = object.build_id().ok().flatten().filter(|id| !id.is_empty()).map(<[u8]>::to_vec);
        own.or_else(|| Some(object.mach_uuid().ok()??.to_vec())).map(BuildId).or_else(|| Some(self.debug_sup(true)?.1))
    }

    /// The path and build id of the supplement that this file's DWARF refers to.
    pub(super) fn supplement_link(&self) -> Option<(PathBuf, BuildId)> {
        let link = self.object().gnu_debugaltlink().ok().flatten();
        link.map(|(path, id)| (path_of(path), BuildId(id.to_vec()))).or_else(|| self.debug_sup(false))
    }

    /// `.debug_sup`: a version, whether this is the supplement, a path, and a checksum behind its length.
    fn debug_sup(&self, of_supplement: bool) -> Option<(PathBuf, BuildId)> {
        let section = self.section(".debug_sup").ok()?;
        let ([_, _, is_supplement], rest) = section.split_first_chunk()?;
        let (path, rest) = rest.split_at(memchr::memchr(0, rest)?);
        ((*is_supplement != 0) == of_supplement).then_some((path_of(path), BuildId(rest.get(2..)?.to_vec())))
    }

    pub fn has_dwarf(&self) -> bool {
        self.has_section(".debug_info")
    }

    /// A debug file has its library's headers, but not the bytes that they describe.
    pub fn has_code(&self) -> bool {
        matches!(self.object().kind(), ObjectKind::Dynamic | ObjectKind::Executable) && self.has_section(".text")
    }

    fn has_section(&self, name: &str) -> bool {
        self.object().section_by_name(name).is_some_and(|section| section.file_range().is_some())
    }

    /// The segments that a process can't have written, by their offset from the image's start.
    pub fn read_only_segments(&self) -> Vec<(u64, &[u8])> {
        let object = self.object();
        let loaded = || object.segments().filter(|segment| segment.file_range().1 != 0);
        let start = loaded().map(|segment| segment.address()).min().unwrap_or(0);
        let constant = loaded().filter(|segment| !segment.permissions().writable());
        constant.filter_map(|segment| Some((segment.address() - start, segment.data().ok()?))).collect()
    }

    /// The offset, size and mangled name of each function and variable.
    pub fn symbols(&self) -> Vec<(u32, u32, &str)> {
        let object = self.object();
        if object.format() == BinaryFormat::MachO {
            return macho_symbols(&object);
        }
        let wanted = object
            .symbols()
            .filter(|symbol| matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Data) && !symbol.is_undefined());
        wanted
            .filter_map(|symbol| {
                Some((symbol.address().try_into().ok()?, symbol.size().try_into().ok()?, symbol.name().ok()?))
            })
            .collect()
    }

    /// Reads through the file rather than the mapping, so that a large section isn't kept resident.
    pub fn stream(&self, name: &str) -> Result<Option<SectionStream>> {
        let object = self.object();
        let Some(section) = object.section_by_name(name) else { return Ok(None) };
        let range = section.compressed_file_range().map_err(|cause| self.damaged(cause))?;
        if range.offset.saturating_add(range.compressed_size) > self.part.len() as u64 {
            return Err(self.damaged(format!("it ends before its {name} does")));
        }
        let file = FileReader(self.file.clone(), self.part.start as u64 + range.offset);
        let stored = BufReader::with_capacity(1 << 18, file.take(range.compressed_size));
        let reader: Box<dyn Read + Send> = match range.format {
            CompressionFormat::None => Box::new(stored),
            CompressionFormat::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
            CompressionFormat::Zstandard => {
                Box::new(zstd::Decoder::with_buffer(stored).map_err(|cause| self.damaged(cause))?)
            }
            _ => return Err(self.damaged(format!("{name} is compressed in an unknown way"))),
        };
        Ok(Some(SectionStream { reader, length: range.uncompressed_size }))
    }

    /// A whole section; empty if the file has none of that name.
    pub fn section(&self, name: &str) -> Result<Vec<u8>> {
        let Some(SectionStream { reader, length }) = self.stream(name)? else { return Ok(Vec::new()) };
        if length > MAX_SECTION {
            return Err(self.damaged(format!("{name} claims {length} bytes, and the limit is {MAX_SECTION}")));
        }
        let (mut bytes, mut reader) =
            (vec![0; length as usize], Progress::new("Loading libjvm's DWARF", length).watch(reader));
        // Only a read past the end makes an inflater compare its checksum.
        let read = reader.read_exact(&mut bytes).and_then(|()| reader.read(&mut [0]));
        read.map_err(|cause| self.damaged(format!("{name}: {cause}")))?;
        Ok(bytes)
    }
}

fn parts<Arch: FatArch>(bytes: &[u8]) -> object::Result<Vec<Range<usize>>> {
    let part = |arch: &Arch| {
        let (length, start) = (arch.data(bytes)?.len(), arch.file_range().0 as usize);
        Ok(if length == 0 { 0..0 } else { start..start + length })
    };
    MachOFatFile::<Arch>::parse(bytes)?.arches().iter().take(MAX_ARCHITECTURES).map(part).collect()
}

/// Mach-O puts an underscore before each name and records no sizes: a symbol reaches to the next, or to the end of
/// its section.
fn macho_symbols<'a>(object: &object::File<'a>) -> Vec<(u32, u32, &'a str)> {
    let defined = || object.symbols().filter(|symbol| symbol.section_index().is_some());
    let section_ends = object.sections().map(|section| section.address().saturating_add(section.size()));
    let mut ends: Vec<u64> = defined().map(|symbol| symbol.address()).chain(section_ends).collect();
    ends.sort_unstable();
    defined()
        .filter_map(|symbol| {
            let start = symbol.address();
            let size = ends.get(ends.partition_point(|&end| end <= start))? - start;
            Some((start.try_into().ok()?, size.try_into().ok()?, symbol.name().ok()?.strip_prefix('_')?))
        })
        .collect()
}
