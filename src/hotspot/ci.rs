//! The compiler interface's mirrors of symbols, classes, methods and fields.

use super::{Object, read_symbol};
use crate::model::{Fact, Method};

/// Access flags, as the class file format defines them.
pub const ACC_VOLATILE: i64 = 0x0040;
pub const ACC_INTERFACE: i64 = 0x0200;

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

/// The access flags of a `ciInstanceKlass` or `ciField`.
pub fn read_ci_flags(member: Object) -> Fact<i64> {
    let flags = member.get("_flags")?;
    flags.int("_flags").or_else(|_| flags.get("_flags")?.int("_flags"))
}
