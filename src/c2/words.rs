//! How the VM spells numbers and the values of enums.

use std::fmt::{self, Display};

use crate::debuginfo::FieldType;
use crate::hotspot::{Object, Vm};
use crate::model::Fact;

const MAX_WORD: usize = 128;

/// C's `%f`.
pub fn decimal(value: f64) -> impl Display {
    fmt::from_fn(move |f| match value {
        _ if value.is_nan() => f.write_str(if value.is_sign_negative() { "-nan" } else { "nan" }),
        _ => write!(f, "{value:.6}"),
    })
}

/// The word for the value that an enum field holds, from pairs of an enumerator's name and its word.
pub fn word_for<T: Copy>(object: Object, field: &'static str, words: &[(&'static str, T)]) -> Fact<Option<T>> {
    // The values of an anonymous enum belong to the class around it.
    let scope = match object.layout.field(field) {
        Some(named) if matches!(named.definition.ty, FieldType::Enum { .. }) => object.vm.build.layouts.class_of(named),
        _ => None,
    };
    let (scope, value) = (scope.unwrap_or(object.layout), object.int(field)?);
    if let Some(&(_, word)) = words.iter().find(|(name, _)| scope.constant(name) == Ok(value)) {
        return Ok(Some(word));
    }
    // Unless it is another known value, it may be one whose number is not known.
    let unknown = words.iter().find(|(name, _)| scope.constant(name).is_err() && scope.may_have(name));
    unknown.filter(|_| scope.constant_name(value).is_none()).map_or(Ok(None), |(name, _)| Err(scope.absence(name)))
}

/// An entry of one of the VM's own arrays of words.
pub fn table_word(vm: &Vm, table: &str, position: i64) -> Option<String> {
    let symbol = vm.build.symbols.variable(table)?;
    let offset = u64::try_from(position).ok()?.checked_mul(8).filter(|&offset| offset < symbol.size)?;
    vm.memory.string(vm.memory.word(vm.address_of(symbol).wrapping_add(offset)).ok()?, MAX_WORD).ok()
}
