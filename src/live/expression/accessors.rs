//! C2's common accessors, resolved by reading.

use super::{Evaluator, blocked, field, pointer, pointer_to};
use crate::c2::{LoopPhase, NodeObject, list_entries};
use crate::error::{Error, Result};
use crate::hotspot::Object;
use crate::live::placement::PlacementKind;
use crate::model::Fact;
use crate::session::Evaluated;

/// Each returns the field of its name with an underscore.
const GETTERS: [&str; 11] =
    ["head", "parent", "child", "next", "lpt", "cl", "phase", "igvn", "ltree_root", "root", "top"];
const OTHERS: [&str; 11] =
    ["in", "raw_out", "unique_out", "unique_ctrl_out", "req", "len", "outcnt", "tail", "at", "size", "igvn_worklist"];
const OF_PHASE: [&str; 6] = ["get_ctrl", "get_ctrl_no_update", "ctrl_or_self", "idom", "idom_no_update", "get_loop"];

pub fn is_of_phase(name: &str) -> bool {
    OF_PHASE.contains(&name)
}

pub fn is_known(name: &str) -> bool {
    GETTERS.contains(&name) || OTHERS.contains(&name) || is_of_phase(name) || cast_of(name).is_some()
}

/// `as_Loop` and `isa_Loop` name `Loop`.
fn cast_of(name: &str) -> Option<&str> {
    name.strip_prefix("as_").or(name.strip_prefix("isa_")).filter(|class| class.starts_with(char::is_uppercase))
}

impl<'l> Evaluator<'_, 'l> {
    pub(super) fn call(&self, receiver: &Evaluated, name: &str, argument: &str) -> Result<Evaluated> {
        let node = || self.node(receiver);
        let entry = |what: &str, entries: Fact<Vec<u64>>| {
            let (entries, position) = (entries.map_err(blocked)?, self.number(argument)?);
            let missing = || Error::not_found(format!("there is no {name}({position}) among {} {what}", entries.len()));
            entries.get(position as usize).ok_or_else(missing).and_then(|&address| self.node_pointer(address))
        };
        match name {
            "in" => entry("inputs", node()?.input_addresses()),
            "raw_out" => entry("outputs", node()?.output_addresses()),
            "at" => entry("entries", list_entries(self.of_class(receiver, "Node_List")?)),
            "size" => field(self.of_class(receiver, "Node_List")?, "_cnt"),
            "req" => Ok(Evaluated::Number(node()?.req().map_err(blocked)?)),
            "len" => field(node()?.cast("Node").map_err(blocked)?, "_max"),
            "outcnt" => field(*node()?, "_outcnt"),
            "unique_out" => match node()?.output_addresses().map_err(blocked)?[..] {
                [only] => self.node_pointer(only),
                ref outputs => Err(Error::not_found(format!("the node has {} outputs", outputs.len()))),
            },
            "unique_ctrl_out" => {
                self.node_pointer(node()?.only_control_use().map_err(blocked)?.map_or(0, |only| only.address))
            }
            "tail" => self.tail(self.of_class(receiver, "IdealLoopTree")?),
            "igvn_worklist" => field(self.object(receiver)?, "_igvn_worklist"),
            _ if is_of_phase(name) => self.placed(receiver, name, argument),
            _ if GETTERS.contains(&name) => {
                let (holder, name) = (self.object(receiver)?, format!("_{name}"));
                // Newer vectorisers ask their VLoop.
                field(holder.get("_vloop").ok().filter(|_| !holder.has(&name)).unwrap_or(holder), &name)
            }
            _ => match cast_of(name) {
                Some(class) => cast(node()?, class, name.starts_with("as_")),
                None => Err(Error::usage(format!("{name}() would have to run in the target"))),
            },
        }
    }

    /// Typed as its real class, so that the debugger knows its fields.
    fn node_pointer(&self, address: u64) -> Result<Evaluated> {
        Ok(NodeObject::at(self.live.vm, address).map_or(pointer(address, "Node"), |node| pointer_to(*node)))
    }

    fn of_class(&self, value: &Evaluated, class: &str) -> Result<Object<'l>> {
        match self.object(value)? {
            object if object.is(class) => Ok(object),
            other => Err(Error::usage(format!("it needs a {class}, and has a {}", other.layout.name))),
        }
    }

    /// A tail that has died has left a forwarding entry.
    fn tail(&self, tree: Object<'l>) -> Result<Evaluated> {
        let stored = NodeObject::in_field(tree, "_tail").map_err(blocked)?;
        if stored.input(0).map_err(blocked)?.is_some() {
            return Ok(pointer_to(*stored));
        }
        let phase = LoopPhase(tree.get("_phase").map_err(blocked)?);
        self.node_pointer(PlacementKind::Ctrl.of(phase, stored).map_err(blocked)?)
    }

    /// The receiver is mostly optimised out, and then the live phase is meant.
    fn placed(&self, receiver: &Evaluated, name: &str, argument: &str) -> Result<Evaluated> {
        let phase = match self.of_class(receiver, "PhaseIdealLoop") {
            Ok(phase) if phase.real().is_ok() => LoopPhase(phase),
            _ => self.live.loop_phase()?,
        };
        let node = self.node(&self.evaluate(argument)?)?;
        match name {
            "get_loop" => Ok(pointer(PlacementKind::Loop.of(phase, node).map_err(blocked)?, "IdealLoopTree")),
            "ctrl_or_self" if node.is_cfg().map_err(blocked)? => Ok(pointer_to(*node)),
            "idom" | "idom_no_update" => self.node_pointer(PlacementKind::Idom.of(phase, node).map_err(blocked)?),
            _ => self.node_pointer(PlacementKind::Ctrl.of(phase, node).map_err(blocked)?),
        }
    }
}

fn cast(node: NodeObject, class: &str, must_fit: bool) -> Result<Evaluated> {
    match format!("{class}Node") {
        wanted if node.is(&wanted) => Ok(pointer_to(*node)),
        wanted if must_fit => Err(Error::not_found(format!("the node is a {}, not a {wanted}", node.layout.name))),
        _ => Ok(pointer(0, "Node")),
    }
}
