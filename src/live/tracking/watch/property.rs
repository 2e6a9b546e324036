//! The facts of a node that can be watched: their value now, and the words of memory that it depends on.

use std::fmt;
use std::str::FromStr;

use crate::c2::{DeadList, Entry, LoopPhase, NodeObject};
use crate::error::Error;
use crate::hotspot::Object;
use crate::live::PlacementKind;
use crate::model::{Absence, Fact};
use crate::session::Breakpoint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Input(usize),
    Inputs,
    Ctrl,
    Idom,
    Type,
}

impl FromStr for Property {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let position = || text.strip_prefix("in(")?.strip_suffix(')')?.trim().parse().ok();
        match text {
            "in" => Ok(Property::Inputs),
            "ctrl" => Ok(Property::Ctrl),
            "idom" => Ok(Property::Idom),
            "type" => Ok(Property::Type),
            _ => position().map(Property::Input).ok_or_else(|| {
                Error::usage(format!("`{text}` can't be watched")).hint("WHAT is in(N), in, ctrl, idom or type.")
            }),
        }
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Property::Input(position) => write!(f, "in({position})"),
            Property::Inputs => f.write_str("the inputs"),
            Property::Ctrl => f.write_str("the ctrl"),
            Property::Idom => f.write_str("the idom"),
            Property::Type => f.write_str("the type"),
        }
    }
}

/// Where C2 keeps a property that the node itself doesn't hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    None,
    /// The address of the `PhaseIdealLoop`.
    OfLoopPhase(u64),
    /// The address of the compilation's one `Type_Array`.
    Types(u64),
    /// In older JDKs each phase has a `Type_Array` of its own, and they share only the slots.
    TypeSlots {
        start: u64,
        count: u64,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The inputs; the one control or dominator; or the type in the table and the node's own. 0 is null.
    pub values: Vec<u64>,
    pub req: usize,
    /// The address of the inputs.
    pub start: u64,
    pub watchpoints: Vec<Breakpoint>,
    pub optional_watchpoints: Vec<Breakpoint>,
}

impl Reading {
    pub fn slot(&self, position: usize) -> Breakpoint {
        pointer_at(self.start.wrapping_add(8 * position as u64))
    }

    pub fn value(&self, position: usize) -> u64 {
        self.values.get(position).copied().unwrap_or(0)
    }
}

fn pointer_at(address: u64) -> Breakpoint {
    Breakpoint::Write { address, size: 8 }
}

fn count_at(address: u64) -> Breakpoint {
    Breakpoint::Write { address, size: 4 }
}

/// A table that C2 reallocates: the slot and the pointer to the table, or, until it is long enough, its length.
fn slot_watchpoints(holder: Object, pointer: &'static str, length: &'static str, idx: u32) -> Fact<Vec<Breakpoint>> {
    let first = if u64::from(idx) < holder.uint(length)? {
        pointer_at(holder.uint(pointer)?.wrapping_add(8 * u64::from(idx)))
    } else {
        count_at(holder.address_of(length)?)
    };
    Ok(vec![first, pointer_at(holder.address_of(pointer)?)])
}

impl Property {
    pub fn is_of_inputs(self) -> bool {
        matches!(self, Property::Input(_) | Property::Inputs)
    }

    pub fn differs(self, before: &Reading, now: &Reading) -> bool {
        match self {
            Property::Input(position) => before.value(position) != now.value(position),
            _ => (&before.values, before.req) != (&now.values, now.req),
        }
    }

    pub fn read(self, node: NodeObject, table: Table) -> Fact<Reading> {
        match (self, table) {
            (Property::Input(_) | Property::Inputs, _) => self.read_inputs(node),
            (Property::Type, _) => read_type(node, table),
            (_, Table::OfLoopPhase(phase)) => {
                self.read_placed(node, LoopPhase(node.vm.object("PhaseIdealLoop", phase)?))
            }
            _ => Ok(Reading::default()),
        }
    }

