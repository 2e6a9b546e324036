//! Which libjvm a target has loaded, and the files on this machine that are proven to belong to it.

use std::path::{Path, PathBuf};

use super::identity::{Loaded, another_build, check_build_id};
use super::object_file::ObjectFile;
use super::search::{Search, below, tails_below, without_repeats};
use super::{debuginfod, package};
use crate::error::{Error, Result};
use crate::target::{BuildId, CachedPart, Module, Target};

pub struct Libjvm {
    /// As the target names it, perhaps on another machine.
    pub path: PathBuf,
    pub build_id: Option<BuildId>,
    /// Tells this build from all others, and can be part of a file's name.
    pub key: String,
    /// The library, or else where it was looked for.
    pub library: Result<ObjectFile>,
    pub search: Search,
    /// `search.debug_file`, checked.
    named_debug_file: Option<ObjectFile>,
}

/// What a debug file is wanted for.
#[derive(Clone, Copy)]
enum Content {
    Dwarf,
    Symbols,
}

impl Content {
    fn check(self, file: &ObjectFile) -> Result<()> {
        match self {
            Content::Dwarf if file.has_dwarf() => Ok(()),
            // A stripped library may be among the debugger's suggestions.
            Content::Symbols if file.has_symbols() && !file.has_code() => Ok(()),
            _ => Err(Error::debug_info(format!("no DWARF in {}", file.path.display()))),
        }
    }
}

/// The first of `paths` that `open` accepts. Otherwise `error` gains a line for each.
pub(super) fn first_found(
    paths: impl IntoIterator<Item = PathBuf>,
    open: impl Fn(&Path) -> Result<ObjectFile>,
    mut error: Error,
) -> Result<ObjectFile> {
    for path in paths {
        error = match path.exists().then(|| open(&path)) {
            Some(Ok(file)) => return Ok(file),
            Some(Err(refusal)) => error.hint(format!("passed over: {}", refusal.message)),
            None => error.hint(format!("not at {}", path.display())),
        };
    }
    Err(error)
}

impl Libjvm {
    /// A file that the user names is checked here, even if the answer is known without it.
    pub fn of_target(target: &dyn Target, module: &Module, search: &Search) -> Result<Self> {
        let (search, loaded) = (search.for_target(target), Loaded::new(target, module));
        let open = |path: &Path| package::open_matching(path, |file| loaded.check(file));
        let library = match &search.libjvm {
            Some(path) => Ok(open(path)?),
            None => {
                let still_mapped = std::iter::once_with(|| target.mapped_file(module)).flatten();
                let places = search.places(&module.path).into_iter().chain(search.debug_file.clone());
                let missing = Error::debug_info(format!("no file here matches the JVM's {}", module.path.display()));
                first_found(places.chain(still_mapped), open, missing).map_err(|error| {
                    error.hint("Name that library with --libjvm FILE, or its root with --sysroot DIR.")
                })
            }
        };
        Self::new(module.path.clone(), loaded.build_id, library, search)
    }

    /// With no target to compare with: `search.libjvm` or `search.debug_file` says which build is meant.
    pub fn of_files(search: &Search) -> Result<Self> {
        let path = search.libjvm.as_ref().or(search.debug_file.as_ref());
        let path = path.ok_or_else(|| Error::usage("name the JVM's library with --libjvm FILE"))?;
        let mut objects = package::open(path)?;
        if objects.len() > 1 {
            return Err(Error::debug_info(format!("{} holds several architectures", path.display()))
                .hint("Take the JVM's out with `lipo -thin`."));
        }
        let file = objects.remove(0);
        let build_id = file.build_id();
        let no_library = || Error::debug_info(format!("{} is a debug file, not a library", path.display()));
        Self::new(
            path.clone(),
            build_id,
            Some(file).filter(ObjectFile::has_code).ok_or_else(no_library),
            search.clone(),
        )
    }

