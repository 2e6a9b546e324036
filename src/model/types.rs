//! A value of C2's type lattice: HotSpot's text for it, and the facts that analyses need.

use serde::{Deserialize, Serialize};

use super::{Text, table_id};

table_id! {
    /// A position in `Graph::types`.
    TypeId
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Type {
    pub text: Text,
    pub kind: TypeKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TypeKind {
    Top,
    Bottom,
    Control,
    Abio,
    Memory,
    /// Empty when `lo > hi`.
    Int {
        lo: i64,
        hi: i64,
    },
    Long {
        lo: i64,
        hi: i64,
    },
    Float,
    Double,
    Pointer,
    NarrowPointer,
    Vector,
    Tuple(Vec<TypeId>),
    Other,
}

impl TypeKind {
    pub fn name(&self) -> &'static str {
        match self {
            TypeKind::Top => "top",
            TypeKind::Bottom => "bottom",
            TypeKind::Control => "control",
            TypeKind::Abio => "abio",
            TypeKind::Memory => "memory",
            TypeKind::Int { .. } => "int",
            TypeKind::Long { .. } => "long",
            TypeKind::Float => "float",
            TypeKind::Double => "double",
            TypeKind::Pointer => "pointer",
            TypeKind::NarrowPointer => "narrow_pointer",
            TypeKind::Vector => "vector",
            TypeKind::Tuple(_) => "tuple",
            TypeKind::Other => "other",
        }
    }

    /// The bounds of an int or a long.
    pub fn range(&self) -> Option<(i64, i64)> {
        match *self {
            TypeKind::Int { lo, hi } | TypeKind::Long { lo, hi } => Some((lo, hi)),
            _ => None,
        }
    }

    /// The value of an int or long constant.
    pub fn constant(&self) -> Option<i64> {
        self.range().filter(|(lo, hi)| lo == hi).map(|(value, _)| value)
    }
}
