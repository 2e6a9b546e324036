//! Tells the constants that only describe the code's structure from those that may be the application's data.

use rustc_hash::FxHashSet;

use super::checks::Counter;
use crate::model::{Graph, NodeId, NodeRef, PointerTarget};

/// `AddPNode::Offset`
const OFFSET: usize = 3;
/// `TypeFunc::Parms`
const FIRST_ARGUMENT: usize = 5;

pub struct StructuralConstants {
    /// Those of which every use is an offset, a shift, a stride or a trap's request. C2 has one node for a value.
    pub nodes: FxHashSet<NodeId>,
    pub strides: FxHashSet<i64>,
}

impl StructuralConstants {
    pub fn of(graph: &Graph) -> Self {
        let counters = graph.known().filter(|node| node.is("CountedLoop") || node.is("LongCountedLoop"));
        let counters: Vec<Counter> = counters.filter_map(Counter::find).collect();
        let increments: FxHashSet<NodeId> = counters.iter().map(|counter| counter.increment.id).collect();
        let is_structural = |constant: &NodeRef| {
            let Some(value) = constant.bottom_type().and_then(|ty| ty.kind.constant()) else { return false };
            let is_structural_in = |user: NodeRef| {
                let mut uses = user.required_inputs().filter(|(_, input)| input == constant).peekable();
                uses.peek().is_some() && uses.all(|(position, _)| describes_code(user, position, value, &increments))
            };
            !constant.outputs.is_empty()
                && constant.outputs.iter().all(|&edge| graph.follow(edge).is_some_and(is_structural_in))
        };
        let constants = graph.known().filter(|node| matches!(node.name(), "ConI" | "ConL") && node.damage.is_none());
        let nodes: FxHashSet<NodeId> = constants.filter(is_structural).map(|node| node.id).collect();
        let kept = counters.iter().filter(|counter| nodes.contains(&counter.stride.id));
        StructuralConstants { strides: kept.filter_map(Counter::stride_value).collect(), nodes }
    }
}

fn describes_code(user: NodeRef, position: usize, value: i64, increments: &FxHashSet<NodeId>) -> bool {
    match user.name() {
        "LShiftI" | "LShiftL" | "RShiftI" | "RShiftL" | "URShiftI" | "URShiftL" => {
            position == 2 && (0..64).contains(&value)
        }
        "AddP" => position == OFFSET && is_fixed_offset(user, value),
        "CallStaticJava" => position == FIRST_ARGUMENT && user.attributes().trap_reason.is_some(),
        _ => position == 2 && increments.contains(&user.id),
    }
}

/// An offset among an array's elements is an index, which may be data.
fn is_fixed_offset(sum: NodeRef, offset: i64) -> bool {
    let address = sum.input(OFFSET - 1);
    let target = sum.bottom_type().and_then(|ty| ty.kind.pointer()).map(|pointer| pointer.target);
    let has_fields = matches!(target, Some(PointerTarget::Instance | PointerTarget::Klass))
        || address.is_some_and(|address| address.name() == "ThreadLocal");
    if has_fields { u16::try_from(offset).is_ok() } else { is_in_array_header(offset) }
}

/// Where an array's class, length or first element can lie, whatever the VM's flags.
pub fn is_in_array_header(offset: i64) -> bool {
    [0, 4, 8, 12, 16, 20, 24].contains(&offset)
}
