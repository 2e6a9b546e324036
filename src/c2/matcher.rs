//! The matcher's maps between ideal nodes and the nodes that replace them.

use super::NodeObject;
use super::node_table::NodeTable;
use crate::hotspot::Object;
use crate::model::Fact;

/// Of a `Node_Array`, null ones included.
pub fn slots(array: Object) -> Fact<Vec<u64>> {
    array.pointers("_nodes", array.uint("_max")?)
}

/// By the index of the ideal node that each was made from.
pub fn new_nodes(matcher: Object) -> Fact<Vec<u64>> {
    slots(matcher.get(matcher.either(&["_new_nodes", "_nodes"]))?)
}

/// Until matching is done, Root is the old one and leads to few of the new nodes.
pub fn mention_new_nodes(table: &mut NodeTable) -> Fact<()> {
    if table.graph.root().is_some_and(|root| root.old) {
        for address in new_nodes(table.compile.get("_matcher")?.real()?)? {
            table.mention(address);
        }
    }
    Ok(())
}

/// Only debug builds keep this map, and the old nodes that it points to.
pub fn read_origins(table: &mut NodeTable) -> Fact<()> {
    let vm = table.compile.vm;
    let origins = slots(table.compile.get("_matcher")?.real()?.get("_new2old_map")?)?;
    for node in table.graph.nodes.iter_mut().filter(|node| !node.old) {
        let origin = origins.get(node.idx as usize).filter(|&&address| address != 0);
        node.matched_from = origin.and_then(|&address| NodeObject::at(vm, address).ok()?.idx().ok());
    }
    Ok(())
}
