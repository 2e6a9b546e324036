//! The extension module, `c2scope._core`.

mod debugger;
mod shell;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::debugger::{debugger_commands, run_in_debugger};
    #[pymodule_export]
    use super::shell::main;
}

/// The folder of the `c2scope` package.
fn package_folder() -> std::path::PathBuf {
    let file = Python::attach(|py| py.import("c2scope")?.getattr("__file__")?.extract::<std::path::PathBuf>());
    file.ok().and_then(|file| Some(file.parent()?.to_owned())).unwrap_or_default()
}
