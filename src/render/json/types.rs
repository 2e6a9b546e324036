//! A value of C2's type lattice.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Address, Int64};
use crate::model::{Bounded, Graph, Offset, TypeId, TypeKind};

/// Enough for an array of three dimensions. Deeper parts have their text, and no parts of their own.
const MAX_DEPTH: u32 = 6;

/// A key is missing where the type has no such thing, or a snapshot doesn't hold it.
#[derive(Clone, Default, PartialEq, Hash, Serialize, JsonSchema)]
pub struct TypeView {
    /// As HotSpot prints it.
    pub text: String,
    /// top, bottom, control, abio, memory, int, long, float, double, pointer, narrow_pointer, vector, tuple or other
    pub kind: &'static str,
    /// The lower bound of an int or a long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lo: Option<Int64>,
    /// Its upper bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hi: Option<Int64>,
    /// How often C2 has widened the range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widen: Option<u8>,
    /// From JDK 26 on, the lower bound as an unsigned number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsigned_lo: Option<Int64>,
    /// The upper bound as an unsigned number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsigned_hi: Option<Int64>,
    /// From JDK 26 on, the bits that are known to be 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zeros: Option<Int64>,
    /// The bits that are known to be 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ones: Option<Int64>,
    /// The bits of a floating-point constant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bits: Option<Int64>,
    /// Of a pointer: anything, raw, object, instance, array, metadata or klass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points_to: Option<&'static str>,
    /// TopPTR, AnyNull, Constant, Null, NotNull or BotPTR.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nullness: Option<&'static str>,
    /// In bytes, or `top` or `any`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<NumberOrWord>,
    /// The Java class that a pointer leads to: `java.lang.String`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub klass: Option<String>,
    /// The interfaces that it promises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interfaces: Option<Vec<String>>,
    /// Whether no subclass will do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<bool>,
    /// The address of a constant pointer's `ciObject` or `ciMetadata`, or a raw constant itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant: Option<Address>,
    /// The allocation that escape analysis has tied it to, or `top`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance_id: Option<NumberOrWord>,
    /// What the profile suggests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speculative: Option<Box<TypeView>>,
    /// The type of an array's elements.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<Box<TypeView>>,
    /// The type of an array's length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<Box<TypeView>>,
    /// The pointer that a narrow one compresses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wide: Option<Box<TypeView>>,
    /// How many elements a vector has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lanes: Option<u32>,
    /// Their type, as in a signature: `I`, `J`, `F`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane_type: Option<char>,
    /// Whether a vector is a mask.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask: Option<bool>,
    /// The parts of a tuple.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<TypeView>>,
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum NumberOrWord {
    Number(i64),
    Word(&'static str),
}

impl TypeView {
    pub fn new(graph: &Graph, id: TypeId) -> Self {
        Self::at_depth(graph, id, 0)
    }

    fn at_depth(graph: &Graph, id: TypeId, depth: u32) -> Self {
        let ty = graph.ty(id);
        let part =
            |id: Option<TypeId>| Some(Box::new(Self::at_depth(graph, id.filter(|_| depth < MAX_DEPTH)?, depth + 1)));
        let (integer, pointer) = (ty.kind.integer(), ty.kind.pointer());
        let unsigned = integer.and_then(|integer| integer.unsigned);
        let view = TypeView {
            text: ty.text.to_string(),
            kind: ty.kind.name(),
            lo: integer.map(|it| it.lo.into()),
            hi: integer.map(|it| it.hi.into()),
            widen: integer.and_then(|it| it.widen),
            unsigned_lo: unsigned.map(|it| it.lo.into()),
            unsigned_hi: unsigned.map(|it| it.hi.into()),
            zeros: unsigned.map(|it| it.zeros.into()),
            ones: unsigned.map(|it| it.ones.into()),
            bits: ty.kind.float_bits().map(Int64::from),
            ..TypeView::default()
        };
        match (&ty.kind, pointer) {
            (_, Some(pointer)) => TypeView {
                points_to: Some(pointer.target.name()),
                nullness: Some(pointer.nullness.name()),
                offset: pointer.offset.map(|offset| match offset {
                    Offset::Top => NumberOrWord::Word("top"),
                    Offset::Bytes(bytes) => NumberOrWord::Number(bytes),
                    Offset::Any => NumberOrWord::Word("any"),
                }),
                klass: pointer.class.as_ref().map(|name| name.replace('/', ".")),
                interfaces: Some(pointer.interfaces.iter().map(|name| name.replace('/', ".")).collect()),
                exact: Some(pointer.is_exact),
                constant: pointer.constant.map(Address::from),
                instance_id: pointer.instance_id.map(|id| match id {
                    Bounded::Top => NumberOrWord::Word("top"),
                    Bounded::Value(id) => NumberOrWord::Number(id),
                }),
                speculative: part(pointer.speculative),
                element: part(pointer.element),
                length: part(pointer.length),
                ..view
            },
            (&TypeKind::NarrowPointer(wide), _) => TypeView { wide: part(wide), ..view },
            (TypeKind::Vector(Some(vector)), _) => {
                TypeView { lanes: Some(vector.length), lane_type: vector.element, mask: Some(vector.is_mask), ..view }
            }
            // C2 puts no tuple inside another type.
            (TypeKind::Tuple(fields), _) if depth == 0 => {
                TypeView { fields: Some(fields.iter().map(|&field| Self::at_depth(graph, field, 1)).collect()), ..view }
            }
            _ => view,
        }
    }
}
