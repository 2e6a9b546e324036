//! Every C++ field of an object, by name, as a debugger would print it.

use super::summary::describe;
use crate::debuginfo::{Field, FieldType, Scalar};
use crate::error::Result;
use crate::hotspot::{Object, Vm};
use crate::model::{Fact, NodeRef};

const MAX_ELEMENTS: u64 = 16;
const MAX_NESTING: usize = 3;
const MAX_STRING: usize = 200;

#[derive(Clone, serde::Serialize, schemars::JsonSchema)]
pub struct FieldValue {
    /// The class that declares it.
    pub owner: String,
    pub name: String,
    /// Null if it can't be read.
    pub value: Option<String>,
}

/// A node's C++ class and its fields.
pub fn fields_at(vm: &Vm, node: NodeRef) -> Result<(String, Vec<FieldValue>)> {
    vm.build.missing_dwarf.clone().map_or(Ok(()), Err)?;
    let object = vm.polymorphic(node.address.unwrap_or(0)).map_err(|why| why.blocks("the node's class"))?;
    Ok((object.layout.name.clone(), fields_of(object)))
}

/// Those of the bases first.
fn fields_of(object: Object) -> Vec<FieldValue> {
    let value = |field: &Field| FieldValue {
        owner: field.owner.clone(),
        name: field.definition.name.clone(),
        value: field_text(object, field, 0).ok(),
    };
    declared_fields(object).map(value).collect()
}

/// The pointer to the vtable is the compiler's, and the class says the same.
fn declared_fields(object: Object) -> impl Iterator<Item = &'static Field> {
    object.layout.fields.iter().filter(|field| !field.definition.name.starts_with("_vptr"))
}

fn field_text(object: Object, field: &Field, depth: usize) -> Fact<String> {
    let definition = &field.definition;
    match definition.bits {
        Some(_) => Ok(scalar_text(object.vm, &definition.ty, object.scalar(field)?)),
        None => value_text(object.vm, &definition.ty, object.address.wrapping_add(definition.offset), depth),
    }
}

fn size_of(vm: &Vm, ty: &FieldType) -> Option<u64> {
    match ty {
        FieldType::Class(name) => vm.layout(name).ok()?.size,
        _ => Scalar::of_type(ty).map(|scalar| scalar.size() as u64),
    }
}

fn value_text(vm: &Vm, ty: &FieldType, address: u64, depth: usize) -> Fact<String> {
    let braces = |parts: Fact<Vec<String>>| parts.map(|parts| format!("{{{}}}", parts.join(", ")));
    match (ty, size_of(vm, ty)) {
        (FieldType::Class(name), Some(_)) if depth < MAX_NESTING => {
            let object = vm.object(name, address)?;
            let member =
                |field: &Field| Ok(format!("{} = {}", field.definition.name, field_text(object, field, depth + 1)?));
            braces(declared_fields(object).map(member).collect())
        }
        (FieldType::Array { element, length }, _) => {
            let Some(size) = size_of(vm, element) else { return Ok("{...}".to_owned()) };
            let shown = (0..MAX_ELEMENTS.min(*length))
                .map(|at| value_text(vm, element, address.wrapping_add(at * size), depth));
            braces(shown.chain((*length > MAX_ELEMENTS).then(|| Ok("...".to_owned()))).collect())
        }
        _ => Scalar::of_type(ty)
            .map_or(Ok("{...}".to_owned()), |scalar| Ok(scalar_text(vm, ty, vm.scalar(scalar, address)?))),
    }
}

fn scalar_text(vm: &Vm, ty: &FieldType, value: i64) -> String {
    match ty {
        FieldType::Bool if value == 0 || value == 1 => (value == 1).to_string(),
        FieldType::Integer { signed: false, .. } => (value as u64).to_string(),
        FieldType::Float { size: 4 } => f32::from_bits(value as u32).to_string(),
        FieldType::Float { .. } => f64::from_bits(value as u64).to_string(),
        FieldType::Enum { name, .. } => {
            let constant = vm.layout(name).ok().and_then(|values| values.constant_name(value));
            constant.map_or(value.to_string(), str::to_owned)
        }
        FieldType::Pointer(pointee) => {
            let note = match &**pointee {
                FieldType::Class(class) => describe(vm, class, value as u64).map(|text| format!(" <{text}>")),
                FieldType::Integer { size: 1, signed: true } => {
                    let text = vm.memory.string(value as u64, MAX_STRING).ok();
                    text.map(|text| format!(" {text:?}{}", if text.len() < MAX_STRING { "" } else { "..." }))
                }
                _ => None,
            };
            format!("{value:#x}{}", note.unwrap_or_default())
        }
        _ => value.to_string(),
    }
}
