//! Turns a class's entry into its definition.

use gimli::{AttributeValue, DwAte, Operation};

use super::entries::Entry;
use super::scan::Scopes;
use super::unit::{Position, Unit};
use crate::debuginfo::definition::{ClassDefinition, FieldDefinition, FieldType};

/// Types nest this deep only where the DWARF has a cycle.
const MAX_DEPTH: usize = 16;

pub fn read_class(units: &[Unit], scopes: &Scopes, entry: Entry, class: &mut ClassDefinition) -> gimli::Result<()> {
    class.size = entry.number(gimli::DW_AT_byte_size)?;
    Reader { units, scopes }.members(entry, 0, "", class, 0)
}

/// An enumerator or a constant member.
pub fn constant(entry: Entry) -> gimli::Result<Option<(String, i64)>> {
    let value = entry.value(gimli::DW_AT_const_value)?.and_then(|value| match value {
        AttributeValue::Sdata(value) => Some(value),
        other => Some(other.udata_value()? as i64),
    });
    let name = entry.name()?;
    Ok(value.filter(|_| !name.is_empty()).map(|value| (String::from_utf8_lossy(name).into_owned(), value)))
}

struct Reader<'r, 'a> {
    units: &'r [Unit<'a>],
    scopes: &'r Scopes<'r>,
}

impl<'r, 'a> Reader<'r, 'a> {
    /// The members of an unnamed struct or union join those of the class around it: `_value._int`.
    fn members(
        &self,
        of: Entry,
        base: u64,
        prefix: &str,
        class: &mut ClassDefinition,
        depth: usize,
    ) -> gimli::Result<()> {
        for member in of.children()? {
            let is_data = member.tag() == gimli::DW_TAG_member && !member.has(gimli::DW_AT_declaration);
            if !is_data && member.tag() != gimli::DW_TAG_inheritance {
                continue;
            }
            let Some((position, ty)) = self.underlying(member)? else { continue };
            let Some(offset) = location(member)?.map(|offset| base.wrapping_add(offset)) else { continue };
            if !is_data {
                class.bases.extend(self.scopes.name(position).map(|name| (name, offset)));
                continue;
            }
            let name = format!("{prefix}{}", String::from_utf8_lossy(member.name()?));
            if is_class(ty) && self.scopes.name(position).is_none() && depth < MAX_DEPTH / 4 {
                let prefix = if name == prefix { name } else { name + "." };
                self.members(ty, offset, &prefix, class, depth + 1)?;
                continue;
            }
            let (offset, bits) = match first_bit(member)? {
                Some((bit, width)) => (offset.wrapping_add(bit / 8), Some(((bit % 8) as u8, width as u8))),
                None => (offset, None),
            };
            class.fields.push(FieldDefinition { name, offset, bits, ty: self.field_type(member, 0)? });
        }
        Ok(())
    }

    /// The type of `entry`, behind its typedefs and qualifiers.
    fn underlying(&self, entry: Entry) -> gimli::Result<Option<(Position, Entry<'r, 'a>)>> {
        let mut reference = entry.reference(gimli::DW_AT_type)?;
        for _ in 0..MAX_DEPTH {
            let Some(position) = reference else { break };
            let ty = Entry::at(self.units, position)?;
            if !matches!(
                ty.tag(),
                gimli::DW_TAG_typedef
                    | gimli::DW_TAG_const_type
                    | gimli::DW_TAG_volatile_type
                    | gimli::DW_TAG_restrict_type
            ) {
                return Ok(Some((position, ty)));
            }
            reference = ty.reference(gimli::DW_AT_type)?;
        }
        Ok(None)
    }

    fn field_type(&self, of: Entry, depth: usize) -> gimli::Result<FieldType> {
        let Some((position, ty)) = self.underlying(of)?.filter(|_| depth < MAX_DEPTH) else {
            return Ok(FieldType::Opaque);
        };
        let size = ty.number(gimli::DW_AT_byte_size)?.unwrap_or(0) as u8;
        Ok(match ty.tag() {
            gimli::DW_TAG_base_type => match ty.number(gimli::DW_AT_encoding)?.map(|encoding| DwAte(encoding as u8)) {
                Some(gimli::DW_ATE_boolean) => FieldType::Bool,
                Some(gimli::DW_ATE_float) => FieldType::Float { size },
                Some(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char) => FieldType::Integer { size, signed: true },
                _ => FieldType::Integer { size, signed: false },
            },
            gimli::DW_TAG_enumeration_type => {
                let signed = matches!(self.field_type(ty, depth + 1)?, FieldType::Integer { signed: true, .. });
                match self.scopes.name(position) {
                    Some(name) => FieldType::Enum { name, size, signed },
                    None => FieldType::Integer { size, signed },
                }
            }
            gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type => {
                FieldType::Pointer(Box::new(self.field_type(ty, depth + 1)?))
            }
            gimli::DW_TAG_array_type => {
                let mut length = 1u64;
                for range in ty.children()? {
                    let after_last = range.number(gimli::DW_AT_upper_bound)?.map(|last| last.wrapping_add(1));
                    length = length.saturating_mul(range.number(gimli::DW_AT_count)?.or(after_last).unwrap_or(0));
                }
                FieldType::Array { element: Box::new(self.field_type(ty, depth + 1)?), length }
            }
            _ if is_class(ty) => self.scopes.name(position).map_or(FieldType::Opaque, FieldType::Class),
            _ => FieldType::Opaque,
        })
    }
}

/// A member's offset; `None` for a virtual base. DWARF 2, which clang writes for old macOS, has it in an expression.
fn location(member: Entry) -> gimli::Result<Option<u64>> {
    let Some(location) = member.attribute(gimli::DW_AT_data_member_location)? else { return Ok(Some(0)) };
    let Some(expression) = location.exprloc_value() else { return Ok(location.udata_value()) };
    Ok(match expression.operations(member.unit.encoding).next() {
        Ok(Some(Operation::PlusConstant { value })) => Some(value),
        _ => None,
    })
}

fn is_class(entry: Entry) -> bool {
    matches!(entry.tag(), gimli::DW_TAG_class_type | gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type)
}

/// A bit field's position after its member's location, and its width.
fn first_bit(member: Entry) -> gimli::Result<Option<(u64, u64)>> {
    let Some(width) = member.number(gimli::DW_AT_bit_size)? else { return Ok(None) };
    if let Some(bit) = member.number(gimli::DW_AT_data_bit_offset)? {
        return Ok(Some((bit, width)));
    }
    // The older form, which GCC uses for DWARF 4, counts from the high end of the storage unit.
    let older = member.number(gimli::DW_AT_byte_size)?.zip(member.number(gimli::DW_AT_bit_offset)?);
    Ok(older.and_then(|(size, before)| Some((size.checked_mul(8)?.checked_sub(before)?.checked_sub(width)?, width))))
}
