//! A frame of a native stack.

use std::collections::BTreeMap;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::node::Node;
use super::repr;
use super::shared::SharedCompilation;
use super::structure::Loop;
use crate::model::{self, Subject};
use crate::render::json::{self, FrameView};

#[pyclass(frozen, module = "c2scope")]
#[derive(Clone)]
pub struct Frame {
    frame: model::Frame,
    shared: Option<SharedCompilation>,
}

impl Frame {
    pub fn list(frames: &[model::Frame], shared: Option<&SharedCompilation>) -> Vec<Self> {
        frames.iter().map(|frame| Frame { frame: frame.clone(), shared: shared.cloned() }).collect()
    }

    fn dictionary<'f, 'py>(
        &self,
        py: Python<'py>,
        entries: impl Iterator<Item = (&'f String, Subject)>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let dictionary = PyDict::new(py);
        for (name, subject) in entries {
            let value = match (subject, &self.shared) {
                (Subject::Node(id), Some(shared)) => Node::new(shared, id).into_py_any(py),
                (Subject::Loop(id), Some(shared)) => Loop::new(&shared.stored(), id).into_py_any(py),
                (Subject::Type(id), Some(shared)) => shared.graph().ty(id).text.as_str().into_py_any(py),
                (Subject::Node(_) | Subject::Loop(_) | Subject::Type(_), None) => continue,
                (Subject::Block(name), _) => name.to_string().into_py_any(py),
                (Subject::Null, _) => Ok(py.None()),
                (Subject::Integer(value), _) => value.into_py_any(py),
                (Subject::Unsigned(value), _) => value.into_py_any(py),
                (Subject::Boolean(value), _) => value.into_py_any(py),
            };
            dictionary.set_item(name, value?)?;
        }
        Ok(dictionary)
    }

    fn named(&self, nodes_and_loops: bool) -> impl Iterator<Item = (&String, Subject)> {
        let all = self.frame.variables.iter().map(|variable| (&variable.name, variable.value));
        all.filter(move |(_, value)| matches!(value, Subject::Node(_) | Subject::Loop(_)) == nodes_and_loops)
    }
}

#[pymethods]
impl Frame {
    #[getter]
    fn function(&self) -> Option<&str> {
        self.frame.function.as_deref()
    }

    #[getter]
    fn file(&self) -> Option<&str> {
        self.frame.file.as_deref()
    }

    #[getter]
    fn line(&self) -> Option<u32> {
        self.frame.line
    }

    #[getter]
    fn module(&self) -> Option<&str> {
        self.frame.module.as_deref()
    }

    #[getter]
    fn offset(&self) -> Option<u64> {
        self.frame.offset
    }

    #[getter]
    fn pc(&self) -> Option<u64> {
        self.frame.pc
    }

    #[getter]
    fn inlined(&self) -> bool {
        self.frame.inlined
    }

    #[getter]
    fn variables<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.dictionary(py, self.named(true))
    }

    #[getter]
    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.dictionary(py, self.named(false))
    }

    #[getter]
    fn registers(&self) -> BTreeMap<&str, u64> {
        self.frame.registers.iter().filter_map(|register| Some((register.name.as_str(), register.value?))).collect()
    }

    #[getter]
    fn in_registers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.dictionary(py, self.frame.registers.iter().filter_map(|register| Some((&register.name, register.holds?))))
    }

    #[getter]
    fn instruction<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let view = FrameView::new(&self.frame, self.shared.as_ref().map(|shared| shared.subject().compilation));
        py.import("json")?.call_method1("loads", (json::to_line(&view.instruction),))
    }

    fn __repr__(&self) -> String {
        repr("Frame", self.function().or(self.module()).unwrap_or("unknown"))
    }
}
