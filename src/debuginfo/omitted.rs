//! The read-only pages that a core leaves out, from files that are proven to be the ones that were mapped.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::Build;
use super::identity::Loaded;
use super::object_file::{ObjectFile, open_regular};
use super::package;
use super::search::Search;
use crate::model::Caveat;
use crate::target::{CachedPart, FilePart, Mapping, Memory, Module, Supplier, Target};

/// The variables that lead to the headers of the CDS archives in use.
const ARCHIVE_INFOS: [&str; 2] = ["FileMapInfo::_current_info", "FileMapInfo::_dynamic_archive_info"];
/// A `FileMapInfo` points to its header within this many words.
const INFO_WORDS: usize = 12;
/// This much of an archive's header holds the checksums of its metadata in every JDK.
const ARCHIVE_HEADER: usize = 256;

pub struct OmittedPages {
    build: &'static Build,
    base: u64,
    modules: Vec<Module>,
    /// By the target's path, all that were asked for; `None` where no file matched.
    libraries: Mutex<BTreeMap<PathBuf, Option<ObjectFile>>>,
    archives: Mutex<BTreeMap<PathBuf, Option<CachedPart>>>,
}

impl OmittedPages {
    /// `base` is where libjvm is loaded.
    pub fn new(build: &'static Build, base: u64, modules: &[Module]) -> Self {
        let modules = modules.to_vec();
        OmittedPages { build, base, modules, libraries: Mutex::default(), archives: Mutex::default() }
    }

    fn search(&self) -> &Search {
        &self.build.libjvm.search
    }

    fn of_library(&self, target: &dyn Target, module: &Module, address: u64, buffer: &mut [u8]) -> Option<()> {
        let find = || {
            if module.range.start == self.base {
                return self.build.libjvm.library.clone().ok();
            }
            let loaded = Loaded::new(target, module);
            let open = |path: &PathBuf| package::open_matching(path, |file| loaded.check(file)).ok();
            self.search().places(&module.path).iter().find_map(open)
        };
        let mut libraries = self.libraries.lock();
        let file = libraries.entry(module.path.clone()).or_insert_with(find).as_ref()?;
        let offset = address - module.range.start;
        file.read_only_segments().iter().find_map(|(start, part)| part.read_at(offset.checked_sub(*start)?, buffer))
    }

    fn of_archive(&self, target: &dyn Target, mapping: &Mapping, address: u64, buffer: &mut [u8]) -> Option<()> {
        let find = || {
            let library = self.build.libjvm.library.as_ref().ok();
            let beside = library.zip(mapping.path.file_name()).map(|(file, name)| file.path.with_file_name(name));
            let headers = self.archive_headers(&Memory::new(target));
            let open = |path: PathBuf| FilePart::whole(open_regular(&path).ok()?).ok().map(CachedPart::new);
            let mut files = self.search().places(&mapping.path).into_iter().chain(beside).filter_map(open);
            files.find(|file| headers.iter().any(|header| is_header_of(header, file)))
        };
        let mut archives = self.archives.lock();
        let file = archives.entry(mapping.path.clone()).or_insert_with(find).as_ref()?;
        file.read_at(mapping.file_offset.checked_add(address - mapping.range.start)?, buffer)
    }

    /// What each pointer in a `FileMapInfo` leads to. Looking at them all spares us its layout.
    fn archive_headers(&self, memory: &Memory) -> Vec<Vec<u8>> {
        let fields = |name| {
            let variable = self.base.wrapping_add(self.build.symbols.variable(name)?.offset);
            memory.words(memory.word(variable).ok()?, INFO_WORDS).ok()
        };
        let pointers = ARCHIVE_INFOS.into_iter().filter_map(fields).flatten();
        pointers.filter_map(|pointer| memory.bytes(pointer, ARCHIVE_HEADER).ok()).collect()
    }
}

/// The VM has read the header from the file, and has since filled in only fields that are zero there.
fn is_header_of(header: &[u8], file: &CachedPart) -> bool {
    let mut stored = [0; ARCHIVE_HEADER];
    let is_read = file.read_at(0, &mut stored).is_some();
    let mut fields = stored.as_chunks::<4>().0.iter().zip(header.as_chunks().0);
    is_read && is_archive(&stored) && fields.all(|(stored, loaded)| stored == loaded || *stored == [0; 4])
}

/// By the magic number of a static or a dynamic archive.
fn is_archive(start: &[u8]) -> bool {
    matches!(start, [0xa2 | 0xa8, 0xab, 0x0b, 0xf0, ..])
}

fn is_named_like_library(path: &Path) -> bool {
    path.file_name().is_some_and(|name| [".so", ".dylib"].iter().any(|end| name.to_string_lossy().contains(end)))
}

impl Supplier for OmittedPages {
    fn supply(&self, target: &dyn Target, address: u64, buffer: &mut [u8]) -> bool {
        let holds = |module: &&Module| module.range.contains(&address) && is_named_like_library(&module.path);
        let supplied = match self.modules.iter().find(holds) {
            Some(module) => self.of_library(target, module, address, buffer),
            None => target.omitted_mapping(address).and_then(|it| self.of_archive(target, &it, address, buffer)),
        };
        supplied.is_some()
    }

    fn caveats(&self) -> Vec<Caveat> {
        let (libraries, archives) = (self.libraries.lock(), self.archives.lock());
        let libraries = libraries.iter().map(|(path, file)| (path, file.as_ref().map(|file| &file.contents)));
        let archives = archives.iter().map(|(path, file)| (path, file.as_ref().map(|file| &file.part)));
        let lacking = libraries.chain(archives).filter(|(_, file)| file.is_none_or(|it| it.check_unchanged().is_err()));
        lacking
            .map(|(path, _)| Caveat::LacksPages(path.file_name().unwrap_or_default().display().to_string()))
            .collect()
    }
}
