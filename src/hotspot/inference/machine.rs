//! The instructions and operands that no table has, such as another processor's. Their own methods show what they are.

use super::code::Code;
use super::table::Start;
use super::trace::{Access, Action};
use crate::debuginfo::{ClassDefinition, FieldDefinition, FieldType};

const FIELD: &str = "_c0";

/// A conditional branch overrides every method of its base, which then leaves no trace in the vtable.
pub fn traceless_base(code: &Code, name: &str) -> Option<&'static str> {
    code.build
        .symbols
        .functions(&format!("{name}::negate"))
        .next()
        .filter(|_| !name.starts_with("Mach"))
        .map(|_| "MachIfNode")
}

/// An operand's getter shows the constant that it holds.
pub fn add_constant(code: &Code, name: &str, class: &mut ClassDefinition) {
    let reads = |getter: &str| -> Vec<Access> {
        let accesses = code.accesses(&format!("{name}::{getter}"), &Start::This, &[]);
        accesses.into_iter().filter(|access| access.action == Action::Read && access.offset > 0).collect()
    };
    // A pointer has a `constant` too, which goes through its type.
    let getters = ["type", "constantF", "constantD", "constant", "disp", "scale"];
    let Some((getter, reads)) = getters.into_iter().map(|it| (it, reads(it))).find(|it| !it.1.is_empty()) else {
        return;
    };
    class.unconfirmed.clear();
    let ty = match (getter, &reads[..]) {
        ("type", [Access { size: 8, .. }]) => FieldType::Pointer(Box::new(FieldType::Class("Type".to_owned()))),
        ("constantF", [Access { size: 4, .. }]) => FieldType::Float { size: 4 },
        ("constantD", [Access { size: 8, .. }]) => FieldType::Float { size: 8 },
        ("constant", &[Access { size, .. }]) => FieldType::Integer { size, signed: true },
        // An address may hold several.
        _ => return class.unconfirmed.push(FIELD.to_owned()),
    };
    class.fields.push(FieldDefinition { name: FIELD.to_owned(), offset: reads[0].offset.into(), bits: None, ty });
}
