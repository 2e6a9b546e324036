//! What flows out of a node, which gives it and its edges their colour.

use crate::analysis::categories::Categories;
use crate::model::{NodeRef, Presence};

/// Whatever their type, these give a value.
const VALUES: [&str; 9] = ["Load", "Add", "Sub", "Mul", "AddP", "Bool", "Con", "ConstraintCast", "CMove"];

/// The names are those that IGV's filters look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Control,
    Memory,
    Data,
    /// A tuple of several kinds, such as a call's.
    Mixed,
    Other,
    Unknown,
}

impl Category {
    pub fn of(node: NodeRef) -> Self {
        let accesses_memory = || node.is("MergeMem") || node.spec.as_str().contains("Memory:");
        match node.bottom_type().map(|ty| Categories::of(node.graph, ty)) {
            Some(Categories::CONTROL) => Category::Control,
            Some(Categories::MEMORY) => Category::Memory,
            Some(Categories::DATA) => Category::Data,
            Some(Categories::OTHER) => Category::Other,
            Some(_) => Category::Mixed,
            // A pasted dump gives the types of few nodes.
            None if node.is_cfg => Category::Control,
            None if VALUES.iter().any(|class| node.is(class)) => Category::Data,
            None if node.is("Store") || accesses_memory() => Category::Memory,
            None => Category::Unknown,
        }
    }

    /// Control, memory, data or unknown. Out of a tuple flows what the projection takes from it.
    pub fn of_edge(def: NodeRef, user: NodeRef, position: Option<usize>) -> Self {
        let is_projection = user.is("Proj") || user.projection.is_some();
        let carrier = if is_projection { user } else { def };
        let may_project = user.presence == Presence::Mentioned && def.is("Multi") && !def.is("MultiBranch");
        match Category::of(carrier) {
            _ if may_project && !user.is_cfg => Category::Unknown,
            Category::Control => Category::Control,
            _ if carrier.is_cfg => Category::Control,
            Category::Memory => Category::Memory,
            Category::Unknown if !is_projection && (position == Some(0) || user.is("Region")) => Category::Control,
            Category::Unknown => Category::Unknown,
            _ => Category::Data,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Category::Control => "control",
            Category::Memory => "memory",
            Category::Data => "data",
            Category::Mixed => "mixed",
            Category::Other => "other",
            Category::Unknown => "undef",
        }
    }
}
