//! A few words about one of C2's objects, for the debugger's `print` and backtrace.

use crate::c2::{NodeObject, list_entries, type_text};
use crate::debuginfo::Search;
use crate::hotspot::Vm;
use crate::model::{Absence, Fact};
use crate::render::printable;
use crate::session::{Debugger, Session};

const MAX_ENTRIES: usize = 8;
const MAX_CHARACTERS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Node,
    Type,
    Loop,
    List,
}

/// By name alone, because the debugger asks about every value. The object itself is checked when it is read.
fn kind_of(class: &str) -> Option<Kind> {
    match class {
        "IdealLoopTree" => Some(Kind::Loop),
        "Node_List" | "Unique_Node_List" => Some(Kind::List),
        _ if class.ends_with("Node") => Some(Kind::Node),
        _ => class.starts_with("Type").then_some(Kind::Type),
    }
}

/// Whoever prints a whole node wants its fields; a list's say nothing.
pub fn has_summary(class: &str, is_pointer: bool) -> bool {
    kind_of(class).is_some_and(|kind| is_pointer || kind == Kind::List)
}

/// `None` if no such object is there.
pub fn summary(debugger: &dyn Debugger, class: &str, address: u64) -> Option<String> {
    let session = Session::in_debugger(debugger, Search::default()).ok()?;
    Some(printable(&describe(&session.vm().ok()?, class, address)?).into_owned())
}

pub fn describe(vm: &Vm, class: &str, address: u64) -> Option<String> {
    let text = match kind_of(class)? {
        Kind::Node => node_name(vm, address),
        Kind::Type => type_text(vm, address).map(|text| text.to_string()),
        Kind::Loop => loop_name(vm, address),
        Kind::List => list_text(vm, address),
    };
    let text = text.ok()?;
    Some(text.char_indices().nth(MAX_CHARACTERS).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end])))
}

/// `591 CastII`
pub fn node_name(vm: &Vm, address: u64) -> Fact<String> {
    let node = NodeObject::at(vm, address)?;
    Ok(format!("{} {}", node.idx()?, node.class()?.name))
}

fn loop_name(vm: &Vm, address: u64) -> Fact<String> {
    let tree = vm.object("IdealLoopTree", address)?;
    let (head, tail) = (NodeObject::in_field(tree, "_head")?, NodeObject::in_field(tree, "_tail")?);
    Ok(format!("Loop: N{}/N{} {}", head.idx()?, tail.idx()?, head.class()?.name))
}

fn list_text(vm: &Vm, address: u64) -> Fact<String> {
    let entries = list_entries(vm.object("Node_List", address)?)?;
    let name = |&entry: &u64| if entry == 0 { Ok("_".to_owned()) } else { node_name(vm, entry) };
    let mut names = entries.iter().take(MAX_ENTRIES).map(name).collect::<Result<Vec<_>, Absence>>()?;
    names.extend((entries.len() > MAX_ENTRIES).then(|| "...".to_owned()));
    Ok(match entries.len() {
        0 => "empty".to_owned(),
        size => format!("size {size}: {}", names.join(", ")),
    })
}
