//! A type, with the facts of its JSON view.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::{repr, text};
use crate::render::json::{NumberOrWord, TypeView};

#[pyclass(frozen, eq, hash, module = "c2scope")]
#[derive(PartialEq, Hash)]
pub struct Type(pub TypeView);

impl<'py> IntoPyObject<'py> for NumberOrWord {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            NumberOrWord::Number(number) => number.into_bound_py_any(py),
            NumberOrWord::Word(word) => word.into_bound_py_any(py),
        }
    }
}

/// Makes a property of each field of the view, by how its value is handed over.
macro_rules! properties {
    (plain: $($plain:ident: $ty:ty),*; numbers: $($number:ident)*; parts: $($part:ident)*) => {
        #[pymethods]
        impl Type {
            $(#[getter] fn $plain(&self) -> $ty { self.0.$plain.clone() })*
            $(#[getter] fn $number(&self) -> Option<i128> { self.0.$number.map(|number| number.0.into()) })*
            $(#[getter] fn $part(&self) -> Option<Type> { self.0.$part.as_deref().cloned().map(Type) })*

            #[getter]
            fn fields(&self) -> Option<Vec<Type>> {
                Some(self.0.fields.clone()?.into_iter().map(Type).collect())
            }

            fn __str__(&self) -> String {
                text(&self.0.text)
            }

            fn __repr__(&self) -> String {
                repr("Type", &self.0.text)
            }
        }
    };
}

properties! {
    plain: text: String, kind: &'static str, widen: Option<u8>, points_to: Option<&'static str>,
        nullness: Option<&'static str>, offset: Option<NumberOrWord>, klass: Option<String>,
        interfaces: Option<Vec<String>>, exact: Option<bool>, instance_id: Option<NumberOrWord>, lanes: Option<u32>,
        lane_type: Option<char>, mask: Option<bool>;
    numbers: lo hi unsigned_lo unsigned_hi zeros ones bits constant;
    parts: speculative element length wide
}
