//! One build of libjvm: its symbols and layouts, loaded once and kept for the life of the process.

use std::collections::HashMap;
use std::sync::Mutex;

use once_cell::sync::Lazy;

use super::index::{ArchivedIndex, Index};
use super::layout::Layouts;
use super::object_file::ObjectFile;
use super::search::{Search, Wanted};
use super::symbols::{SymbolTable, Symbols};
use super::{cache, dwarf};
use crate::error::{Error, Result};
use crate::target::{BuildId, LoadedImage, Memory, Module};

static LOADED: Lazy<Mutex<HashMap<BuildId, &'static Build>>> = Lazy::new(Mutex::default);

pub struct Build {
    pub symbols: Symbols,
    pub layouts: Layouts,
    /// The library's code and constants by their offset, if the matching file was found.
    pub read_only: Vec<(u64, &'static [u8])>,
}

impl Build {
    /// The build that `libjvm` was loaded from.
    pub fn load(memory: &Memory, libjvm: &Module, search: &Search) -> Result<&'static Build> {
        let image = LoadedImage::read(memory, libjvm.range.start).map_err(|why| why.blocks("libjvm's header"))?;
        let build_id = image.build_id.ok_or_else(|| Error::debug_info("libjvm has no build id"))?;
        let wanted = Wanted { path: &libjvm.path, build_id: &build_id };
        // A file that the user names is checked even when the answer is known without it.
        search.named_debug_file(&wanted)?;
        let known = LOADED.lock().expect("no panic holds the lock").get(&build_id).copied();
        if let (Some(build), None) = (known, &search.libjvm) {
            return Ok(build);
        }
        let library = search.library(&wanted)?;
        if let Some(build) = known {
            return Ok(build);
        }
        let key = build_id.to_string();
        let index = match cache::load(&key) {
            Some(index) => index,
            None => extract(&key, &search.debug_file(&wanted, library.as_ref())?, library.as_ref())?,
        };
        let build = Box::leak(Box::new(Build {
            symbols: Symbols::new(&index.symbols),
            layouts: Layouts::new(move |name| index.class(name)),
            read_only: library.map(|file| Box::leak(Box::new(file)).read_only_segments()).unwrap_or_default(),
        }));
        LOADED.lock().expect("no panic holds the lock").insert(build_id, build);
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
