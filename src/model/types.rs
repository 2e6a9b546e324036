//! A value of C2's type lattice: its facts, and HotSpot's text for it.

use std::fmt;

use super::{Text, table_id};

table_id! {
    /// A position in `Graph::types`. A type's parts come before it.
    TypeId
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    /// For display only. Different types may print alike, as 0.0 and 1e-7 do.
    pub text: Text,
    pub kind: TypeKind,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// A content of `None` is not known: a snapshot has withheld it, or is of a version that didn't store it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Top,
    Bottom,
    Control,
    Abio,
    Memory,
    Int(Option<IntegerType>),
    Long(Option<IntegerType>),
    HalfFloat(Option<FloatType>),
    Float(Option<FloatType>),
    Double(Option<FloatType>),
    Pointer(Option<Box<PointerType>>),
    /// With the pointer that it compresses.
    NarrowPointer(Option<TypeId>),
    Vector(Option<VectorType>),
    Tuple(Vec<TypeId>),
    /// The second half of a long or a double.
    Half,
    ReturnAddress,
    Other,
}

/// An int or a long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerType {
    /// It is empty when `lo > hi`.
    pub lo: i64,
    pub hi: i64,
    /// How often C2 has widened the range.
    pub widen: Option<u8>,
    /// `None` before JDK 26.
    pub unsigned: Option<UnsignedFacts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnsignedFacts {
    pub lo: u64,
    pub hi: u64,
    /// The bits that are known to be 0.
    pub zeros: u64,
    pub ones: u64,
}

impl IntegerType {
    pub fn range(lo: i64, hi: i64) -> Self {
        IntegerType { lo, hi, widen: None, unsigned: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    Top,
    /// Its bits, which tell 0.0 from -0.0 and one NaN from another.
    Constant(u64),
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PointerType {
    pub target: PointerTarget,
    pub nullness: Nullness,
    /// `None` if a snapshot has withheld it.
    pub offset: Option<Offset>,
    /// `java/lang/String`
    pub class: Option<String>,
    pub interfaces: Vec<String>,
    /// No subclass will do.
    pub is_exact: bool,
    /// The address of a constant's `ciObject` or `ciMetadata`, or a raw constant itself.
    pub constant: Option<u64>,
    /// The allocation that escape analysis has tied it to.
    pub instance_id: Option<Bounded>,
    /// What the profile suggests.
    pub speculative: Option<TypeId>,
    /// Of an array, or of an array's class.
    pub element: Option<TypeId>,
    /// Of an array.
    pub length: Option<TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointerTarget {
    Anything,
    Raw,
    /// An instance or an array.
    Object,
    Instance,
    Array,
    Metadata,
    Klass,
}

/// `TypePtr::PTR`, under its own names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nullness {
    TopPtr,
    AnyNull,
    Constant,
    Null,
    NotNull,
    BotPtr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Offset {
    Top,
    Bytes(i64),
    Any,
}

/// A number, or the top of its lattice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bounded {
    Top,
    Value(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub length: u32,
    /// As in a method's signature: `I`, `J`, `F`.
    pub element: Option<char>,
    pub is_mask: bool,
}

impl PointerTarget {
    pub fn name(self) -> &'static str {
        match self {
            PointerTarget::Anything => "anything",
            PointerTarget::Raw => "raw",
            PointerTarget::Object => "object",
            PointerTarget::Instance => "instance",
            PointerTarget::Array => "array",
            PointerTarget::Metadata => "metadata",
            PointerTarget::Klass => "klass",
        }
    }
}

impl Nullness {
    pub fn name(self) -> &'static str {
        match self {
            Nullness::TopPtr => "TopPTR",
            Nullness::AnyNull => "AnyNull",
            Nullness::Constant => "Constant",
            Nullness::Null => "Null",
            Nullness::NotNull => "NotNull",
            Nullness::BotPtr => "BotPTR",
        }
    }
}

impl TypeKind {
    pub fn name(&self) -> &'static str {
        match self {
            TypeKind::Top => "top",
            TypeKind::Bottom => "bottom",
            TypeKind::Control => "control",
            TypeKind::Abio => "abio",
            TypeKind::Memory => "memory",
            TypeKind::Int(_) => "int",
            TypeKind::Long(_) => "long",
            TypeKind::Float(_) => "float",
            TypeKind::Double(_) => "double",
            TypeKind::Pointer(_) => "pointer",
            TypeKind::NarrowPointer(_) => "narrow_pointer",
            TypeKind::Vector(_) => "vector",
            TypeKind::Tuple(_) => "tuple",
            TypeKind::HalfFloat(_) | TypeKind::Half | TypeKind::ReturnAddress | TypeKind::Other => "other",
        }
    }

    pub fn integer(&self) -> Option<IntegerType> {
        match *self {
            TypeKind::Int(integer) | TypeKind::Long(integer) => integer,
            _ => None,
        }
    }

    /// The bounds of an int or a long.
    pub fn range(&self) -> Option<(i64, i64)> {
        self.integer().map(|integer| (integer.lo, integer.hi))
    }

    /// The value of an int or long constant.
    pub fn constant(&self) -> Option<i64> {
        self.range().filter(|(lo, hi)| lo == hi).map(|(value, _)| value)
    }

    /// The bits of a floating-point constant.
    pub fn float_bits(&self) -> Option<u64> {
        match *self {
            TypeKind::HalfFloat(Some(FloatType::Constant(bits)))
            | TypeKind::Float(Some(FloatType::Constant(bits)))
            | TypeKind::Double(Some(FloatType::Constant(bits))) => Some(bits),
            _ => None,
        }
    }

    pub fn pointer(&self) -> Option<&PointerType> {
        match self {
            TypeKind::Pointer(pointer) => pointer.as_deref(),
            _ => None,
        }
    }

    /// The types that it is made of.
    pub fn parts_mut(&mut self) -> Vec<&mut TypeId> {
        match self {
            TypeKind::Tuple(fields) => fields.iter_mut().collect(),
            TypeKind::NarrowPointer(pointer) => pointer.iter_mut().collect(),
            TypeKind::Pointer(Some(pointer)) => {
                let PointerType { speculative, element, length, .. } = &mut **pointer;
                speculative.iter_mut().chain(element).chain(length).collect()
            }
            _ => Vec::new(),
        }
    }
}
