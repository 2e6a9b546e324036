//! One build of libjvm: its symbols and layouts, loaded once and kept for the life of the process.

use std::collections::HashMap;
use std::sync::Mutex;

use once_cell::sync::Lazy;

use super::index::{ArchivedIndex, Index};
use super::layout::Layouts;
use super::libjvm::Libjvm;
use super::object_file::ObjectFile;
use super::search::Search;
use super::symbols::{SymbolTable, Symbols};
use super::{cache, dwarf};
use crate::error::{Error, Result};
use crate::target::{Memory, Module};

/// A build's key, whether its library was found, and where its files are looked for.
type Key = (String, bool, Search);

static LOADED: Lazy<Mutex<HashMap<Key, &'static Build>>> = Lazy::new(Mutex::default);

pub struct Build {
    pub libjvm: &'static Libjvm,
    pub symbols: Symbols,
    pub layouts: Layouts,
    /// The library's code and constants by their offset, if the matching file was found.
    pub read_only: Vec<(u64, &'static [u8])>,
}

impl Build {
    /// The build that `libjvm` was loaded from.
    pub fn load(memory: &Memory, libjvm: &Module, search: &Search) -> Result<&'static Build> {
        let build = Libjvm::of_target(memory.target(), libjvm, search).and_then(Self::of);
        build.map_err(|error| memory.caveats().into_iter().fold(error, Error::hint))
    }

    pub fn of(libjvm: Libjvm) -> Result<&'static Build> {
        let key = (libjvm.key.clone(), libjvm.library.is_ok(), libjvm.search.clone());
        if let Some(build) = LOADED.lock().expect("no panic holds the lock").get(&key) {
            return Ok(build);
        }
        let index = match cache::load(&libjvm.key) {
            Some(index) => index,
            None => extract(&libjvm.key, &libjvm.debug_file()?, libjvm.library.as_ref().ok())?,
        };
        let libjvm: &Libjvm = Box::leak(Box::new(libjvm));
        let build = Box::leak(Box::new(Build {
            libjvm,
            symbols: Symbols::new(&index.symbols),
            layouts: Layouts::new(move |name| index.class(name)),
            read_only: libjvm.library.as_ref().map(ObjectFile::read_only_segments).unwrap_or_default(),
        }));
        LOADED.lock().expect("no panic holds the lock").insert(key, build);
        Ok(build)
    }
}

fn extract(key: &str, debug_file: &ObjectFile, library: Option<&ObjectFile>) -> Result<&'static ArchivedIndex> {
    let classes = dwarf::classes(debug_file)?;
    let symbols = SymbolTable::read([Some(debug_file), library].into_iter().flatten());
    let bytes = Box::leak(Box::new(Index::new(symbols, classes).to_bytes()));
    let index = Index::view(bytes).filter(|index| index.has_layouts());
    let index = index.ok_or_else(|| debug_file.damaged("its DWARF describes no class"))?;
    let _ = cache::store(key, bytes);
    Ok(index)
}
