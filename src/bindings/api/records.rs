//! Small values that are copied out of the model.

use std::collections::BTreeMap;

use pyo3::prelude::*;

use super::{repr, text};
use crate::model;

#[pyclass(frozen, module = "c2scope")]
pub struct Jvm(model::Jvm);

impl From<&model::Jvm> for Jvm {
    fn from(jvm: &model::Jvm) -> Self {
        Jvm(jvm.clone())
    }
}

#[pymethods]
impl Jvm {
    #[getter]
    fn release(&self) -> Option<&str> {
        self.0.release.as_deref()
    }

    #[getter]
    fn version(&self) -> Option<u32> {
        self.0.feature_version()
    }

    #[getter]
    fn debug_level(&self) -> Option<&str> {
        self.0.debug_level.as_deref()
    }

    #[getter]
    fn platform(&self) -> Option<&str> {
        self.0.platform.as_deref()
    }

    #[getter]
    fn pid(&self) -> Option<u32> {
        self.0.pid
    }

    #[getter]
    fn flags(&self) -> BTreeMap<&str, &str> {
        self.0.flags.iter().map(|flag| (flag.name.as_str(), flag.value.as_str())).collect()
    }

    fn __str__(&self) -> String {
        text(&self.0)
    }

    fn __repr__(&self) -> String {
        repr("Jvm", &self.0)
    }
}

#[pyclass(frozen, eq, hash, module = "c2scope")]
#[derive(Clone, PartialEq, Hash)]
pub struct Method(pub model::Method);

#[pymethods]
impl Method {
    #[getter]
    fn holder(&self) -> String {
        self.0.holder.replace('/', ".")
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    #[getter]
    fn signature(&self) -> Option<&str> {
        self.0.signature.as_deref()
    }

    fn __str__(&self) -> String {
        text(&self.0)
    }

    fn __repr__(&self) -> String {
        repr("Method", &self.0)
    }
}

#[pyclass(frozen, eq, hash, get_all, module = "c2scope")]
#[derive(PartialEq, Hash)]
pub struct Position {
    method: Method,
    bci: i32,
    line: Option<u32>,
}

impl From<&model::SourcePosition> for Position {
    fn from(position: &model::SourcePosition) -> Self {
        Position { method: Method((*position.method).clone()), bci: position.bci, line: position.line }
    }
}

#[pymethods]
impl Position {
    fn __str__(&self) -> String {
        text(model::SourcePosition { method: self.method.0.clone().into(), bci: self.bci, line: self.line })
    }

    fn __repr__(&self) -> String {
        repr("Position", self.__str__())
    }
}

#[pyclass(frozen, get_all, module = "c2scope")]
pub struct InlineSite {
    method: Method,
    depth: u32,
    caller_bci: i32,
}

impl From<&model::InlineSite> for InlineSite {
    fn from(site: &model::InlineSite) -> Self {
        InlineSite { method: Method(site.method.clone()), depth: site.depth, caller_bci: site.caller_bci }
    }
}

#[pymethods]
impl InlineSite {
    fn __repr__(&self) -> String {
        repr("InlineSite", format_args!("{} at depth {}", self.method.0, self.depth))
    }
}
