//! Which libjvm a target has loaded, and the files on this machine that are proven to belong to it.

use std::path::{Path, PathBuf};

use object::{BinaryFormat, Object};

use super::identity::{Loaded, another_build, check_build_id};
use super::object_file::ObjectFile;
use super::search::{Search, below, tails_below, without_repeats};
use super::{debuginfod, package};
use crate::error::{Error, Result};
use crate::target::{BuildId, Module, Target, path_of};

pub struct Libjvm {
    /// As the target names it, perhaps on another machine.
    pub path: PathBuf,
    pub build_id: Option<BuildId>,
    /// Tells this build from all others, and can be part of a file's name.
    pub key: String,
    /// The library, or else where it was looked for.
    pub library: Result<ObjectFile>,
    pub search: Search,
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
                let (front, back) = file.bytes().split_at(file.bytes().len() / 2);
                format!("bytes-{:x}-{:08x}{:08x}", file.bytes().len(), crc32fast::hash(front), crc32fast::hash(back))
            }
            (None, Err(missing)) => return Err(missing.clone()),
        };
        let libjvm = Libjvm { path, build_id, key, library, search };
        libjvm.search.debug_file.as_deref().map(|path| libjvm.open_debug_file(path)).transpose()?;
        Ok(libjvm)
    }

    /// The file that holds the DWARF, with its supplement. The error lists where it was looked for.
    pub fn debug_file(&self) -> Result<ObjectFile> {
        let mut file = match (&self.search.debug_file, &self.library) {
            (Some(path), _) => self.open_debug_file(path)?,
            (None, Ok(library)) if library.has_dwarf() => library.clone(),
            (None, _) => self.find_debug_file()?,
        };
        if let Some((path, id)) = file.supplement_link() {
            file.supplement = Some(Box::new(self.find_supplement(&file, &path, &id)?));
        }
        Ok(file)
    }

    fn open_debug_file(&self, path: &Path) -> Result<ObjectFile> {
        package::open_matching(path, |file| {
            match (&self.build_id, &self.library) {
                (Some(id), _) => check_build_id(file, id)?,
                (None, library) => check_without_id(file, library.as_ref().map_err(Clone::clone)?)?,
            }
            file.has_dwarf().then_some(()).ok_or_else(|| Error::debug_info(format!("no DWARF in {}", path.display())))
        })
    }

    fn find_debug_file(&self) -> Result<ObjectFile> {
        let id = self.build_id.as_ref().map_or("no build id".to_owned(), |id| format!("build id {id}"));
        let missing = Error::debug_info(format!("no debug information for {} ({id})", self.path.display()));
        let open = |path: &Path| self.open_debug_file(path);
        first_found(self.debug_places(), open, missing)
            .or_else(|missing| self.ask_servers(self.build_id.as_ref(), open, missing))
            .map_err(|missing| {
                missing
                    .hint("Install the JDK's debug package (Debian: openjdk-NN-dbg; Fedora: java-NN-openjdk-headless-debuginfo),")
                    .hint("or say where it is with --debug-dir DIR or --debug-file FILE.")
            })
    }

    fn debug_places(&self) -> Vec<PathBuf> {
        let (search, library) = (&self.search, self.library.as_ref().ok());
        let is_macho = library.map_or(self.path.extension() == Some("dylib".as_ref()), |library| {
            library.object().format() == BinaryFormat::MachO
        });
        let usual = PathBuf::from(if is_macho { "libjvm.dylib.dSYM" } else { "libjvm.debuginfo" });
        let link = library.and_then(|library| Some(path_of(library.object().gnu_debuglink().ok()??.0)));
        let homes = library.map(|file| file.path.clone()).into_iter().chain(search.places(&self.path));
        let homes: Vec<PathBuf> = homes.collect();
        let mut paths = search.suggestions.clone();
        paths.extend(self.build_id.iter().filter(|_| !is_macho).flat_map(|id| search.by_build_id(id)));
        paths.extend(homes.iter().map(|home| home.with_file_name(link.as_ref().unwrap_or(&usual))));
        // The places from here on are too many to list when they are empty.
        let listed = paths.len();
        // A vendor's archive unpacks into a folder of its own.
        let unpacked = search.debug_dirs.iter().flat_map(|root| root.read_dir()).flatten().flatten();
        let roots: Vec<PathBuf> = search.debug_roots().into_iter().chain(unpacked.map(|entry| entry.path())).collect();
        for name in link.iter().chain([&usual, &"libjvm.diz".into()]) {
            let in_target = self.path.with_file_name(name);
            paths.extend(
                homes.iter().flat_map(|home| [home.with_file_name(name), home.with_file_name(".debug").join(name)]),
            );
            paths.extend(roots.iter().flat_map(|root| tails_below(root, &in_target)));
            paths.extend(search.debug_dirs.iter().map(|root| root.join(name)));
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
    fn constants(file: &ObjectFile) -> Vec<(u64, &[u8])> {
        let header = |offset| if offset == 0 { size_of::<object::elf::FileHeader64<object::Endianness>>() } else { 0 };
        let segments = file.read_only_segments().into_iter();
        segments.map(|(offset, bytes)| (offset, bytes.get(header(offset)..).unwrap_or_default())).collect()
    }
    if file.has_code() && constants(file) == constants(library) {
        return Ok(());
    }
    match library.object().gnu_debuglink() {
        Ok(Some((_, checksum))) if checksum == crc32fast::hash(file.bytes()) => Ok(()),
        Ok(Some(_)) => Err(another_build(file, "its checksum is not the one in libjvm's debug link")),
        _ if file.has_code() => Err(another_build(file, "its code is not that of the JVM's library")),
        _ => Err(Error::debug_info(format!(
            "{} can't be checked: libjvm has neither a build id nor a debug link",
            file.path.display()
        ))),
    }
}
