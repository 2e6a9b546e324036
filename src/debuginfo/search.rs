//! Finds the library and the debug file that belong to the libjvm in a target.

use std::path::{Path, PathBuf};

use object::Object;

use super::object_file::ObjectFile;
use crate::error::{Error, Result};
use crate::target::BuildId;

const SYSTEM_DEBUG_DIR: &str = "/usr/lib/debug";

/// Where to look for files.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub debug_dirs: Vec<PathBuf>,
    /// Named by the user, so one that doesn't match is an error.
    pub debug_file: Option<PathBuf>,
    pub libjvm: Option<PathBuf>,
    pub sysroot: Option<PathBuf>,
    /// Libraries and debug files that a debugger has found. One that doesn't match is passed over.
    pub suggestions: Vec<PathBuf>,
}

/// The libjvm that a target has loaded.
pub struct Wanted<'a> {
    pub path: &'a Path,
    pub build_id: &'a BuildId,
}

impl Wanted<'_> {
    fn open(&self, path: &Path) -> Result<ObjectFile> {
        let file = ObjectFile::open(path)?;
        match file.build_id() {
            Some(id) if id == *self.build_id => Ok(file),
            other => Err(Error::debug_info(format!(
                "{} is from another build: its build id is {}, and the JVM's is {}",
                path.display(),
                other.map_or("missing".to_owned(), |id| id.to_string()),
                self.build_id
            ))),
        }
    }
}

fn below(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}

impl Search {
    pub(super) fn library(&self, wanted: &Wanted) -> Result<Option<ObjectFile>> {
        if let Some(path) = &self.libjvm {
            return wanted.open(path).map(Some);
        }
        let in_sysroot = self.sysroot.iter().map(|root| below(root, wanted.path));
        let suggested = self.suggestions.iter().filter(|path| path.file_name() == wanted.path.file_name()).cloned();
        Ok(in_sysroot.chain(suggested).chain([wanted.path.to_owned()]).find_map(|path| wanted.open(&path).ok()))
    }

    pub(super) fn named_debug_file(&self, wanted: &Wanted) -> Result<Option<ObjectFile>> {
        let Some(path) = &self.debug_file else { return Ok(None) };
        let file = wanted.open(path)?;
        file.has_dwarf()
            .then_some(Some(file))
            .ok_or_else(|| Error::debug_info(format!("{} holds no DWARF", path.display())))
    }

    /// The file that holds the DWARF. The error lists where it was looked for.
    pub(super) fn debug_file(&self, wanted: &Wanted, library: Option<&ObjectFile>) -> Result<ObjectFile> {
        if let Some(file) = self.named_debug_file(wanted)? {
            return Ok(file);
        }
        let mut error = Error::debug_info(format!(
            "no debug information for {} (build id {})",
            wanted.path.display(),
            wanted.build_id
        ));
        for path in self.debug_candidates(wanted, library) {
            error = match path.exists().then(|| wanted.open(&path)) {
                Some(Ok(file)) if file.has_dwarf() => return Ok(file),
                Some(Ok(_)) => error.hint(format!("no DWARF in {}", path.display())),
                Some(Err(refusal)) => error.hint(format!("refused: {refusal}")),
                None => error.hint(format!("not at {}", path.display())),
            };
        }
        Err(error
            .hint(
                "Install the JDK's debug package (Debian: openjdk-NN-dbg; Fedora: java-NN-openjdk-headless-debuginfo),",
            )
            .hint("or say where it is with --debug-dir DIR or --debug-file FILE."))
    }

    fn debug_candidates(&self, wanted: &Wanted, library: Option<&ObjectFile>) -> Vec<PathBuf> {
        let in_sysroot = self.sysroot.iter().map(|root| below(root, Path::new(SYSTEM_DEBUG_DIR)));
        let roots: Vec<PathBuf> =
            self.debug_dirs.iter().cloned().chain(in_sysroot).chain([SYSTEM_DEBUG_DIR.into()]).collect();
        let mut paths: Vec<PathBuf> =
            library.iter().map(|file| file.path.clone()).chain(self.suggestions.clone()).collect();
        if let Some((first, rest)) = wanted.build_id.to_string().split_at_checked(2) {
            paths.extend(roots.iter().map(|root| root.join(".build-id").join(first).join(format!("{rest}.debug"))));
        }
        if let Some((library, link)) = library.and_then(|library| Some((library, debug_link(library)?))) {
            let folder = library.path.parent().unwrap_or(Path::new(""));
            paths.extend([folder.join(&link), folder.join(".debug").join(&link)]);
            paths.extend(roots.iter().map(|root| below(root, wanted.path).with_file_name(&link)));
            paths.extend(self.debug_dirs.iter().map(|root| root.join(&link)));
        }
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| seen.insert(path.clone()));
        paths
    }
}

fn debug_link(library: &ObjectFile) -> Option<String> {
    let (name, _checksum) = library.object().gnu_debuglink().ok()??;
    Some(String::from_utf8_lossy(name).into_owned())
}
