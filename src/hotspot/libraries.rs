//! A JVM's libraries and the build of its libjvm, kept while a debugger says that they stay loaded.

use std::sync::Mutex;

use crate::debuginfo::{Build, Search};
use crate::error::{Error, Result};
use crate::target::{Memory, Module};

/// With the target's epoch, and where files were looked for.
static KEPT: Mutex<Option<(u64, Search, Libraries)>> = Mutex::new(None);

#[derive(Clone)]
pub struct Libraries {
    pub modules: Vec<Module>,
    pub build: &'static Build,
    /// Where libjvm is loaded.
    pub base: u64,
}

impl Libraries {
    pub fn find(memory: &Memory, search: &Search) -> Result<Self> {
        let (target, kept) = (memory.target(), || KEPT.lock().expect("no panic holds the lock"));
        let epoch = target.epoch();
        if let Some((.., libraries)) = kept().as_ref().filter(|kept| Some(kept.0) == epoch && kept.1 == *search) {
            return Ok(libraries.clone());
        }
        let modules = target.modules()?;
        let libjvm = modules.iter().find(|module| module.is_libjvm()).ok_or_else(|| {
            let error = Error::target("not a HotSpot JVM: no libjvm is loaded");
            target.caveats().into_iter().fold(error, Error::hint)
        })?;
        let libraries = Libraries { build: Build::load(memory, libjvm, search)?, base: libjvm.range.start, modules };
        *kept() = epoch.map(|epoch| (epoch, search.clone(), libraries.clone()));
        Ok(libraries)
    }
}
