//! HotSpot's categories of types, by which `dump_bfs` filters nodes and IGV colours them.

use crate::model::{Graph, NodeRef, Type, TypeKind};

/// A set of HotSpot's type categories.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Categories(u8);

impl Categories {
    pub const CONTROL: Self = Self(1);
    pub const DATA: Self = Self(2);
    pub const MEMORY: Self = Self(4);
    pub const OTHER: Self = Self(8);
    pub const MIXED: Self = Self(16);
    pub const ALL: Self = Self(31);

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn of_scalar(ty: &Type) -> Self {
        match ty.kind {
            TypeKind::Control => Self::CONTROL,
            TypeKind::Memory => Self::MEMORY,
            TypeKind::Top | TypeKind::Bottom | TypeKind::Abio => Self::OTHER,
            _ => Self::DATA,
        }
    }

    /// A tuple has those of its fields, and is mixed if they differ.
    pub fn of(graph: &Graph, ty: &Type) -> Self {
        let TypeKind::Tuple(fields) = &ty.kind else { return Self::of_scalar(ty) };
        let all = fields.iter().map(|&field| Self::of_scalar(graph.ty(field))).fold(Self::default(), Self::with);
        if all.0.count_ones() > 1 { all.with(Self::MIXED) } else { all }
    }

    /// Whether the node's type is known, and has one of these categories.
    pub fn describes(self, node: NodeRef) -> bool {
        node.bottom_type().is_some_and(|ty| self.meets(Self::of(node.graph, ty)))
    }

    /// `None` if the answer depends on a type that isn't known.
    pub fn accepts(self, node: NodeRef) -> Option<bool> {
        if self == Self::ALL || (self.meets(Self::CONTROL) && node.is_cfg) {
            return Some(true);
        }
        if self.is_empty() {
            return Some(false);
        }
        node.ty.is_ok().then(|| self.describes(node))
    }
}
