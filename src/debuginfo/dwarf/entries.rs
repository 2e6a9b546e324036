//! Steps through a unit's entries, and reads of each only the attributes that are asked for.

use std::sync::LazyLock;

use gimli::{Attribute, AttributeValue, DwAt, DwTag, EntriesRaw, LittleEndian, Reader};

use super::abbreviations::{Abbreviation, Place};
use super::unit::{Position, Slice, Unit};

pub type Value<'a> = AttributeValue<Slice<'a>>;

/// gimli asks for a table even to read a value.
static NO_ABBREVIATIONS: LazyLock<gimli::Abbreviations> = LazyLock::new(Default::default);

#[derive(Clone, Copy)]
pub struct Entries<'u, 'a> {
    unit: &'u Unit<'a>,
    /// From the next entry to the unit's end.
    rest: Slice<'a>,
}

#[derive(Clone, Copy)]
pub struct Entry<'u, 'a> {
    pub unit: &'u Unit<'a>,
    abbreviation: &'u Abbreviation,
    /// From the values of its attributes to the unit's end.
    values: Slice<'a>,
}

impl<'u, 'a> Entries<'u, 'a> {
    pub fn from(unit: &'u Unit<'a>, offset: usize) -> gimli::Result<Self> {
        let rest = unit.bytes.get(offset..).ok_or(gimli::Error::OffsetOutOfBounds(offset as u64))?;
        Ok(Entries { unit, rest: Slice::new(rest, LittleEndian) })
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn position(&self) -> Position {
        self.unit.position(self.unit.bytes.len() - self.rest.len())
    }

    /// `None` at the end of a list of children.
    #[inline(always)]
    pub fn next(&mut self) -> gimli::Result<Option<Entry<'u, 'a>>> {
        let code = match self.rest.first() {
            None => return Ok(None),
            // gimli's function is not inlined.
            Some(0..0x80) => self.rest.read_u8()?.into(),
            Some(_) => self.rest.read_uleb128()?,
        };
        if code == 0 {
            return Ok(None);
        }
        let entry = Entry { unit: self.unit, abbreviation: self.unit.abbreviations.get(code)?, values: self.rest };
        self.rest = entry.bytes_at(entry.abbreviation.end)?;
        Ok(Some(entry))
    }

    /// Its children must have been read or skipped up to this one.
    #[inline(always)]
    pub fn next_child(&mut self, parent: Entry) -> gimli::Result<Option<Entry<'u, 'a>>> {
        if parent.has_children() { self.next() } else { Ok(None) }
    }

    /// Those of the entry that has just been read. GCC says where its sibling is, and clang doesn't.
    #[inline(always)]
    pub fn skip_children(&mut self, entry: Entry<'u, 'a>) -> gimli::Result<()> {
        if !entry.has_children() {
            return Ok(());
        }
        if let Some(AttributeValue::UnitRef(sibling)) = entry.value(gimli::DW_AT_sibling)?
            && let Some(rest) = self.unit.bytes.get(sibling.0..).filter(|rest| rest.len() < self.rest.len())
        {
            self.rest = Slice::new(rest, LittleEndian);
            return Ok(());
        }
        self.step_over_children()
    }

    fn step_over_children(&mut self) -> gimli::Result<()> {
        let mut depth = 1usize;
        while depth != 0 && !self.is_empty() {
            match self.next()? {
                Some(child) => depth += usize::from(child.has_children()),
                None => depth -= 1,
            }
        }
        Ok(())
    }
}

impl<'u, 'a> Entry<'u, 'a> {
    pub fn at(units: &'u [Unit<'a>], position: Position) -> gimli::Result<Self> {
        let (unit, offset) = Unit::holding(units, position)?;
        Entries::from(unit, offset)?.next()?.ok_or(gimli::Error::NoEntryAtGivenOffset(offset as u64))
    }

    pub fn tag(self) -> DwTag {
        self.abbreviation.tag
    }

    pub fn has_children(self) -> bool {
        self.abbreviation.has_children
    }

    /// Those that follow its attributes: its children, if it has any.
    pub fn following(self) -> gimli::Result<Entries<'u, 'a>> {
        Ok(Entries { unit: self.unit, rest: self.bytes_at(self.abbreviation.end)? })
    }

    pub fn children(self) -> gimli::Result<Vec<Self>> {
        let (mut entries, mut children) = (self.following()?, Vec::new());
        while let Some(child) = entries.next_child(self)? {
            entries.skip_children(child)?;
            children.push(child);
        }
        Ok(children)
    }

    #[inline(always)]
    pub fn has(self, name: DwAt) -> bool {
        self.unit.abbreviations.place(self.abbreviation, name).is_some()
    }

    #[inline(always)]
    pub fn attribute(self, name: DwAt) -> gimli::Result<Option<Attribute<Slice<'a>>>> {
        let Some(place) = self.unit.abbreviations.place(self.abbreviation, name) else { return Ok(None) };
        let specification = self.unit.abbreviations.attributes(self.abbreviation)[usize::from(place.index)];
        self.reader(self.bytes_at(place)?).read_attribute_inline(specification).map(Some)
    }

    /// By its form alone.
    #[inline(always)]
    pub fn value(self, name: DwAt) -> gimli::Result<Option<Value<'a>>> {
        let Some(attribute) = self.attribute(name)? else { return Ok(None) };
        Ok(Some(attribute.raw_value()))
    }

    #[inline(always)]
    pub fn number(self, name: DwAt) -> gimli::Result<Option<u64>> {
        let Some(value) = self.value(name)? else { return Ok(None) };
        Ok(value.udata_value())
    }

    #[inline(always)]
    pub fn reference(self, name: DwAt) -> gimli::Result<Option<Position>> {
        let Some(value) = self.value(name)? else { return Ok(None) };
        Ok(self.unit.target(value))
    }

    /// The abstract instance or the declaration, which has what this entry leaves out.
    #[inline(always)]
    pub fn origin(self) -> gimli::Result<Option<Position>> {
        match self.has(gimli::DW_AT_abstract_origin) {
            true => self.reference(gimli::DW_AT_abstract_origin),
            false => self.reference(gimli::DW_AT_specification),
        }
    }

    /// Empty if it has none.
    pub fn name(self) -> gimli::Result<&'a [u8]> {
        Ok(self.value(gimli::DW_AT_name)?.and_then(|name| self.unit.string(name)).unwrap_or_default())
    }

    #[inline(always)]
    fn reader(self, bytes: Slice<'a>) -> EntriesRaw<'static, Slice<'a>> {
        EntriesRaw::new(bytes, self.unit.encoding, &NO_ABBREVIATIONS, gimli::UnitOffset(0))
    }

    #[inline(always)]
    fn bytes_at(self, place: Place) -> gimli::Result<Slice<'a>> {
        let mut bytes = self.values;
        bytes.skip(place.offset.into())?;
        if place.sized != place.index {
            let (mut reader, attributes) = (self.reader(bytes), self.unit.abbreviations.attributes(self.abbreviation));
            reader.skip_attributes(&attributes[place.sized.into()..place.index.into()])?;
            bytes.skip(reader.next_offset().0)?;
        }
        Ok(bytes)
    }
}
