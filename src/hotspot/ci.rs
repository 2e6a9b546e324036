//! The compiler interface's mirrors of symbols, classes and methods.

use super::{Object, read_symbol};
use crate::model::{Fact, Method};

/// The `_name` of a `ciKlass`, `ciMethod` or `ciField`.
pub fn read_ci_name(named: Object) -> Fact<String> {
    read_symbol(named.get("_name")?.get("_symbol")?)
}

/// The names of a `ciMethod`, loaded or not.
pub fn read_ci_method(method: Object) -> Fact<Method> {
    let signature = || read_symbol(method.get("_signature")?.get("_symbol")?.get("_symbol")?);
    Ok(Method {
        holder: read_ci_name(method.get("_holder")?)?,
        name: read_ci_name(method)?,
        signature: signature().ok(),
    })
}
