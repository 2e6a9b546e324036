//! The extension module, `c2scope._core`.

mod api;
mod debugger;
mod host;
mod host_target;
mod live;
mod shell;
mod tables;

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::error::{Error, Result};

/// A large graph is many small allocations. This allocator puts them on huge pages, which makes walks much quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::api::export_api;
    #[pymodule_export]
    use super::debugger::{complete, debugger_commands, run_in_debugger};
    #[pymodule_export]
    use super::live::{
        forget_process, has_summary, live_compile_id, live_method_is, live_pointer, live_verify, on_breakpoint_hit,
        pass_signals, record_for_shell, recorded, summary, update_breakpoints,
    };
    #[pymodule_export]
    use super::shell::main;
    #[pymodule_export]
    use super::tables::{confirmed_layouts, layout_table};
}

/// The folder of the `c2scope` package.
fn package_folder() -> Result<PathBuf> {
    let folder = Python::attach(|py| py.import("c2scope")?.getattr("__path__")?.get_item(0)?.extract());
    folder.map_err(|cause| Error::unavailable(format!("c2scope's own folder is unknown: {cause}")))
}
