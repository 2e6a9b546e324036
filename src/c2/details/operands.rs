//! The operands of a machine node.

use crate::c2::NodeObject;
use crate::c2::types::{Ty, TypeReader};
use crate::debuginfo::FieldType;
use crate::hotspot::Object;
use crate::model::{Absence, Fact};

/// The fields in which the architecture description's operands keep their constants.
pub const CONSTANTS: [&str; 4] = ["_c0", "_c1", "_c2", "_c3"];

pub fn operand_addresses(node: NodeObject) -> Fact<Vec<u64>> {
    const MAX_OPERANDS: u64 = 64;
    match node.uint("_num_opnds")? {
        count @ ..=MAX_OPERANDS => node.pointers("_opnds", count),
        count => Err(Absence::invalid(format!("_num_opnds is {count}"))),
    }
}

/// The result is operand 0.
pub fn operand(node: NodeObject, position: usize) -> Fact<Object> {
    // The matcher adds a node's operands after it has made the node.
    let address = operand_addresses(node)?.get(position).copied().filter(|&address| address != 0);
    node.vm.polymorphic(address.ok_or(Absence::NotInPhase)?)
}

/// The type of an immediate operand's value.
pub fn constant_type(types: &TypeReader, operand: Object) -> Fact<Ty> {
    let field = CONSTANTS[0];
    match operand.field(field)?.definition.ty {
        FieldType::Pointer(_) => types.in_field(operand, field),
        FieldType::Integer { size: 4, .. } => operand.int(field).map(|value| types.int_constant(value)),
        FieldType::Integer { size: 8, .. } => operand.int(field).map(|value| types.long_constant(value)),
        _ => Err(Absence::not_in_build("stored type for this constant")),
    }
}
