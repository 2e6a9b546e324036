//! Where a function's variables are kept while it executes one address.

use gimli::{AttributeValue, DwAt, EntriesTreeNode, Expression, Operation, UnitOffset, UnitRef};

use super::unit::{Entry, Slice};
use crate::debuginfo::{Place, SourceVariable, VariableKind};

/// Blocks and typedefs nest this deep only in damaged DWARF.
const MAX_DEPTH: usize = 64;

/// The pointers and whole numbers of `scope`, which is `function` or a call inlined into it, at `address` on source line `line`.
pub fn in_scope(
    unit: UnitRef<Slice>,
    function: UnitOffset,
    scope: UnitOffset,
    address: u64,
    line: u32,
) -> gimli::Result<Vec<SourceVariable>> {
    let frame_base = unit.entry(function)?.attr_value(gimli::DW_AT_frame_base);
    let mut search = Search { unit, address, line, frame_base: None, found: Vec::new() };
    search.frame_base = frame_base.and_then(|base| search.operation(base));
    search.scope(unit.entries_tree(Some(scope))?.root()?, 0)?;
    Ok(search.found)
}

struct Search<'u, 'a> {
    unit: UnitRef<'u, Slice<'a>>,
    address: u64,
    line: u32,
    frame_base: Option<Operation<Slice<'a>>>,
    found: Vec<SourceVariable>,
}

impl<'a> Search<'_, 'a> {
    fn scope(&mut self, scope: EntriesTreeNode<Slice<'a>>, depth: usize) -> gimli::Result<()> {
        let mut children = scope.children();
        while let Some(child) = children.next()? {
            match child.entry().tag() {
                gimli::DW_TAG_lexical_block if depth < MAX_DEPTH && self.is_inside(child.entry())? => {
                    self.scope(child, depth + 1)?;
                }
                gimli::DW_TAG_formal_parameter => self.found.extend(self.variable(child.entry())),
                gimli::DW_TAG_variable if self.is_declared(child.entry()) => {
                    self.found.extend(self.variable(child.entry()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn is_inside(&self, block: &Entry<'a>) -> gimli::Result<bool> {
        let mut ranges = self.unit.die_ranges(block)?;
        while let Some(range) = ranges.next()? {
            if (range.begin..range.end).contains(&self.address) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Until its declaration has run, a local's slot holds whatever an earlier call left there.
    fn is_declared(&self, local: &Entry<'a>) -> bool {
        let line = self.inherited(local, gimli::DW_AT_decl_line).and_then(|line| line.udata_value());
        line.is_some_and(|line| line < self.line.into())
    }

    /// An inlined or cloned function's variables leave their name and type to the original's.
    fn inherited(&self, entry: &Entry<'a>, name: DwAt) -> Option<AttributeValue<Slice<'a>>> {
        entry
            .attr_value(name)
            .or_else(|| self.follow(entry.attr_value(gimli::DW_AT_abstract_origin)?)?.attr_value(name))
    }

    fn follow(&self, reference: AttributeValue<Slice<'a>>) -> Option<Entry<'a>> {
        let offset = match reference {
            AttributeValue::UnitRef(offset) => offset,
            AttributeValue::DebugInfoRef(offset) => offset.to_unit_offset(&self.unit.header)?,
            _ => return None,
        };
        self.unit.entry(offset).ok()
    }

    fn kind(&self, variable: &Entry<'a>) -> Option<VariableKind> {
        let first = self.follow(self.inherited(variable, gimli::DW_AT_type)?);
        let types = std::iter::successors(first, |ty| self.follow(ty.attr_value(gimli::DW_AT_type)?));
        let is_alias = |ty: &Entry| {
            matches!(ty.tag(), gimli::DW_TAG_typedef | gimli::DW_TAG_const_type | gimli::DW_TAG_enumeration_type)
        };
        let Some(ty) = types.take(MAX_DEPTH).find(|ty| !is_alias(ty)) else { return Some(VariableKind::Unknown) };
        let size = || ty.attr_value(gimli::DW_AT_byte_size)?.u8_value().filter(|size| (1..=8).contains(size));
        Some(match (ty.tag(), ty.attr_value(gimli::DW_AT_encoding)) {
            (gimli::DW_TAG_pointer_type, _) => VariableKind::Pointer,
            (_, Some(AttributeValue::Encoding(gimli::DW_ATE_boolean))) => VariableKind::Boolean,
            (_, Some(AttributeValue::Encoding(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char))) => {
                VariableKind::Integer { size: size()?, signed: true }
            }
            (_, Some(AttributeValue::Encoding(gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char))) => {
                VariableKind::Integer { size: size()?, signed: false }
            }
            _ => return None,
        })
    }

    fn variable(&self, variable: &Entry<'a>) -> Option<SourceVariable> {
        let kind = self.kind(variable)?;
        let place = match (self.operation(variable.attr_value(gimli::DW_AT_location)?)?, &self.frame_base) {
            (Operation::Register { register }, _) => Place::Register(register.0),
            (Operation::RegisterOffset { register, offset, .. }, _) => Place::NearRegister(register.0, offset),
            (Operation::FrameOffset { offset }, Some(Operation::CallFrameCFA)) => Place::InFrame(offset),
            (Operation::FrameOffset { offset }, Some(Operation::Register { register })) => {
                Place::NearRegister(register.0, offset)
            }
            _ => return None,
        };
        let name = self.unit.attr_string(self.inherited(variable, gimli::DW_AT_name)?).ok()?;
        Some(SourceVariable { name: name.to_string_lossy().into_owned(), kind, place })
    }

    /// The location at the address, if it is a single operation. Longer ones compute values that are long gone.
    fn operation(&self, location: AttributeValue<Slice<'a>>) -> Option<Operation<Slice<'a>>> {
        let mut operations = self.expression(location)?.operations(self.unit.encoding());
        let first = operations.next().ok()??;
        operations.next().ok()?.is_none().then_some(first)
    }

    fn expression(&self, location: AttributeValue<Slice<'a>>) -> Option<Expression<Slice<'a>>> {
        if let Some(expression) = location.exprloc_value() {
            return Some(expression);
        }
        let mut list = self.unit.attr_locations(location).ok()??;
        let mut entries = std::iter::from_fn(|| list.next().ok()?);
        Some(entries.find(|entry| (entry.range.begin..entry.range.end).contains(&self.address))?.data)
    }
}
