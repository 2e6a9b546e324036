//! For the project's own tools: makes the tables that stand in for DWARF, and tries them on a library.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::debuginfo::{Build, Libjvm, Search};
use crate::hotspot::{confirmed_classes, generate_table};
use crate::target::Arch;

fn open(libjvm: PathBuf, debug_dirs: Vec<PathBuf>) -> PyResult<&'static Build> {
    let search = Search { libjvm: Some(libjvm), debug_dirs, offline: true, ..Search::default() };
    Libjvm::of_files(&search).and_then(Build::of).map_err(|error| PyValueError::new_err(error.to_string()))
}

fn arch(is_arm: bool) -> Arch {
    if is_arm { Arch::AArch64 } else { Arch::X86_64 }
}

/// The table of a library, with the layouts from the DWARF of `described`, which is mostly the same file.
#[pyfunction]
pub fn layout_table(libjvm: PathBuf, is_arm: bool, debug_dir: PathBuf, described: PathBuf) -> PyResult<String> {
    let (build, described) = (open(libjvm, vec![debug_dir.clone()])?, open(described, vec![debug_dir])?);
    described.missing_dwarf.as_ref().map_or(Ok(()), |missing| Err(PyValueError::new_err(missing.to_string())))?;
    Ok(generate_table(build, &described.layouts, arch(is_arm)))
}

/// As JSON, the classes that the library's code confirms of `tables`, each a release and its text. `debug_dir` is
/// only for symbols.
#[pyfunction]
pub fn confirmed_layouts(
    libjvm: PathBuf,
    is_arm: bool,
    debug_dir: PathBuf,
    release: u64,
    tables: Vec<(u64, String)>,
) -> PyResult<String> {
    let build = open(libjvm, vec![debug_dir])?;
    let tables: Vec<(u64, &str)> = tables.into_iter().map(|(release, text)| (release, &*text.leak())).collect();
    let classes = confirmed_classes(build, arch(is_arm), release, &tables);
    serde_json::to_string(&classes).map_err(|error| PyValueError::new_err(error.to_string()))
}
