//! The bases of C2's classes, from their vtables: a slot that holds another class's method shows a base.

use std::collections::{BTreeSet, HashMap};

use crate::hotspot::Vm;
use crate::model::Fact;

type Bases<'n> = HashMap<&'n str, BTreeSet<&'n str>>;

/// For every node, type and operand, all bases that show.
pub fn read(vm: &Vm) -> Fact<HashMap<String, Vec<String>>> {
    let direct = shown_by_vtables(vm)?;
    let all: Bases = direct.keys().map(|&class| (class, all_bases(&direct, class))).collect();
    let is_of_c2 = |bases: &BTreeSet<&str>| ["Node", "Type", "MachOper"].iter().any(|root| bases.contains(root));
    let owned = |bases: &BTreeSet<&str>| bases.iter().map(|&base| base.to_owned()).collect();
    Ok(all.iter().filter(|(_, it)| is_of_c2(it)).map(|(&class, it)| (class.to_owned(), owned(it))).collect())
}

fn shown_by_vtables(vm: &Vm) -> Fact<Bases<'static>> {
    let mut owners = HashMap::new();
    let mut bases = Bases::new();
    let may_be_of_c2 = |class: &str| class.ends_with("Node") || class.ends_with("Oper") || class.starts_with("Type");
    for (class, vtable) in vm.build.symbols.vtables().filter(|(class, _)| may_be_of_c2(class)) {
        let slots = vm.memory.words(vm.address_of(vtable), vtable.size as usize / 8)?;
        let shown = slots.into_iter().filter_map(|slot| *owners.entry(slot).or_insert_with(|| owner(vm, slot)));
        bases.insert(class, shown.filter(|&base| base != class).collect());
    }
    Ok(bases)
}

/// The class of the method at `address`, unless the compiler has merged it with another class's.
fn owner(vm: &Vm, address: u64) -> Option<&'static str> {
    let mut classes = vm.build.symbols.all_at(address.checked_sub(vm.base)?).map(|symbol| symbol.class());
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
