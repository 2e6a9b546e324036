//! A JVM's libraries and the build of its libjvm, kept while a debugger says that they stay loaded.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::debuginfo::{Build, Search};
use crate::error::{Error, Result};
use crate::target::{Module, Target};

/// With the target's epoch, and where files were looked for.
static KEPT: Mutex<Option<(u64, Search, Libraries)>> = Mutex::new(None);

#[derive(Clone)]
pub struct Libraries {
    pub modules: Vec<Module>,
    pub build: &'static Build,
    /// Where libjvm is loaded.
    pub base: u64,
    /// Without DWARF, the build with the layouts that were inferred for this target.
    pub(super) inferred: Arc<OnceLock<&'static Build>>,
}

impl Libraries {
    pub fn find(target: &dyn Target, search: &Search) -> Result<Self> {
        let epoch = target.epoch();
        if let Some((.., libraries)) = KEPT.lock().as_ref().filter(|kept| Some(kept.0) == epoch && kept.1 == *search) {
            return Ok(libraries.clone());
        }
        let modules = target.modules()?;
        let libjvm = modules
            .iter()
            .find(|module| module.is_libjvm())
            .ok_or_else(|| Error::target("not a HotSpot JVM: no libjvm is loaded").hints(target.caveats()))?;
        let (build, base) = (Build::load(target, libjvm, search)?, libjvm.range.start);
        let libraries = Libraries { build, base, modules, inferred: Arc::default() };
        *KEPT.lock() = epoch.map(|epoch| (epoch, search.clone(), libraries.clone()));
        Ok(libraries)
    }
}
