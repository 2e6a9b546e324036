//! What flows out of a node, which gives it and its edges their colour.

use super::Wire;
use crate::analysis::categories::Categories;
use crate::model::{Graph, NodeRef, Presence};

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
    fn of(node: NodeRef) -> Self {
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

/// Each node's category, and whether it is a control node. Edges lead all over a graph, and this is small enough to
/// stay in the processor's cache.
pub struct CategoryTable(Vec<(Category, bool)>);

impl CategoryTable {
    pub fn new(graph: &Graph) -> Self {
        CategoryTable(graph.all().map(|node| (Category::of(node), node.is_cfg)).collect())
    }

    pub fn of(&self, node: NodeRef) -> Category {
        self.0[node.id.position()].0
    }

    /// Control, memory, data or unknown. Out of a tuple flows what the projection takes from it.
    pub fn of_wire(&self, &Wire { from: def, to: user, position }: &Wire) -> Category {
        let is_projection = user.projection.is_some() || user.is("Proj");
        let carrier = if is_projection { user } else { def };
        let may_project = user.presence == Presence::Mentioned && def.is("Multi") && !def.is("MultiBranch");
        match self.0[carrier.id.position()] {
            _ if may_project && !user.is_cfg => Category::Unknown,
            (Category::Control, _) | (_, true) => Category::Control,
            (Category::Memory, _) => Category::Memory,
            (Category::Unknown, _) if !is_projection && (position == Some(0) || user.is("Region")) => Category::Control,
            (Category::Unknown, _) => Category::Unknown,
            _ => Category::Data,
        }
    }
}
