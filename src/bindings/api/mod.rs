//! The Python API. `python/c2scope/__init__.pyi` documents it, and a test holds the two together.

mod compilation;
mod errors;
mod frame;
mod memory;
mod node;
mod records;
mod results;
mod shared;
mod step;
mod structure;
mod target;
mod thread;
mod types;

use pyo3::prelude::*;

/// Adds the API to a module. Its classes take time to make, so that happens only when a script asks for one.
#[pyfunction]
pub fn export_api(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    errors::export(module)?;
    module.add_function(wrap_pyfunction!(target::open, module)?)?;
    module.add_function(wrap_pyfunction!(target::attach, module)?)?;
    module.add_function(wrap_pyfunction!(target::current, module)?)?;
    macro_rules! add_classes {
        ($($module:ident: $($class:ident)*;)*) => { $($(module.add_class::<$module::$class>()?;)*)* };
    }
    add_classes! {
        target: Target;
        thread: Thread Crash;
        compilation: Compilation;
        node: Node BadPointer;
        structure: Loop Block;
        frame: Frame;
        step: Step;
        types: Type;
        records: Jvm Method Position InlineSite;
        results: Verdict Finding Explanation Diff;
    }
    Ok(())
}

/// For `__str__`: what the target says can't act on a terminal there either.
fn text(value: impl std::fmt::Display) -> String {
    crate::render::printable(&value.to_string()).into_owned()
}

/// For `__repr__`: `<c2scope.Node 591 CastII>`
fn repr(class: &str, value: impl std::fmt::Display) -> String {
    format!("<c2scope.{class} {}>", text(value).trim())
}