    fn read_inputs(self, node: NodeObject) -> Fact<Reading> {
        // A call has a `_cnt` of its own.
        let (values, node) = (node.input_addresses()?, NodeObject(node.cast("Node")?));
        let capacity = node.uint("_max")? as usize;
        let reading = Reading { values, req: node.req()? as usize, start: node.uint("_in")?, ..Reading::default() };
        let (slot, length) = (|position| (position < capacity).then(|| reading.slot(position)), reading.values.len());
        // Every reallocation changes `_max`, which is `_cnt`'s neighbour.
        let counts = match (node.address_of("_cnt")?, node.address_of("_max")?) {
            (count, max) if count % 8 == 0 && max == count + 4 => vec![pointer_at(count)],
            (count, max) => vec![count_at(count), count_at(max)],
        };
        let (slots, optional_watchpoints): (Vec<Breakpoint>, _) = match self {
            Property::Input(position) => (Vec::from_iter(slot(position)), None),
            // Control changes least, and the first free slot only with a new precedence edge.
            _ => ((1..length).chain((length > 0).then_some(0)).filter_map(slot).collect(), slot(length)),
        };
        // The counts come last, because breakpoints can stand in for them.
        Ok(Reading {
            watchpoints: [slots, counts].concat(),
            optional_watchpoints: Vec::from_iter(optional_watchpoints),
            ..reading
        })
    }

    fn read_placed(self, node: NodeObject, phase: LoopPhase) -> Fact<Reading> {
        let (idx, entries) = (node.idx()?, phase.loop_or_ctrl()?);
        let (placed, watchpoints) = match self {
            Property::Ctrl => (PlacementKind::Ctrl, slot_watchpoints(entries, "_nodes", "_max", idx)?),
            _ => (PlacementKind::Idom, slot_watchpoints(phase.0, "_idom", "_idom_size", idx)?),
        };
        let value = placed.of(phase, node)?;
        let optional_watchpoints = match NodeObject::at(node.vm, value) {
            // When that node is replaced, only its own entry says so.
            Ok(other) if phase.tables()?.entry(other.idx()?)? != Entry::Empty => {
                Some(slot_watchpoints(entries, "_nodes", "_max", other.idx()?)?[0])
            }
            // An idom counts once its depth is set.
            _ if placed == PlacementKind::Idom && u64::from(idx) < phase.0.uint("_idom_size")? => {
                Some(count_at(phase.0.uint("_dom_depth")?.wrapping_add(4 * u64::from(idx))))
            }
            _ => None,
        };
        Ok(Reading {
            values: vec![value],
            watchpoints,
            optional_watchpoints: Vec::from_iter(optional_watchpoints),
            ..Reading::default()
        })
    }
}

fn read_type(node: NodeObject, table: Table) -> Fact<Reading> {
    let (vm, idx) = (node.vm, node.idx()?);
    let (start, count, mut watchpoints) = match table {
        Table::Types(address) => {
            let array = vm.object("Type_Array", address)?;
            (array.uint("_types")?, array.uint("_max")?, slot_watchpoints(array, "_types", "_max", idx)?)
        }
        Table::TypeSlots { start, count } => {
            let slot = (u64::from(idx) < count).then(|| pointer_at(start.wrapping_add(8 * u64::from(idx))));
            (start, count, Vec::from_iter(slot))
        }
        _ => return Err(Absence::NotInPhase),
    };
    let stored = if u64::from(idx) < count { vm.memory.word(start.wrapping_add(8 * u64::from(idx)))? } else { 0 };
    // A table that has just grown is yet to be cleared.
    let mut values = vec![vm.polymorphic(stored).ok().filter(|it| it.is("Type")).map_or(0, |it| it.address)];
    if node.is("TypeNode") {
        let own = node.cast("TypeNode")?;
        values.push(own.uint("_type")?);
        watchpoints.push(pointer_at(own.address_of("_type")?));
    }
    Ok(Reading { values, watchpoints, ..Reading::default() })
}

/// Whether the node is in `Compile::_dead_node_list`, and the word that will say so.
pub fn read_death(compile: Object, idx: u32) -> Fact<(bool, Breakpoint)> {
    DeadList::of(compile)?.entry(idx).map(|(is_dead, word)| (is_dead, count_at(word)))
}
