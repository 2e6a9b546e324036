//! A library or debug file on disk: ELF, or one architecture's part of a Mach-O file.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use object::read::elf::Sym;
use object::read::macho::{FatArch, MachOFatFile};
use object::{
    BinaryFormat, CompressedFileRange, CompressionFormat, FileKind, LittleEndian as LE, Object, ObjectKind,
    ObjectSection, ObjectSegment, ObjectSymbol, ReadCache, StringTable, elf, macho, pod,
};

use super::symbols::SymbolTable;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::target::{BuildId, CachedPart, FilePart, PartReader, path_of};

/// The largest section that is held in memory whole. libjvm's largest of those has about 100 MB.
pub const MAX_SECTION: u64 = 2 << 30;
/// More than a universal file ever has.
const MAX_ARCHITECTURES: usize = 16;
/// All that are read, by their names in ELF.
const SECTIONS: [&str; 15] = [
    ".text",
    ".symtab",
    ".strtab",
    ".debug_abbrev",
    ".debug_addr",
    ".debug_info",
    ".debug_line",
    ".debug_line_str",
    ".debug_loc",
    ".debug_loclists",
    ".debug_ranges",
    ".debug_rnglists",
    ".debug_str",
    ".debug_str_offsets",
    ".debug_sup",
];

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
    pub contents: FilePart,
    headers: Arc<Headers>,
}

struct Headers {
    is_macho: bool,
    is_loadable: bool,
    build_id: Option<BuildId>,
    debug_link: Option<(PathBuf, u32)>,
    alt_link: Option<(PathBuf, BuildId)>,
    sections: HashMap<&'static str, object::Result<CompressedFileRange>>,
    read_only: Vec<(u64, CachedPart)>,
    offset_table: Option<(u64, CachedPart)>,
}

/// A section's bytes, inflated as they are read.
pub struct SectionStream {
    pub reader: Box<dyn Read + Send>,
    pub length: u64,
}

type Parsed<'c> = object::File<'c, &'c ReadCache<PartReader>>;

impl Headers {
    fn read(contents: &FilePart) -> object::Result<Self> {
        let cache = ReadCache::new(contents.reader());
        let object = Parsed::parse(&cache)?;
        let section = |name| {
            let section = object.section_by_name(name).filter(|section| section.file_range().is_some())?;
            Some((name, section.compressed_file_range()))
        };
        let loaded = || object.segments().filter(|segment| segment.file_range().1 != 0);
        let start = loaded().map(|segment| segment.address()).min().unwrap_or(0);
        let read_only = loaded().filter(|segment| !segment.permissions().writable()).filter_map(|segment| {
            let (offset, length) = segment.file_range();
            Some((segment.address() - start, CachedPart::new(contents.part(offset, length)?)))
        });
        let offset_table = object.section_by_name(".got").and_then(|section| {
            let (offset, length) = section.file_range()?;
            Some((section.address().checked_sub(start)?, CachedPart::new(contents.part(offset, length)?)))
        });
        let build_id = object.build_id().ok().flatten().filter(|id| !id.is_empty()).map(<[u8]>::to_vec);
        Ok(Headers {
            is_macho: object.format() == BinaryFormat::MachO,
            is_loadable: matches!(object.kind(), ObjectKind::Dynamic | ObjectKind::Executable),
            build_id: build_id.or(object.mach_uuid()?.map(Vec::from)).map(BuildId),
            debug_link: object.gnu_debuglink()?.map(|(path, checksum)| (path_of(path), checksum)),
            alt_link: object.gnu_debugaltlink()?.map(|(path, id)| (path_of(path), BuildId(id.to_vec()))),
            sections: SECTIONS.into_iter().filter_map(section).collect(),
            read_only: read_only.collect(),
            offset_table,
        })
    }
}

impl ObjectFile {
    /// One object, or one for each architecture of a universal file.
    pub(super) fn all_in(file: File, path: &Path) -> Result<Vec<Self>> {
        let whole = FilePart::whole(file).map_err(|cause| damaged(path, cause))?;
        let parts = match FileKind::parse(&ReadCache::new(whole.reader())) {
            Ok(FileKind::MachOFat32) => architectures::<macho::FatArch32>(&whole),
            Ok(FileKind::MachOFat64) => architectures::<macho::FatArch64>(&whole),
            kind => kind.map(|_| vec![whole]),
        };
        let open = |contents: FilePart| {
            let headers = Arc::new(Headers::read(&contents)?);
            Ok(ObjectFile { path: path.to_owned(), supplement: None, contents, headers })
        };
        parts.and_then(|parts| parts.into_iter().map(open).collect()).map_err(|cause| damaged(path, cause))
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        damaged(&self.path, cause)
    }

    pub fn is_macho(&self) -> bool {
        self.headers.is_macho
    }

    /// For a supplement in DWARF 5's form, the checksum that stands in for it.
    pub fn build_id(&self) -> Option<BuildId> {
        self.headers.build_id.clone().or_else(|| Some(self.debug_sup(true)?.1))
    }

    /// The name and checksum of the library's debug file.
    pub(super) fn debug_link(&self) -> Option<&(PathBuf, u32)> {
        self.headers.debug_link.as_ref()
    }

