//! A C++ class or enum as a source of layouts describes it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassDefinition {
    /// `None` for a scope of which only constants are known.
    pub size: Option<u64>,
    /// Names and offsets.
    pub bases: Vec<(String, u64)>,
    pub fields: Vec<FieldDefinition>,
    /// An enum's values; for a class, its constant members and the values of the enums declared in it.
    pub constants: Vec<(String, i64)>,
    /// Without DWARF, the fields and constants that a related release has, but this JVM's code doesn't show.
    #[serde(skip)]
    pub unconfirmed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldDefinition {
    pub name: String,
    pub offset: u64,
    /// A bit field's first bit, counted from the low end of the byte at `offset`, and its width.
    pub bits: Option<(u8, u8)>,
    pub ty: FieldType,
}

/// With typedefs and qualifiers removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FieldType {
    Bool,
    Integer {
        size: u8,
        signed: bool,
    },
    Float {
        size: u8,
    },
    Enum {
        name: String,
        size: u8,
        signed: bool,
    },
    Class(String),
    Pointer(Box<FieldType>),
    Array {
        element: Box<FieldType>,
        length: u64,
    },
    /// `void`, a function, or a pointer to a member.
    Opaque,
}
