//! Takes a number out of the bytes that hold it.

use super::definition::{FieldDefinition, FieldType};

/// Where a value's bits lie in a little-endian word.
#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    first: u8,
    width: u8,
    signed: bool,
}

impl Scalar {
    pub fn of(field: &FieldDefinition) -> Option<Self> {
        Self::new(&field.ty, field.bits)
    }

    /// One that is no bit field.
    pub fn of_type(ty: &FieldType) -> Option<Self> {
        Self::new(ty, None)
    }

    fn new(ty: &FieldType, bits: Option<(u8, u8)>) -> Option<Self> {
        let (size, signed) = match *ty {
            FieldType::Integer { size, signed } | FieldType::Enum { size, signed, .. } => (size, signed),
            FieldType::Float { size } => (size, false),
            FieldType::Bool => (1, false),
            FieldType::Pointer(_) => (8, false),
            _ => return None,
        };
        let (first, width) = bits.unwrap_or((0, size.saturating_mul(8)));
        (width > 0 && first.saturating_add(width) <= 64).then_some(Scalar { first, width, signed })
    }

    /// In bytes.
    pub fn size(self) -> usize {
        (self.first + self.width).div_ceil(8).into()
    }

    /// With its sign, if it has one.
    pub fn value(self, word: u64) -> i64 {
        let (at_top, unused) = (word << (64 - self.first - self.width), 64 - self.width);
        if self.signed { at_top as i64 >> unused } else { (at_top >> unused) as i64 }
    }
}