    /// The path and build id of the supplement that this file's DWARF refers to.
    pub(super) fn supplement_link(&self) -> Option<(PathBuf, BuildId)> {
        self.headers.alt_link.clone().or_else(|| self.debug_sup(false))
    }

    /// `.debug_sup`: a version, whether this is the supplement, a path, and a checksum behind its length.
    fn debug_sup(&self, of_supplement: bool) -> Option<(PathBuf, BuildId)> {
        let section = self.section(".debug_sup").ok()?;
        let ([_, _, is_supplement], rest) = section.split_first_chunk()?;
        let (path, rest) = rest.split_at(memchr::memchr(0, rest)?);
        ((*is_supplement != 0) == of_supplement).then_some((path_of(path), BuildId(rest.get(2..)?.to_vec())))
    }

    pub fn has_dwarf(&self) -> bool {
        self.headers.sections.contains_key(".debug_info")
    }

    /// The length of `.debug_info`, which tells two dSYMs of one build apart.
    pub(super) fn dwarf_length(&self) -> Option<u64> {
        Some(self.headers.sections.get(".debug_info")?.as_ref().ok()?.uncompressed_size)
    }

    pub fn has_symbols(&self) -> bool {
        self.is_macho() || self.headers.sections.contains_key(".symtab")
    }

    /// A debug file has its library's headers, but not the bytes that they describe.
    pub fn has_code(&self) -> bool {
        self.headers.is_loadable && self.headers.sections.contains_key(".text")
    }

    /// The segments that a process can't have written, by their offset from the image's start.
    pub fn read_only_segments(&self) -> &[(u64, CachedPart)] {
        &self.headers.read_only
    }

    /// The entry of the global offset table at `offset`, as the linker has left it: another offset, or 0.
    pub fn offset_table_entry(&self, offset: u64) -> Option<u64> {
        let ((start, table), mut word) = (self.headers.offset_table.as_ref()?, [0; 8]);
        table.read_at(offset.checked_sub(*start)?, &mut word).map(|()| u64::from_le_bytes(word))
    }

    /// Its functions and variables.
    pub(super) fn symbols(&self) -> Result<SymbolTable> {
        if self.is_macho() { self.macho_symbols() } else { self.elf_symbols() }
    }

    fn elf_symbols(&self) -> Result<SymbolTable> {
        let (table, names) = (self.section(".symtab")?, self.section(".strtab")?);
        let table: &[elf::Sym64<LE>] = pod::slice_from_all_bytes(&table).map_err(|()| self.damaged("its symbols"))?;
        let names = || StringTable::<&[u8]>::new(&names);
        let wanted = table.iter().filter(|symbol| {
            matches!(symbol.st_type(), elf::STT_FUNC | elf::STT_GNU_IFUNC | elf::STT_OBJECT) && !symbol.is_undefined(LE)
        });
        let entry = |symbol: &elf::Sym64<LE>| {
            let name = str::from_utf8(symbol.name(LE, names()).ok()?).ok()?;
            Some((symbol.st_value(LE).try_into().ok()?, symbol.st_size(LE).try_into().ok()?, name))
        };
        Ok(SymbolTable::new(wanted.filter_map(entry).collect()))
    }

    /// Mach-O puts an underscore before each name and records no sizes: a symbol reaches to the next, or to the end
    /// of its section.
    fn macho_symbols(&self) -> Result<SymbolTable> {
        let cache = ReadCache::new(self.contents.reader());
        let object = Parsed::parse(&cache).map_err(|cause| self.damaged(cause))?;
        let defined = || object.symbols().filter(|symbol| symbol.section_index().is_some());
        let section_ends = object.sections().map(|section| section.address().saturating_add(section.size()));
        let mut ends: Vec<u64> = defined().map(|symbol| symbol.address()).chain(section_ends).collect();
        ends.sort_unstable();
        let symbols = defined().filter_map(|symbol| {
            let start = symbol.address();
            let size = ends.get(ends.partition_point(|&end| end <= start))? - start;
            Some((start.try_into().ok()?, size.try_into().ok()?, symbol.name().ok()?.strip_prefix('_')?))
        });
        let symbols = SymbolTable::new(symbols.collect());
        self.contents.check_unchanged().map(|()| symbols).map_err(|cause| self.damaged(cause))
    }

    pub fn stream(&self, name: &str) -> Result<Option<SectionStream>> {
        debug_assert!(SECTIONS.contains(&name));
        let Some(range) = self.headers.sections.get(name) else { return Ok(None) };
        let range = range.as_ref().map_err(|cause| self.damaged(cause))?;
        let stored = self.contents.part(range.offset, range.compressed_size);
        let stored = stored.ok_or_else(|| self.damaged(format!("it ends before its {name} does")))?;
        let stored = BufReader::with_capacity(1 << 18, stored.reader());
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

fn architectures<Arch: FatArch>(whole: &FilePart) -> object::Result<Vec<FilePart>> {
    let cache = ReadCache::new(whole.reader());
    let ranges = MachOFatFile::<Arch>::parse(&cache)?.arches().iter().take(MAX_ARCHITECTURES).map(Arch::file_range);
    Ok(ranges.filter_map(|(offset, length)| whole.part(offset, length)).collect())
}
