//! Where a function's pointers and integers are kept while it runs.

use gimli::{DwAte, Encoding, Expression, Operation};
use rustc_hash::FxHashMap;

use super::code::TableBuilder;
use super::entries::Entry;
use super::functions::{MAX_REFERENCES, span_of};
use super::lists::Lists;
use super::unit::{Position, Slice, Unit};
use crate::debuginfo::code_table::{Item, Name, Span, Variable};
use crate::debuginfo::source_frame::{VariableKind, VariableLocation};

/// What the locations in one function are relative to.
#[derive(Clone, Copy)]
pub struct Frame {
    code_base: u32,
    /// What `DW_OP_fbreg 0` means.
    frame_base: Option<VariableLocation>,
    encoding: Encoding,
}

#[derive(Clone, Copy)]
struct Declaration {
    name: Name,
    kind: VariableKind,
    line: Option<u32>,
}

pub struct VariableReader<'r, 'a> {
    units: &'r [Unit<'a>],
    declarations: FxHashMap<Position, Option<Declaration>>,
    types: FxHashMap<Position, Option<VariableKind>>,
    /// Of the variable at hand.
    locations: Vec<(Span, VariableLocation)>,
}

/// Longer expressions compute values that are long gone.
fn only_operation<'a>(expression: Expression<Slice<'a>>, encoding: Encoding) -> Option<Operation<Slice<'a>>> {
    let mut rest = expression.0;
    Operation::parse(&mut rest, encoding).ok().filter(|_| rest.is_empty())
}

impl Frame {
    pub fn of(function: Entry, code_base: u32) -> gimli::Result<Self> {
        let (encoding, base) = (function.unit.encoding, function.attribute(gimli::DW_AT_frame_base)?);
        let frame_base = match base.and_then(|base| only_operation(base.exprloc_value()?, encoding)) {
            Some(Operation::CallFrameCFA) => Some(VariableLocation::InFrame(0)),
            Some(Operation::Register { register }) => Some(VariableLocation::NearRegister(register.0, 0)),
            _ => None,
        };
        Ok(Frame { code_base, frame_base, encoding })
    }

    fn location(self, expression: Expression<Slice>) -> Option<VariableLocation> {
        use VariableLocation::{InFrame, NearRegister, Register};
        match (only_operation(expression, self.encoding)?, self.frame_base) {
            (Operation::Register { register }, _) => Some(Register(register.0)),
            (Operation::RegisterOffset { register, offset, .. }, _) => Some(NearRegister(register.0, offset)),
            (Operation::FrameOffset { offset }, Some(InFrame(_))) => Some(InFrame(offset)),
            (Operation::FrameOffset { offset }, Some(NearRegister(register, _))) => {
                Some(NearRegister(register, offset))
            }
            _ => None,
        }
    }
}

fn overlap(first: Span, second: Span) -> Option<Span> {
    let start = first.start.max(second.start);
    let length = u32::try_from(first.end().min(second.end()) - i64::from(start)).ok()?;
    (length != 0).then_some(Span { start, length })
}

impl<'r, 'a> VariableReader<'r, 'a> {
    pub fn new(units: &'r [Unit<'a>]) -> Self {
        VariableReader { units, declarations: FxHashMap::default(), types: FxHashMap::default(), locations: Vec::new() }
    }

    /// A parameter or local of a block that covers `block`. `None` if it is of another type, or nowhere to be had.
    pub fn read(
        &mut self,
        entry: Entry<'r, 'a>,
        block: &[Span],
        frame: Frame,
        lists: &mut Lists,
        table: &mut TableBuilder,
    ) -> gimli::Result<Option<Item<'_>>> {
        let Some(location) = entry.attribute(gimli::DW_AT_location)?.map(|it| it.value()) else { return Ok(None) };
        let Some(Declaration { name, kind, line }) = self.declaration(entry, table, 0)? else {
            return Ok(None);
        };
        let locations = &mut self.locations;
        locations.clear();
        if let Some(everywhere) = location.exprloc_value().and_then(|expression| frame.location(expression)) {
            locations.extend(block.iter().map(|&span| (span, everywhere)));
        }
        lists.locations(entry.unit, location, |range, expression| {
            if let Some((span, location)) = span_of(range, frame.code_base).zip(frame.location(expression)) {
                locations.extend(block.iter().filter_map(|&inside| Some((overlap(span, inside)?, location))));
            }
        })?;
        // A local whose line is unknown never counts as declared.
        let line = (entry.tag() == gimli::DW_TAG_variable).then_some(line.unwrap_or(u32::MAX));
        Ok((!locations.is_empty()).then(|| Item::Variable(Variable { name, kind, line }, locations[..].into())))
    }

    /// An inlined or cloned function's variables leave their name and type to the original's.
    fn declaration(
        &mut self,
        entry: Entry<'r, 'a>,
        table: &mut TableBuilder,
        steps: usize,
    ) -> gimli::Result<Option<Declaration>> {
        if let Some((name, ty)) = entry.value(gimli::DW_AT_name)?.zip(entry.reference(gimli::DW_AT_type)?) {
            let (kind, line) = (self.kind_of(ty, 0)?, entry.number(gimli::DW_AT_decl_line)?.map(|line| line as u32));
            return Ok(kind.and_then(|kind| Some(Declaration { name: table.name(entry.unit, name)?, kind, line })));
        }
        let Some(origin) = entry.origin()?.filter(|_| steps < MAX_REFERENCES) else { return Ok(None) };
        if let Some(&known) = self.declarations.get(&origin) {
            return Ok(known);
        }
        let declaration = self.declaration(Entry::at(self.units, origin)?, table, steps + 1)?;
        self.declarations.insert(origin, declaration);
        Ok(declaration)
    }

    fn kind_of(&mut self, position: Position, steps: usize) -> gimli::Result<Option<VariableKind>> {
        if let Some(&known) = self.types.get(&position) {
            return Ok(known);
        }
        let entry = Entry::at(self.units, position)?;
        let size = entry.number(gimli::DW_AT_byte_size)?.filter(|size| (1..=8).contains(size));
        let integer = |signed| size.map(|size| VariableKind::Integer { size: size as u8, signed });
        let encoding = entry.number(gimli::DW_AT_encoding)?.map(|encoding| DwAte(encoding as u8));
        let ty = match (entry.tag(), encoding, entry.reference(gimli::DW_AT_type)?) {
            (gimli::DW_TAG_pointer_type, ..) => Some(VariableKind::Pointer),
            (_, Some(gimli::DW_ATE_boolean), _) => Some(VariableKind::Boolean),
            (_, Some(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char), _) => integer(true),
            (_, Some(gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char), _) => integer(false),
            (
                gimli::DW_TAG_typedef
                | gimli::DW_TAG_const_type
                | gimli::DW_TAG_volatile_type
                | gimli::DW_TAG_enumeration_type,
                _,
                Some(underlying),
            ) if steps < MAX_REFERENCES => self.kind_of(underlying, steps + 1)?,
            _ => None,
        };
        self.types.insert(position, ty);
        Ok(ty)
    }
}
