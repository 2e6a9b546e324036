//! What the fuzz targets call. Nothing else is public, so that the compiler finds dead code.

use std::path::Path;

pub use crate::commands::{Console, run_in_shell};
use crate::debuginfo::{self, Libjvm, Search, unwind};
pub use crate::error::Result;
use crate::session::Session;
pub use crate::snapshot::VERSION as SNAPSHOT_VERSION;
use crate::target::{LoadedImage, Memory, Registers};

/// Its headers, notes, lists of libraries, and unwind tables.
pub fn read_core(path: &Path) {
    let Ok(Session::Memory(jvm)) = Session::open(path, Search::default()) else { return };
    let target = jvm.target.as_ref();
    let (memory, modules) = (Memory::new(target), target.modules().unwrap_or_default());
    for module in modules.iter().take(8) {
        LoadedImage::read(&memory, module.range.start).map(|image| image.own_name(&memory, module.range.start)).ok();
    }
    for registers in target.threads().into_iter().take(8).flat_map(|thread| target.registers(thread)) {
        Registers::at_signal(&memory, registers.sp().unwrap_or(0)).ok();
        unwind(&memory, &modules, registers, &(0..u64::MAX));
    }
    target.caveats();
}

pub fn read_debug_file(path: &Path) {
    let search = Search { debug_file: Some(path.into()), offline: true, ..Search::default() };
    Libjvm::of_files(&search).and_then(|libjvm| debuginfo::read_everything(&libjvm)).ok();
}
