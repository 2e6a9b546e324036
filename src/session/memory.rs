//! A core, a process or a debugger's target, with the files that give its bytes their meaning.

use std::sync::Arc;

use once_cell::sync::OnceCell;

use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::hotspot::{Libraries, Vm};
use crate::target::Target;

pub struct JvmMemory {
    pub target: Arc<dyn Target>,
    search: Search,
    libraries: OnceCell<Libraries>,
}

impl JvmMemory {
    pub fn new(target: Arc<dyn Target>, search: Search) -> Self {
        JvmMemory { target, search, libraries: OnceCell::new() }
    }

    pub fn vm(&self) -> Result<Vm<'_>> {
        let target = self.target.as_ref();
        Vm::open(target, self.libraries.get_or_try_init(|| Libraries::find(target, &self.search))?.clone())
    }

    /// Where DWARF was looked for, if the answers so far have had to do without it.
    pub fn missing_dwarf(&self) -> Option<&'static Error> {
        self.libraries.get()?.build.missing_dwarf.as_ref()
    }
}
