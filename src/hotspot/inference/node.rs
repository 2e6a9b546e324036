//! Infers the fields of `Node`: every offset is tried, and one is taken only if no other fits the whole graph too.

use std::borrow::Cow;
use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compile::Entrance;
use super::walk::{EdgeFields, Walk, WalkedNode, allowance};
use super::{Finding, only};
use crate::hotspot::Vm;
use crate::model::{Absence, Fact};

/// `Node`'s own fields end well before this, in debug builds too.
const NODE_SPAN: u64 = 128;
/// Far past any `MaxNodeLimit` in use.
const MAX_IDX: u64 = 1 << 24;

const NO_PROJECTION: Absence = Absence::Invalid(Cow::Borrowed("no single offset fits ProjNode::_con"));

/// The fields of `Node` and `ProjNode` that the VM's tables leave out.
pub fn fields(vm: &Vm, entrance: &Entrance) -> Fact<Vec<Finding>> {
    let node = vm.layout("Node")?;
    let given = |name| Some(node.field(name)?.definition.offset);
    if let [Some(inputs), Some(capacity), Some(outputs), Some(output_count)] =
        ["_in", "_max", "_out", "_outcnt"].map(given)
    {
        let walk = Walk::attempt(vm, entrance, EdgeFields { inputs, capacity, outputs, output_count });
        return Ok(vec![walk.and_then(|walk| projection(vm, &walk)).ok_or(NO_PROJECTION)?]);
    }
    let walks = trials(vm, entrance).into_iter().filter_map(|fields| Walk::attempt(vm, entrance, fields));
    let layouts: Vec<_> = walks.filter(Walk::is_consistent).filter_map(|walk| complete(vm, walk)).collect();
    let fewest = layouts.iter().map(|(walk, _)| walk.faults).min();
    let best = layouts.into_iter().filter(|(walk, _)| Some(walk.faults) == fewest);
    let (walk, mut findings) =
        only(best).ok_or(Absence::invalid("no single layout of Node makes the graph consistent"))?;
    findings.push(projection(vm, &walk).ok_or(NO_PROJECTION)?);
    Ok(findings)
}

fn offsets(size: usize) -> impl Iterator<Item = u64> + Clone {
    // The first word is the vtable pointer.
    (8..NODE_SPAN).step_by(size)
}

/// The layouts that Root and top don't rule out. Top is the node that has no array of outputs.
fn trials(vm: &Vm, entrance: &Entrance) -> Vec<EdgeFields> {
    let word = |node: u64, offset: u64| vm.memory.word(node.wrapping_add(offset));
    let leads_to_node = |offset: &u64| {
        let first = word(entrance.root, *offset).and_then(|array| vm.memory.word(array));
        first.and_then(|node| vm.polymorphic(node)).is_ok_and(|node| node.is("Node"))
    };
    let (outputs, inputs): (Vec<u64>, Vec<u64>) =
        offsets(8).filter(leads_to_node).partition(|&offset| word(entrance.top, offset) == Ok(0));
    let count = |node: u64, offset: u64| vm.memory.uint(node.wrapping_add(offset), 4).unwrap_or(u64::MAX);
    let counts = offsets(4).filter(|&offset| count(entrance.root, offset) > 0 && count(entrance.top, offset) < MAX_IDX);
    let (output_counts, capacities): (Vec<u64>, Vec<u64>) =
        counts.partition(|&offset| count(entrance.top, offset) == 0);
    let arrays = inputs.iter().flat_map(|&inputs| outputs.iter().map(move |&outputs| (inputs, outputs)));
    let counts = capacities.iter().flat_map(|&capacity| output_counts.iter().map(move |&count| (capacity, count)));
    arrays
        .flat_map(|(inputs, outputs)| {
            counts.clone().map(move |(capacity, output_count)| EdgeFields { inputs, capacity, outputs, output_count })
        })
        .collect()
}

