//! The bases of the node classes, from their vtables: a slot that holds another class's method shows a base.

use std::collections::{BTreeSet, HashMap};

use super::Classes;
use crate::debuginfo::mangling;
use crate::hotspot::Vm;

/// Bases that leave no trace in a vtable, because they override nothing or all their overrides are overridden again.
const TRACELESS: [(&str, &str); 5] = [
    ("CountedLoopNode", "LoopNode"),
    ("IfNode", "MultiBranchNode"),
    ("PCTableNode", "MultiBranchNode"),
    ("NeverBranchNode", "MultiBranchNode"),
    ("MultiBranchNode", "MultiNode"),
];
/// More of them, which came with `LongCountedLoopNode`.
const TRACELESS_WITH_LONG_LOOPS: [(&str, &str); 6] = [
    ("CountedLoopNode", "BaseCountedLoopNode"),
    ("LongCountedLoopNode", "BaseCountedLoopNode"),
    ("BaseCountedLoopNode", "LoopNode"),
    ("CountedLoopEndNode", "BaseCountedLoopEndNode"),
    ("LongCountedLoopEndNode", "BaseCountedLoopEndNode"),
    ("BaseCountedLoopEndNode", "IfNode"),
];

type Bases<'n> = HashMap<&'n str, BTreeSet<&'n str>>;

/// Enters every class that derives from `Node`, with its bases, nearest first.
pub fn add_node_classes(vm: &Vm, classes: &mut Classes) {
    let mut direct = shown_by_vtables(vm);
    let has_long_loops = direct.contains_key("LongCountedLoopNode");
    for (class, base) in TRACELESS.into_iter().chain(TRACELESS_WITH_LONG_LOOPS.into_iter().filter(|_| has_long_loops)) {
        direct.entry(class).or_default().insert(base);
    }
    let all: Bases = direct.keys().map(|&class| (class, all_bases(&direct, class))).collect();
    for (&class, bases) in all.iter().filter(|(_, bases)| bases.contains("Node")) {
        let mut bases: Vec<&str> = bases.iter().copied().collect();
        let depth = |base: &str| all.get(base).map_or(usize::from(base != "Node"), BTreeSet::len);
        bases.sort_by_key(|base| std::cmp::Reverse(depth(base)));
        classes.entry(class.to_owned()).or_default().bases =
            bases.into_iter().map(|base| (base.to_owned(), 0)).collect();
    }
    classes.entry("Node".to_owned()).or_default();
}

fn shown_by_vtables(vm: &Vm) -> Bases<'static> {
    let mut owners = HashMap::new();
    let mut bases = Bases::new();
    for vtable in vm.build.symbols.with_prefix(mangling::VTABLE) {
        let Some(class) = mangling::class_of_vtable(vtable.name).filter(|class| class.ends_with("Node")) else {
            continue;
        };
        let slots = vm.memory.words(vm.address_of(vtable), vtable.size as usize / 8).unwrap_or_default();
        let shown = slots.into_iter().filter_map(|slot| *owners.entry(slot).or_insert_with(|| owner(vm, slot)));
        bases.insert(class, shown.filter(|&base| base != class).collect());
    }
    bases
}

/// The class of the method at `address`, unless the compiler has merged it with another class's.
fn owner(vm: &Vm, address: u64) -> Option<&'static str> {
    let mut classes =
        vm.build.symbols.all_at(address.checked_sub(vm.base)?).map(|symbol| mangling::class_of_method(symbol.name));
    let first = classes.next()??;
    classes.all(|other| other == Some(first)).then_some(first)
}

fn all_bases<'n>(direct: &Bases<'n>, class: &'n str) -> BTreeSet<&'n str> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![class]);
    while let Some(next) = pending.pop() {
        pending.extend(direct.get(next).into_iter().flatten().filter(|&&base| base != class && found.insert(base)));
    }
    found
}
