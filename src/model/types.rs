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