    fn new(path: PathBuf, build_id: Option<BuildId>, library: Result<ObjectFile>, search: Search) -> Result<Self> {
        let build_id = build_id.or_else(|| library.as_ref().ok()?.build_id());
        let key = match (&build_id, &library) {
            (Some(id), _) => id.to_string(),
            (None, Ok(file)) => {
                let (length, checksum) = (file.contents.length, file.contents.crc32());
                format!("bytes-{length:x}-{:08x}", checksum.map_err(|cause| file.damaged(cause))?)
            }
            (None, Err(missing)) => return Err(missing.clone()),
        };
        let mut libjvm = Libjvm { path, build_id, key, library, search, named_debug_file: None };
        let open = |path| package::open_matching(path, |file| libjvm.check_debug_file(file));
        libjvm.named_debug_file = libjvm.search.debug_file.as_deref().map(open).transpose()?;
        Ok(libjvm)
    }

    /// Whether an answer through either would be the same.
    pub(super) fn has_same_files(&self, other: &Libjvm) -> bool {
        let has_same_library = match (&self.library, &other.library) {
            (Ok(own), Ok(others)) => own.path == others.path && own.contents.check_unchanged().is_ok(),
            (own, others) => own.is_err() && others.is_err(),
        };
        (&self.key, &self.path, &self.search) == (&other.key, &other.path, &other.search) && has_same_library
    }

    pub(super) fn is_macho(&self) -> bool {
        self.library.as_ref().map_or(self.path.extension() == Some("dylib".as_ref()), ObjectFile::is_macho)
    }

    /// Whether the user has named a file with DWARF, and so expects it to be used.
    pub(super) fn names_dwarf(&self) -> bool {
        self.named_debug_file.as_ref().is_some_and(ObjectFile::has_dwarf)
    }

    /// The file that holds the DWARF, with its supplement. The error lists where it was looked for.
    pub fn debug_file(&self) -> Result<ObjectFile> {
        let mut file = self.find_debug_file(Content::Dwarf)?;
        if let Some((path, id)) = file.supplement_link() {
            file.supplement = Some(Box::new(self.find_supplement(&file, &path, &id)?));
        }
        Ok(file)
    }

    /// A debug file that holds the symbol table which was stripped from the library.
    pub(super) fn symbol_file(&self) -> Option<ObjectFile> {
        self.find_debug_file(Content::Symbols).ok()
    }

    fn check_debug_file(&self, file: &ObjectFile) -> Result<()> {
        match (&self.build_id, &self.library) {
            (Some(id), _) => check_build_id(file, id),
            (None, library) => check_without_id(file, library.as_ref().map_err(Clone::clone)?),
        }
    }

    fn find_debug_file(&self, content: Content) -> Result<ObjectFile> {
        match (&self.named_debug_file, &self.library) {
            (Some(file), _) => return content.check(file).map(|()| file.clone()),
            (None, Ok(library)) if content.check(library).is_ok() => return Ok(library.clone()),
            _ => {}
        }
        let id = self.build_id.as_ref().map_or("no build id".to_owned(), |id| format!("build id {id}"));
        let missing = Error::debug_info(format!("no debug information for {} ({id})", self.path.display()));
        let check = |file: &ObjectFile| self.check_debug_file(file).and_then(|()| content.check(file));
        let open = |path: &Path| package::open_matching(path, check);
        let places = self.debug_places();
        let deeper = self.search.in_debug_dirs(self.debug_names()).filter(|path| !places.contains(path));
        first_found(places.iter().cloned().chain(deeper), open, missing)
            .or_else(|missing| self.ask_servers(self.build_id.as_ref(), open, missing))
            .map_err(|missing| {
                missing
                    .hint("Install the JDK's debug package (Debian: openjdk-NN-dbg; Fedora: java-NN-openjdk-headless-debuginfo),")
                    .hint("or say where it is with --debug-dir DIR or --debug-file FILE.")
            })
    }

    /// What the debug file may be called, the likeliest first.
    fn debug_names(&self) -> Vec<PathBuf> {
        let link = self.library.iter().filter_map(|library| Some(library.debug_link()?.0.clone()));
        let usual = if self.is_macho() { "libjvm.dylib.dSYM" } else { "libjvm.debuginfo" };
        let by_build_id = self.build_id.iter().filter_map(|id| Some(format!("{}.debug", id.to_string().get(2..)?)));
        link.chain([usual, "libjvm.diz"].map(PathBuf::from)).chain(by_build_id.map(PathBuf::from)).collect()
    }

