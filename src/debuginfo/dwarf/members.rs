//! Turns a class's entry into its definition.

use gimli::{AttributeValue, DwAt, Operation};

use super::scan::Scopes;
use super::unit::{Entry, Located, Unit};
use crate::debuginfo::definition::{ClassDefinition, FieldDefinition, FieldType};

/// Types nest this deep only where the DWARF has a cycle.
const MAX_DEPTH: usize = 16;

pub fn read_class(units: &[Unit], scopes: &Scopes, entry: &Located, class: &mut ClassDefinition) -> gimli::Result<()> {
    class.size = number(entry, gimli::DW_AT_byte_size);
    Reader { units, scopes }.members(entry, 0, "", class, 0)
}

/// An enumerator or a constant member.
pub fn constant(entry: &Located) -> Option<(String, i64)> {
    let value = match entry.attr_value_raw(gimli::DW_AT_const_value)? {
        AttributeValue::Sdata(value) => value,
        other => other.udata_value()? as i64,
    };
    Some((String::from_utf8_lossy(entry.name()?).into_owned(), value))
}

fn number(entry: &Entry, attribute: DwAt) -> Option<u64> {
    entry.attr(attribute)?.udata_value()
}

struct Reader<'r, 'a> {
    units: &'r [Unit<'a>],
    scopes: &'r Scopes<'r>,
}

impl<'r, 'a> Reader<'r, 'a> {
    /// The members of an unnamed struct or union join those of the class around it: `_value._int`.
    fn members(
        &self,
        of: &Located,
        base: u64,
        prefix: &str,
        class: &mut ClassDefinition,
        depth: usize,
    ) -> gimli::Result<()> {
        for member in of.children()? {
            let is_data = member.tag() == gimli::DW_TAG_member && !member.has_attr(gimli::DW_AT_declaration);
            if !is_data && member.tag() != gimli::DW_TAG_inheritance {
                continue;
            }
            let Some(ty) = self.underlying(&member)? else { continue };
            let Some(offset) = location(&member).map(|offset| base.wrapping_add(offset)) else { continue };
            if !is_data {
                class.bases.extend(self.scopes.name(ty.position()).map(|name| (name, offset)));
                continue;
            }
            let name = format!("{prefix}{}", String::from_utf8_lossy(member.name().unwrap_or_default()));
            if is_class(&ty) && self.scopes.name(ty.position()).is_none() && depth < MAX_DEPTH / 4 {
                let prefix = if name == prefix { name } else { name + "." };
                self.members(&ty, offset, &prefix, class, depth + 1)?;
                continue;
            }
            let (offset, bits) = match first_bit(&member) {
                Some((bit, width)) => (offset.wrapping_add(bit / 8), Some(((bit % 8) as u8, width as u8))),
                None => (offset, None),
            };
            class.fields.push(FieldDefinition { name, offset, bits, ty: self.field_type(&member, 0)? });
        }
        Ok(())
    }

    /// The type of `entry`, behind its typedefs and qualifiers.
    fn underlying(&self, entry: &Located) -> gimli::Result<Option<Located<'r, 'a>>> {
        let type_of = |entry: &Located| entry.unit.target(entry.attr_value(gimli::DW_AT_type)?);
        let mut reference = type_of(entry);
        for _ in 0..MAX_DEPTH {
            let Some(position) = reference else { break };
            let ty = Located::at(self.units, position)?;
            if !matches!(
                ty.tag(),
                gimli::DW_TAG_typedef
                    | gimli::DW_TAG_const_type
                    | gimli::DW_TAG_volatile_type
                    | gimli::DW_TAG_restrict_type
            ) {
                return Ok(Some(ty));
            }
            reference = type_of(&ty);
        }
        Ok(None)
    }

    fn field_type(&self, of: &Located, depth: usize) -> gimli::Result<FieldType> {
        let Some(ty) = self.underlying(of)?.filter(|_| depth < MAX_DEPTH) else { return Ok(FieldType::Opaque) };
        let size = number(&ty, gimli::DW_AT_byte_size).unwrap_or(0) as u8;
        Ok(match ty.tag() {
            gimli::DW_TAG_base_type => match ty.attr_value(gimli::DW_AT_encoding) {
                Some(AttributeValue::Encoding(gimli::DW_ATE_boolean)) => FieldType::Bool,
                Some(AttributeValue::Encoding(gimli::DW_ATE_float)) => FieldType::Float { size },
                Some(AttributeValue::Encoding(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char)) => {
                    FieldType::Integer { size, signed: true }
                }
                _ => FieldType::Integer { size, signed: false },
            },
            gimli::DW_TAG_enumeration_type => {
                let signed = matches!(self.field_type(&ty, depth + 1)?, FieldType::Integer { signed: true, .. });
                match self.scopes.name(ty.position()) {
                    Some(name) => FieldType::Enum { name, size, signed },
                    None => FieldType::Integer { size, signed },
                }
            }
            gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type => {
                FieldType::Pointer(Box::new(self.field_type(&ty, depth + 1)?))
            }
            gimli::DW_TAG_array_type => {
                let length = |range: &Entry| {
                    number(range, gimli::DW_AT_count)
                        .or(number(range, gimli::DW_AT_upper_bound).map(|last| last.wrapping_add(1)))
                };
                let ranges = ty.children()?;
                let length = ranges.iter().fold(1, |all: u64, range| all.saturating_mul(length(range).unwrap_or(0)));
                FieldType::Array { element: Box::new(self.field_type(&ty, depth + 1)?), length }
            }
            _ if is_class(&ty) => self.scopes.name(ty.position()).map_or(FieldType::Opaque, FieldType::Class),
            _ => FieldType::Opaque,
        })
    }
}

/// A member's offset; `None` for a virtual base. DWARF 2, which clang writes for old macOS, has it in an expression.
fn location(member: &Located) -> Option<u64> {
    let Some(location) = member.attr(gimli::DW_AT_data_member_location) else { return Some(0) };
    let Some(expression) = location.exprloc_value() else { return location.udata_value() };
    match expression.operations(member.unit.header.encoding()).next() {
        Ok(Some(Operation::PlusConstant { value })) => Some(value),
        _ => None,
    }
}

fn is_class(entry: &Entry) -> bool {
    matches!(entry.tag(), gimli::DW_TAG_class_type | gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type)
}

/// A bit field's position after its member's location, and its width.
fn first_bit(member: &Entry) -> Option<(u64, u64)> {
    let width = number(member, gimli::DW_AT_bit_size)?;
    if let Some(bit) = number(member, gimli::DW_AT_data_bit_offset) {
        return Some((bit, width));
    }
    // The older form, which GCC uses for DWARF 4, counts from the high end of the storage unit.
    let storage = number(member, gimli::DW_AT_byte_size)?.checked_mul(8)?;
    Some((storage.checked_sub(number(member, gimli::DW_AT_bit_offset)?)?.checked_sub(width)?, width))
}
