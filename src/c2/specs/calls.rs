//! Safepoints, calls, and the macro nodes that stand for calls: allocations, locks and array copies.

use super::{DescribedNode, Family};
use crate::c2::NodeObject;

use crate::c2::types::Nullness;
use crate::c2::words::{decimal, table_word, word_for};
use crate::model::{Absence, Fact, Text, escape_symbol};

pub const WRITERS: Family = &[
    ("SafePointNode", safepoint),
    ("SafePointScalarObjectNode", scalar_object),
    ("SafePointScalarMergeNode", scalar_merge),
    ("CallNode", call),
    ("CallJavaNode", java_call),
    ("CallStaticJavaNode", static_call),
    ("CallDynamicJavaNode", dynamic_call),
    ("CallRuntimeNode", runtime_call),
    ("CallNativeNode", runtime_call),
    ("AllocateNode", allocation),
    ("ArrayCopyNode", array_copy),
    ("AbstractLockNode", lock),
    ("BoxLockNode", lock_slot),
];

/// `COUNT_UNKNOWN`, a macro, of which debug information keeps no trace.
const NOT_COUNTED: f64 = -1.0;
/// The parser notes a few replacements for each call.
const MAX_REPLACEMENTS: u64 = 1 << 16;

fn safepoint(node: DescribedNode, text: &mut Text) -> Fact<()> {
    text.push(" SafePoint ");
    let Some(list) = node.get("_replaced_nodes")?.optional("_replaced_nodes")? else { return Ok(()) };
    let count = list.uint("_len")?;
    if count > MAX_REPLACEMENTS {
        return Err(Absence::invalid(format!("it claims {count} replaced nodes")));
    }
    for position in 0..count {
        let pair = list.get("_data")?.element(position)?;
        let idx = |field| NodeObject(pair.get(field)?).idx();
        let lead = if position == 0 { "replaced nodes: " } else { "," };
        write!(text, "{lead}{}->{}", idx("_initial")?, idx("_improved")?);
    }
    Ok(())
}

fn scalar_object(node: DescribedNode, text: &mut Text) -> Fact<()> {
    let first = node.int("_first_index")?;
    write!(text, " # fields@[{first}..{}]", first + node.int("_n_fields")? - 1);
    Ok(())
}

fn scalar_merge(node: DescribedNode, text: &mut Text) -> Fact<()> {
    let (pointer, objects) = (node.int("_merge_pointer_idx")?, node.req()?.saturating_sub(1));
    write!(text, " # merge_pointer_idx={pointer}, scalarized_objects={objects}");
    Ok(())
}

/// The signature, and how often the profile saw the call.
pub fn write_signature(node: DescribedNode, text: &mut Text) -> Fact<()> {
    node.context.types.reader.optional(*node.node, "_tf")?.iter().for_each(|signature| signature.write(text));
    let count = node.float("_cnt")?;
    if count != NOT_COUNTED {
        write!(text, " C={}", decimal(count));
    }
    Ok(())
}

pub fn write_state(node: DescribedNode, text: &mut Text) -> Fact<()> {
    node.context.states.of(*node.node)?.iter().for_each(|state| text.append(&state.text));
    Ok(())
}

/// Returns whether the call has a Java method for its target.
pub fn write_target(node: DescribedNode, text: &mut Text) -> Fact<bool> {
    let Some(method) = node.optional("_method")? else { return Ok(false) };
    text.append(&node.context.states.methods.read(method)?.qualified);
    Ok(true)
}

/// The name of the stub that a static call goes to, and for an uncommon trap its reason and action.
pub fn write_stub(node: DescribedNode, text: &mut Text, prefix: &str) -> Fact<()> {
    let Some(name) = node.context.stub_name(*node.node)? else { return Ok(()) };
    write!(text, "{prefix}{name}");
    node.context.trap(*node, Some(&name))?.iter().for_each(|trap| write!(text, "({})", trap.text));
    text.push(" ");
    Ok(())
}

fn call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    text.push(" ");
    write_signature(node, text)?;
    write_state(node, text)
}

fn java_call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    write_target(node, text)?;
    call(node, text)
}

fn static_call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    text.push("# Static ");
    write_stub(node, text, "")?;
    java_call(node, text)
}

fn dynamic_call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    text.push("# Dynamic ");
    java_call(node, text)
}

fn runtime_call(node: DescribedNode, text: &mut Text) -> Fact<()> {
    write!(text, "# {}", node.context.stub_name(*node.node)?.unwrap_or_default());
    call(node, text)
}

fn allocation(node: DescribedNode, text: &mut Text) -> Fact<()> {
    text.push(" ");
    write_signature(node, text)?;
    if node.context.release >= 25 {
        // The size is the first argument, and the class the second.
        let klass =
            node.context.types.of_input(*node, node.vm.constant("TypeFunc", "Parms")? as u64 + 1).ok().flatten();
        let constant = klass.as_ref().and_then(|ty| ty.pointer()).filter(|klass| klass.nullness == Nullness::Constant);
        if let Some(name) = constant.and_then(|klass| klass.exact_class_name()) {
            text.push(" allocationKlass:");
            text.push_name(&escape_symbol(&name));
        }
    }
    write_state(node, text)
}

fn array_copy(node: DescribedNode, text: &mut Text) -> Fact<()> {
    const KINDS: [(&str, &str); 8] = [
        ("ArrayCopy", "arraycopy"),
        ("CloneBasic", "clone"),
        ("CloneInst", "clone"),
        ("CloneArray", "clone"),
        ("CloneOop", "oop array clone"),
        ("CloneOopArray", "oop array clone"),
        ("CopyOf", "CopyOf"),
        ("CopyOfRange", "CopyOfRange"),
    ];
    call(node, text)?;
    // A debug build's own words are out of step with the kinds, but they are what its logs say.
    let kind = match node.vm.global_address("ArrayCopyNode::_kind_names") {
        Ok(_) => table_word(node.vm, "ArrayCopyNode::_kind_names", node.int("_kind")?),
        Err(_) => word_for(*node.node, "_kind", &KINDS)?.map(str::to_owned),
    };
    write!(text, " ({}", kind.as_deref().unwrap_or("?"));
    node.write_flag(text, "_alloc_tightly_coupled", ", tightly coupled allocation")?;
    text.push(")");
    Ok(())
}

fn write_lock_kind(node: DescribedNode, text: &mut Text) -> Fact<()> {
    const KINDS: [&str; 7] = ["Regular", "NonEscObj", "Local", "Coarsened", "Nested", "Unbalanced", "Eliminated"];
    node.write_choice(text, "_kind", &KINDS.map(|kind| (kind, kind)))
}

fn lock(node: DescribedNode, text: &mut Text) -> Fact<()> {
    if node.context.release > 8 {
        write_lock_kind(node, text)?;
        text.push(" ");
    }
    call(node, text)
}

fn lock_slot(node: DescribedNode, text: &mut Text) -> Fact<()> {
    let slot = node.int("_slot")?;
    if node.context.release < 21 || !node.has("_kind") {
        write!(text, "  Lock {slot}");
        return Ok(());
    }
    write!(text, "  Lock slot: {slot}, Kind: ");
    write_lock_kind(node, text)
}
