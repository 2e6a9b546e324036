//! Loads, stores and the merge of memory slices.

use super::{DescribedNode, Family};
use crate::c2::NodeObject;
use crate::c2::details::ADDRESS;
use crate::c2::words::word_for;
use crate::model::{Absence, Fact, Text};

pub const WRITERS: Family = &[("MemNode", store), ("LoadNode", load), ("MergeMemNode", merge)];

/// Loads that C2 moves freely although they may read raw memory.
const UNPINNED: [&str; 3] = ["LoadKlassNode", "LoadNKlassNode", "LoadPLockedNode"];

fn access(node: DescribedNode, text: &mut Text) -> Fact<()> {
    let (context, types) = (node.context, &node.context.types);
    if matches!(node.input(ADDRESS), Ok(None)) {
        return Ok(());
    }
    // A debug build remembers the address type that the node was made with.
    let address = match node.has("_adr_type") {
        true => types.reader.optional(*node.node, "_adr_type")?,
        false => types.of_input(*node, ADDRESS)?.filter(|ty| ty.pointer().is_some()),
    };
    context.write_address(text, address.as_ref());
    if address.and_then(|address| context.slices().ok()?.of(&address)).is_some_and(|slice| slice.is_volatile) {
        text.push(" Volatile!");
    }
    let flags =
        [("_unaligned_access", " unaligned"), ("_mismatched_access", " mismatched"), ("_unsafe_access", " unsafe")];
    flags.into_iter().try_for_each(|(field, word)| node.write_flag(text, field, word))
}

fn write_atomicity(node: DescribedNode, text: &mut Text) -> Fact<()> {
    node.write_flag(text, "_require_atomic_access", " Atomic!")
}

fn store(node: DescribedNode, text: &mut Text) -> Fact<()> {
    access(node, text)?;
    write_atomicity(node, text)
}

fn load(node: DescribedNode, text: &mut Text) -> Fact<()> {
    access(node, text)?;
    node.write_type(text, " #", "_type")?;
    match pinned_because(node)? {
        Some(reason) if node.context.release >= 17 => write!(text, " (does not depend only on test, {reason})"),
        Some(_) => text.push(" (does not depend only on test)"),
        None => {}
    }
    write_atomicity(node, text)
}

/// Why a load must stay below its control, and not just below an equal test.
fn pinned_because(node: DescribedNode) -> Fact<Option<&'static str>> {
    if node.has("_depends_only_on_test") {
        return Ok((!node.flag("_depends_only_on_test")?).then_some("pinned"));
    }
    let stated =
        word_for(*node.node, "_control_dependency", &[("UnknownControl", "unknown control"), ("Pinned", "pinned")])?;
    let is_raw = || {
        let address = node.context.types.of_input(*node, ADDRESS).ok().flatten();
        address.is_some_and(|address| address.pointer().is_some_and(|pointer| pointer.is_any_raw()))
    };
    let reason = stated.or_else(|| is_raw().then_some("raw access"));
    // From JDK 27 on no class is an exception, but a load without control has no test to depend on.
    let is_free = match node.context.release {
        27.. => node.input(0).is_ok_and(|control| control.is_none()),
        _ => UNPINNED.iter().any(|class| node.is(class)),
    };
    Ok(reason.filter(|_| !is_free))
}

/// Each slice that differs from the base memory, with its node and its address type.
fn merge(node: DescribedNode, text: &mut Text) -> Fact<()> {
    let (slices, inputs) = (node.context.slices()?, node.pointers("_in", node.req()?)?);
    let [_, empty, base, ..] = inputs[..] else { return Ok(()) };
    text.push(" {");
    for (index, &memory) in inputs.iter().enumerate().skip(3) {
        if [0, empty, base].contains(&memory) {
            text.push(" -");
            continue;
        }
        let slice = slices.table.get(index).ok_or_else(|| Absence::invalid(format!("there is no slice {index}")))?;
        write!(text, " N{}:", NodeObject::at(node.vm, memory)?.idx()?);
        slice.address.clone()?.iter().for_each(|address| address.write(text));
    }
    text.push(" }");
    Ok(())
}