/// Adds the fields that the walk didn't need. Each must be the only one that behaves as it should.
fn complete(vm: &Vm, mut walk: Walk) -> Option<(Walk, Vec<Finding>)> {
    let EdgeFields { inputs, capacity, outputs, output_count } = walk.fields;
    let is_free =
        |offset: &u64| ![capacity, output_count].contains(offset) && ![inputs, outputs].contains(&(offset & !7));
    let columns: Vec<(u64, Vec<u64>)> =
        offsets(4).filter(is_free).filter_map(|offset| Some((offset, walk.column(vm, offset)?))).collect();
    let find =
        |fits: &dyn Fn(&[u64]) -> bool| only(columns.iter().filter(|(_, values)| fits(values))).map(|column| column.0);
    let nearly_all = |values: &[u64], holds: &dyn Fn(&WalkedNode, u64) -> bool| {
        walk.nodes.iter().zip(values).filter(|&(node, &value)| !holds(node, value)).count() <= allowance(values.len())
    };
    let required = find(&|values| {
        nearly_all(values, &|node, count| (1..=node.inputs.len() as u64).contains(&count))
            && covers_inputs(&walk, values)
    })?;
    let output_capacity = find(&|values| {
        nearly_all(values, &|node, room| room >= node.output_count && (room == 0 || room.is_power_of_two()))
    })?;
    let idx = find(&|values| {
        let distinct: FxHashSet<u64> = values.iter().copied().filter(|&idx| idx < MAX_IDX).collect();
        values.len() - distinct.len() <= allowance(values.len())
    })?;
    // `_cnt` and `_max` seldom differ, so the few nodes where they do must decide. If none does, either order serves.
    let slack = || {
        walk.nodes
            .iter()
            .zip(walk.column(vm, required).unwrap_or_default())
            .map(|(node, count)| (node.inputs.len() as u64).cmp(&count))
    };
    if slack().all(Ordering::is_eq) && capacity < required {
        return None;
    }
    walk.faults += slack().filter(|slack| slack.is_lt()).count();
    let counts = [
        ("_cnt", required),
        ("_max", capacity),
        ("_outcnt", output_count),
        ("_outmax", output_capacity),
        ("_idx", idx),
    ];
    let arrays = [("_in", inputs), ("_out", outputs)].map(|(name, offset)| Finding::node_array(name, offset));
    let counts = counts.map(|(name, offset)| Finding::count("Node", name, offset));
    Some((walk, arrays.into_iter().chain(counts).collect()))
}

/// Past the required inputs come only precedence edges, which are far fewer.
fn covers_inputs(walk: &Walk, required: &[u64]) -> bool {
    let edges = |node: &WalkedNode, count: usize| node.inputs.iter().take(count).filter(|&&input| input != 0).count();
    let covered: usize = walk.nodes.iter().zip(required).map(|(node, &count)| edges(node, count as usize)).sum();
    4 * covered > 3 * walk.nodes.iter().map(|node| edges(node, usize::MAX)).sum::<usize>()
}

/// `ProjNode::_con`: the projections of one tuple differ in it, and it tells an If's two apart.
fn projection(vm: &Vm, walk: &Walk) -> Option<Finding> {
    /// No method has more parameters.
    const MAX_CON: u64 = 600;
    let starts: Vec<u64> =
        walk.nodes.iter().filter(|node| node.class.is("StartNode")).map(|node| node.address).collect();
    let is_branch = |node: &WalkedNode| node.class.is("IfTrueNode") || node.class.is("IfFalseNode");
    let is_parameter = |node: &WalkedNode| {
        node.class.is("ProjNode") && node.inputs.first().is_some_and(|tuple| starts.contains(tuple))
    };
    let plain: Vec<&WalkedNode> = walk.nodes.iter().filter(|node| is_branch(node) || is_parameter(node)).collect();
    let fits = |offset: &u64| {
        let mut taken = FxHashMap::<(u64, u64), usize>::default();
        let mut wrong = 0;
        for node in &plain {
            let con = vm.memory.uint(node.address.wrapping_add(*offset), 4).unwrap_or(u64::MAX);
            wrong += usize::from(con > MAX_CON || (is_branch(node) && con != u64::from(node.class.is("IfTrueNode"))));
            *taken.entry((node.inputs.first().copied().unwrap_or(0), con)).or_default() += 1;
        }
        // A transformation may have cloned a projection, and not yet moved the clone.
        let shared = taken.iter().filter(|&(&(tuple, _), &count)| tuple != 0 && count > 1).count();
        // Start's control, I/O and memory come first, and are always in use.
        let has_first_three = taken.keys().any(|&(tuple, _)| (0..3).all(|con| taken.contains_key(&(tuple, con))));
        has_first_three && wrong <= taken.len() / 50 && shared <= allowance(taken.len())
    };
    only(offsets(4).filter(fits)).map(|offset| Finding::count("ProjNode", "_con", offset))
}
