//! What flows out of a node, which gives it and its edges their colour.

use crate::analysis::categories::Categories;
use crate::model::NodeRef;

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
            None if node.is("Load") => Category::Data,
            None if node.is("Store") || accesses_memory() => Category::Memory,
            None => Category::Unknown,
        }
    }

    /// Control, memory or data. Out of a tuple flows what the projection takes from it.
    pub fn of_edge(def: NodeRef, user: NodeRef) -> Self {
        let carrier = if user.is("Proj") || user.projection.is_some() { user } else { def };
        match Category::of(carrier) {
            Category::Control => Category::Control,
            _ if carrier.is_cfg => Category::Control,
            Category::Memory => Category::Memory,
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
