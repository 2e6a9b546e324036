//! The tables in which C2 notes which node it has made from which.

use crate::c2::NodeObject;
use crate::c2::matcher::{new_nodes, slots};
use crate::hotspot::Vm;
use crate::model::Fact;

/// A new node's address, and the index of the node that it was made from.
pub type Origin = (u64, u32);

fn entries(slots: Vec<u64>) -> impl Iterator<Item = Origin> {
    slots.into_iter().zip(0..).filter(|&(address, _)| address != 0)
}

/// From `clone_loop`'s `old_new`. That also holds earlier clones, whose indices are below `first_new`.
pub fn of_clones(vm: &Vm, old_new: u64, first_new: u32) -> Fact<Vec<Origin>> {
    let is_new = |&(address, _): &Origin| {
        NodeObject::at(vm, address).and_then(NodeObject::idx).is_ok_and(|idx| idx >= first_new)
    };
    Ok(entries(slots(vm.object("Node_List", old_new)?)?).filter(is_new).collect())
}

pub fn of_matching(vm: &Vm, matcher: u64) -> Fact<Vec<Origin>> {
    Ok(entries(new_nodes(vm.object("Matcher", matcher)?)?).collect())
}
