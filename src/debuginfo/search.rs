//! Where a target's files may lie on this machine.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::target::{BuildId, Target};

const SYSTEM_DEBUG_DIR: &str = "/usr/lib/debug";
/// A path from the target that is deeper than this is damaged.
const MAX_DEPTH: usize = 64;
/// How much of a `--debug-dir` is searched for a file by its name.
const SEARCHED_DEPTH: usize = 10;
const SEARCHED_ENTRIES: usize = 50_000;

/// Where to look for files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Search {
    pub debug_dirs: Vec<PathBuf>,
    /// Named by the user, so one that doesn't match is an error.
    pub debug_file: Option<PathBuf>,
    pub libjvm: Option<PathBuf>,
    pub sysroot: Option<PathBuf>,
    /// Libraries and debug files that a debugger has found. One that doesn't match is passed over.
    pub suggestions: Vec<PathBuf>,
    /// Ask no debuginfod server, though the environment names one.
    pub offline: bool,
}

pub(super) fn below(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}

/// `path` below `root`, and wherever it is if `root` holds only a part of the tree, such as the JDK's folder.
pub(super) fn tails_below(root: &Path, path: &Path) -> Vec<PathBuf> {
    let parts: Vec<_> = path.components().filter(|part| *part != Component::RootDir).take(MAX_DEPTH).collect();
    let tails = (1..parts.len()).map(|from| root.join(PathBuf::from_iter(&parts[from..])));
    std::iter::once(below(root, path)).chain(tails.filter(|tail| tail.exists())).collect()
}

pub(super) fn without_repeats(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    paths.into_iter().filter(|path| seen.insert(path.clone())).collect()
}

impl Search {
    /// A process in a container brings its own root.
    pub(super) fn for_target(&self, target: &dyn Target) -> Search {
        Search { sysroot: self.sysroot.clone().or_else(|| target.root()), ..self.clone() }
    }

    /// Where the file may be that the target knows as `path`.
    pub fn places(&self, path: &Path) -> Vec<PathBuf> {
        let in_sysroot = self.sysroot.iter().flat_map(|root| tails_below(root, path));
        let suggested = self.suggestions.iter().filter(|each| each.file_name() == path.file_name()).cloned();
        let as_named = path.is_absolute().then(|| path.to_owned());
        without_repeats(in_sysroot.chain(suggested).chain(as_named))
    }

    /// The folders that are laid out like `/usr/lib/debug`.
    pub(super) fn debug_roots(&self) -> Vec<PathBuf> {
        let in_sysroot = self.sysroot.iter().map(|root| below(root, Path::new(SYSTEM_DEBUG_DIR)));
        self.debug_dirs.iter().cloned().chain(in_sysroot).chain([SYSTEM_DEBUG_DIR.into()]).collect()
    }

    /// Whatever has one of these names anywhere in the user's folders: a vendor's archive brings folders of its own.
    pub(super) fn in_debug_dirs(&self, names: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
        let walk = |root| WalkDir::new(root).follow_links(true).max_depth(SEARCHED_DEPTH).sort_by_file_name();
        // A debugger's default. Packages put their files where the other searches find them.
        let roots = self.debug_dirs.iter().filter(|root| *root != Path::new(SYSTEM_DEBUG_DIR));
        let entries = roots.flat_map(move |root| walk(root).into_iter().take(SEARCHED_ENTRIES).flatten());
        entries.filter(move |entry| names.iter().any(|name| name == entry.file_name())).map(DirEntry::into_path)
    }

    pub(super) fn by_build_id(&self, id: &BuildId) -> Vec<PathBuf> {
        let id = id.to_string();
        let Some((first, rest)) = id.split_at_checked(2) else { return Vec::new() };
        self.debug_roots().iter().map(|root| root.join(format!(".build-id/{first}/{rest}.debug"))).collect()
    }
}
