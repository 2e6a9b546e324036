//! One exception for each kind of error.

use pyo3::exceptions::{PyException, PyLookupError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::error::{Error, ErrorKind};

fn class_name(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Usage => "UsageError",
        ErrorKind::Target => "TargetError",
        ErrorKind::DebugInfo => "DebugInfoError",
        ErrorKind::NotFound => "NotFoundError",
        ErrorKind::Unavailable => "UnavailableError",
    }
}

pub fn export(module: &Bound<PyModule>) -> PyResult<()> {
    let py = module.py();
    let define = |name: &str, bases: Vec<Bound<PyAny>>| {
        let namespace = PyDict::new(py);
        namespace.set_item("__module__", "c2scope")?;
        module.add(name, py.get_type::<PyType>().call1((name, pyo3::types::PyTuple::new(py, bases)?, namespace))?)
    };
    define("Error", vec![py.get_type::<PyException>().into_any()])?;
    for (kind, builtin) in [
        (ErrorKind::Usage, Some(py.get_type::<PyValueError>())),
        (ErrorKind::Target, None),
        (ErrorKind::DebugInfo, None),
        (ErrorKind::NotFound, Some(py.get_type::<PyLookupError>())),
        (ErrorKind::Unavailable, None),
    ] {
        define(class_name(kind), [module.getattr("Error")?].into_iter().chain(builtin.map(Bound::into_any)).collect())?;
    }
    Ok(())
}

impl From<Error> for PyErr {
    fn from(error: Error) -> PyErr {
        let lines: Vec<String> = [&error.message].into_iter().chain(&error.hints).map(super::text).collect();
        Python::attach(|py| {
            let exception = py
                .import("c2scope")
                .and_then(|package| package.call_method1(class_name(error.kind), (lines.join("\n  "),)));
            exception.map_or_else(|failure| failure, PyErr::from_value)
        })
    }
}
