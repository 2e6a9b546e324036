//! Machine nodes, which matching makes from the architecture description.

use super::calls::{write_signature, write_state, write_stub, write_target};
use super::{DescribedNode, Family, barriers, nothing};
use crate::c2::details::operands::{CONSTANTS, operand_addresses};
use crate::c2::words::decimal;
use crate::debuginfo::FieldType;
use crate::hotspot::Object;
use crate::model::{Fact, Text};

pub const WRITERS: Family = &[
    ("MachNode", instruction),
    ("MachTypeNode", typed),
    ("MachNopNode", nothing),
    ("MachCallNode", call),
    ("MachCallJavaNode", java_call),
    ("MachCallStaticJavaNode", static_call),
    ("MachCallDynamicJavaNode", dynamic_call),
    ("MachCallRuntimeNode", runtime_call),
    ("MachCallNativeNode", runtime_call),
];

/// From this JDK on every instruction shows its operands and barriers; before, a typed one shows only its barriers.
const ALL_SHOW_BARRIERS: u64 = 24;
/// From this JDK on any instruction may store its type.
const ALL_HAVE_TYPES: u64 = 27;

/// The constants in its operands.
fn instruction(node: DescribedNode, text: &mut Text) -> Fact<()> {
    for address in operand_addresses(*node)? {
        if address == 0 {
            text.push(" _");
            continue;
        }
        let operand = node.vm.polymorphic(address)?;
        CONSTANTS.into_iter().try_for_each(|field| write_constant(node, operand, field, text))?;
    }
    if node.context.release >= ALL_SHOW_BARRIERS
        && barriers::write(node, text)?
        && node.context.release < ALL_HAVE_TYPES
    {
        text.push(" ");
    }
    if node.context.release >= ALL_HAVE_TYPES && node.flag("_bottom_type")? {
        node.write_type(text, " ", "_bottom_type")?;
    }
    Ok(())
}

/// A condition is left out: only the architecture description has its word.
fn write_constant(node: DescribedNode, operand: Object, field: &'static str, text: &mut Text) -> Fact<()> {
    if !operand.has(field) {
        return Ok(());
    }
    let bits = operand.int(field)?;
    match operand.field(field)?.definition.ty {
        FieldType::Integer { size: 8, .. } => write!(text, "#{bits}/{bits:#018x}"),
        FieldType::Integer { .. } => write!(text, "#{bits}/{:#010x}", bits as i32),
        FieldType::Float { size: 4 } => write!(text, "#{}/{bits:#x}/", decimal(operand.float(field)?)),
        FieldType::Float { .. } => write!(text, "#{}/{bits:#018x}", decimal(operand.float(field)?)),
        FieldType::Pointer(_) => node.context.types.reader.in_field(operand, field)?.write(text),
        _ => {}
    }
    Ok(())
}

fn typed(node: DescribedNode, text: &mut Text) -> Fact<()> {
    if node.context.release >= ALL_SHOW_BARRIERS {
        instruction(node, text)?;
    }
    let types = &node.context.types.reader;
    match types.optional(*node.node, "_bottom_type")? {
        Some(ty) => ty.write(text),
        None => write!(text, " {}", types.null()),
    }
    if (21..ALL_SHOW_BARRIERS).contains(&node.context.release) {
        barriers::write(node, text)?;
    }
    Ok(())
}

fn call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    text.push("# ");
    write_signature(node, text)?;
    write_state(node, text)
}

fn java_call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    node.write_flag(text, "_method_handle_invoke", "MethodHandle ")?;
    if write_target(node, text)? {
        text.push(" ");
    }
    call(node, text)
}

fn static_call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    text.push("Static ");
    write_stub(node, text, "wrapper for: ")?;
    java_call(node, text)
}

fn dynamic_call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    text.push("Dynamic ");
    java_call(node, text)
}

fn runtime_call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    write!(text, "{} ", node.context.stub_name(*node.node)?.unwrap_or_default());
    call(node, text)
}