    fn debug_places(&self) -> Vec<PathBuf> {
        let (search, names) = (&self.search, self.debug_names());
        let homes: Vec<PathBuf> =
            self.library.iter().map(|file| file.path.clone()).chain(search.places(&self.path)).collect();
        let mut paths = search.suggestions.clone();
        paths.extend(self.build_id.iter().filter(|_| !self.is_macho()).flat_map(|id| search.by_build_id(id)));
        paths.extend(homes.iter().map(|home| home.with_file_name(&names[0])));
        // The places from here on are too many to list when they are empty.
        let listed = paths.len();
        for name in &names {
            let in_target = self.path.with_file_name(name);
            paths.extend(
                homes.iter().flat_map(|home| [home.with_file_name(name), home.with_file_name(".debug").join(name)]),
            );
            paths.extend(search.debug_roots().iter().flat_map(|root| tails_below(root, &in_target)));
        }
        paths.extend(search.debug_dirs.iter().filter(|path| path.extension() == Some("dSYM".as_ref())).cloned());
        let kept = paths.into_iter().enumerate().filter(|(at, path)| *at < listed || path.exists());
        without_repeats(kept.map(|(_, path)| path))
    }

    fn find_supplement(&self, file: &ObjectFile, link: &Path, id: &BuildId) -> Result<ObjectFile> {
        // A relative link starts from the real file, not from the link to it in `.build-id`.
        let mut paths = vec![file.path.canonicalize().unwrap_or_else(|_| file.path.clone()).with_file_name(link)];
        paths.extend(self.search.sysroot.iter().map(|root| below(root, link)));
        paths.extend(self.search.by_build_id(id));
        let folders = self.search.debug_dirs.iter().map(PathBuf::as_path).chain(file.path.ancestors().skip(1));
        paths.extend(folders.flat_map(|root| tails_below(root, link)).filter(|path| path.exists()));
        let missing = Error::debug_info(format!(
            "a part of the DWARF of {} is in dwz's shared file {} (build id {id}), which is missing",
            file.path.display(),
            link.display()
        ));
        let open = |path: &Path| package::open_matching(path, |file| check_build_id(file, id));
        first_found(without_repeats(paths), open, missing).or_else(|missing| self.ask_servers(Some(id), open, missing))
    }

    fn ask_servers(
        &self,
        id: Option<&BuildId>,
        open: impl Fn(&Path) -> Result<ObjectFile>,
        missing: Error,
    ) -> Result<ObjectFile> {
        match id.filter(|_| !self.search.offline) {
            Some(id) => debuginfod::fetch(id, open, missing),
            None => Err(missing),
        }
    }
}

/// A debug file is then known by the checksum in the library's debug link, or by being the library before `strip`.
fn check_without_id(file: &ObjectFile, library: &ObjectFile) -> Result<()> {
    // Stripping changes the ELF header, which says where the section table is.
    let constants = |file: &ObjectFile| -> Result<Vec<(u64, Vec<u8>)>> {
        let read = |(offset, segment): &(u64, CachedPart)| {
            let mut bytes = segment.part.to_vec().map_err(|cause| file.damaged(cause))?;
            let header = if *offset == 0 { size_of::<object::elf::FileHeader64<object::Endianness>>() } else { 0 };
            bytes.drain(..header.min(bytes.len()));
            Ok((*offset, bytes))
        };
        file.read_only_segments().iter().map(read).collect()
    };
    if file.has_code() && constants(file)? == constants(library)? {
        return Ok(());
    }
    match library.debug_link() {
        Some((_, checksum)) if *checksum == file.contents.crc32().map_err(|cause| file.damaged(cause))? => Ok(()),
        Some(_) => Err(another_build(file, "its checksum is not the one in libjvm's debug link")),
        _ if file.has_code() => Err(another_build(file, "its code is not that of the JVM's library")),
        _ => Err(Error::debug_info(format!(
            "{} can't be checked: libjvm has neither a build id nor a debug link",
            file.path.display()
        ))),
    }
}
