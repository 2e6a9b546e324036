//! One build of libjvm: its symbols and layouts, loaded once and kept for the life of the process.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::index::{ArchivedIndex, Index};
use super::layout::Layouts;
use super::libjvm::Libjvm;
use super::lines::Lines;
use super::object_file::ObjectFile;
use super::search::Search;
use super::symbols::{SymbolTable, Symbols};
use super::{SourceFrames, cache, dwarf, mangling};
use crate::error::{Error, Result};
use crate::target::{Module, Target};

/// A build's key, whether its library was found, and where its files are looked for.
type Key = (String, bool, Search);

const INDEX: &str = "index";
/// Kept apart, so that DWARF is used as soon as it turns up.
const SYMBOLS_ONLY: &str = "symbols";

static LOADED: LazyLock<Mutex<HashMap<Key, &'static Build>>> = LazyLock::new(Mutex::default);

pub struct Build {
    pub libjvm: &'static Libjvm,
    pub symbols: Symbols,
    pub layouts: Layouts,
    /// The library's code and constants by their offset, if the matching file was found.
    pub read_only: Vec<(u64, &'static [u8])>,
    /// Where DWARF was looked for, if none was found. The layouts are then whatever could be inferred.
    pub missing_dwarf: Option<Error>,
    lines: Arc<Mutex<Lines>>,
}

impl Build {
    /// The build that `libjvm` was loaded from.
    pub fn load(target: &dyn Target, libjvm: &Module, search: &Search) -> Result<&'static Build> {
        let build = Libjvm::of_target(target, libjvm, search).and_then(Self::of);
        build.map_err(|error| error.hints(target.caveats()))
    }

    pub fn of(libjvm: Libjvm) -> Result<&'static Build> {
        let key = (libjvm.key.clone(), libjvm.library.is_ok(), libjvm.search.clone());
        let known = LOADED.lock().get(&key).copied();
        if let Some(build) = known.filter(|build| build.missing_dwarf.is_none() || libjvm.debug_file().is_err()) {
            return Ok(build);
        }
        let (index, missing_dwarf) = match cached(&libjvm, INDEX).ok_or(()).map_err(|()| libjvm.debug_file()) {
            Ok(index) => (index, None),
            Err(Ok(debug_file)) => (extract(&libjvm, &debug_file)?, None),
            Err(Err(missing)) if libjvm.search.debug_file.is_some() => return Err(missing),
            Err(Err(missing)) => (symbols_only(&libjvm, &missing)?, Some(missing)),
        };
        let libjvm: &Libjvm = Box::leak(Box::new(libjvm));
        let build = Box::leak(Box::new(Build {
            libjvm,
            symbols: Symbols::new(&index.symbols),
            layouts: Layouts::new(move |name| index.class(name)),
            read_only: libjvm.library.as_ref().map(ObjectFile::read_only_segments).unwrap_or_default(),
            missing_dwarf,
            lines: Arc::default(),
        }));
        LOADED.lock().insert(key, build);
        Ok(build)
    }

    /// The same build with layouts from another source.
    pub fn with_layouts(&self, layouts: Layouts) -> &'static Build {
        let (read_only, missing_dwarf, lines) =
            (self.read_only.clone(), self.missing_dwarf.clone(), self.lines.clone());
        Box::leak(Box::new(Build { layouts, read_only, missing_dwarf, lines, ..*self }))
    }

    /// The inlined calls and lines at offsets in libjvm. For a return address, ask for the offset before it.
    pub fn source_frames(&self, offsets: impl IntoIterator<Item = u64>) -> SourceFrames {
        if self.missing_dwarf.is_some() {
            return SourceFrames::new();
        }
        self.lines.lock().at(self.libjvm, offsets.into_iter().collect())
    }
}

fn cached(libjvm: &Libjvm, kind: &str) -> Option<&'static ArchivedIndex> {
    Index::view(cache::load(&libjvm.key, kind)?)
}

fn keep(libjvm: &Libjvm, kind: &str, index: Index) -> &'static ArchivedIndex {
    let bytes = Box::leak(Box::new(index.to_bytes()));
    let _ = cache::store(&libjvm.key, kind, bytes);
    Index::view(bytes).expect("it has just been written")
}

fn extract(libjvm: &Libjvm, debug_file: &ObjectFile) -> Result<&'static ArchivedIndex> {
    let classes = dwarf::classes(debug_file)?;
    if classes.is_empty() {
        return Err(debug_file.damaged("its DWARF describes no class"));
    }
    let symbols = SymbolTable::read([debug_file].into_iter().chain(&libjvm.library));
    Ok(keep(libjvm, INDEX, Index::new(symbols, classes)))
}

fn symbols_only(libjvm: &Libjvm, missing: &Error) -> Result<&'static ArchivedIndex> {
    let library = libjvm
        .library
        .as_ref()
        .map_err(|no_library| missing.clone().hint(&no_library.message).hints(&no_library.hints))?;
    let read = || keep(libjvm, SYMBOLS_ONLY, Index::new(SymbolTable::read([library].into_iter()), HashMap::new()));
    let index = cached(libjvm, SYMBOLS_ONLY).unwrap_or_else(read);
    match Symbols::new(&index.symbols).with_prefix(mangling::VTABLE).next() {
        Some(_) => Ok(index),
        None => {
            Err(missing.clone().hint("The library's symbol table, which could stand in for it, has been stripped."))
        }
    }
}
