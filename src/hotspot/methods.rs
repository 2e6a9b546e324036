//! The names of Java methods, from the VM's metadata.

use super::Object;
use crate::model::{Fact, Method};

/// The text of a `Symbol`.
pub fn read_symbol(symbol: Object) -> Fact<String> {
    let bytes = symbol.vm.memory.bytes(symbol.address_of("_body")?, symbol.uint("_length")? as usize)?;
    Ok(simd_cesu8::mutf8::decode_lossy(&bytes).into_owned())
}

/// The names of a `Method`.
pub fn read_method(method: Object) -> Fact<Method> {
    let constant = method.get("_constMethod")?;
    let pool = constant.get("_constants")?;
    // A constant pool's entries follow its header.
    let entries = pool.element(1)?.address;
    let symbol = |index| -> Fact<String> {
        let address = method.vm.memory.word(entries.wrapping_add(8 * constant.uint(index)?))?;
        read_symbol(method.vm.object("Symbol", address)?)
    };
    Ok(Method {
        holder: read_symbol(pool.get("_pool_holder")?.get("_name")?)?,
        name: symbol("_name_index")?,
        signature: symbol("_signature_index").ok(),
    })
}
