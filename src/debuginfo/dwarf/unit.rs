//! One compilation unit, parsed no further than its header.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::sync::Arc;

use gimli::{AttributeValue, DebugAddr, DebugAddrBase, DebugStrOffsetsBase, EndianSlice, LittleEndian};

use super::abbreviations::Abbreviations;
use super::entries::{Entries, Entry};
use crate::debuginfo::object_file::ObjectFile;

pub type Slice<'a> = EndianSlice<'a, LittleEndian>;

/// An entry's offset in `.debug_info`, counted as if a supplement's came first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(usize);

/// The error of a reference to a unit that is not at hand.
pub const OUT_OF_REACH: gimli::Error = gimli::Error::UnsupportedOffset;

/// The small sections that units refer to.
pub struct Sections {
    abbreviations: Vec<u8>,
    pub strings: Vec<u8>,
    pub line_strings: Vec<u8>,
    string_offsets: Vec<u8>,
    addresses: Vec<u8>,
    is_supplement: bool,
    pub supplement: Option<Box<Sections>>,
}

impl Sections {
    pub fn read(file: &ObjectFile) -> crate::error::Result<Self> {
        let supplement = file.supplement.as_deref().map(Self::read).transpose()?;
        // Nothing else can start before these two.
        let (abbreviations, strings) =
            crate::parallel::both(|| file.section(".debug_abbrev"), || file.section(".debug_str"));
        Ok(Sections {
            abbreviations: abbreviations?,
            strings: strings?,
            line_strings: file.section(".debug_line_str")?,
            string_offsets: file.section(".debug_str_offsets")?,
            addresses: file.section(".debug_addr")?,
            is_supplement: false,
            supplement: supplement.map(|sections| Box::new(Sections { is_supplement: true, ..sections })),
        })
    }
}

pub struct Unit<'a> {
    /// With its header.
    pub bytes: &'a [u8],
    header_size: usize,
    pub encoding: gimli::Encoding,
    pub abbreviations: Arc<Abbreviations>,
    /// The positions of its section and of itself.
    section_start: usize,
    start: usize,
    sections: &'a Sections,
    /// The source file's path.
    pub name: &'a [u8],
    pub has_code: bool,
    pub bases: Bases,
}

/// Where a unit's parts of other sections start.
#[derive(Default)]
pub struct Bases {
    pub low_pc: u64,
    pub addresses: usize,
    string_offsets: usize,
    pub range_lists: usize,
    pub location_lists: usize,
    pub line_program: Option<usize>,
}

impl<'a> Unit<'a> {
    /// The unit that lies at `offset` in its section. Its `abbreviations` are parsed unless they are given.
    pub fn parse(
        bytes: &'a [u8],
        offset: usize,
        sections: &'a Sections,
        abbreviations: Option<Arc<Abbreviations>>,
    ) -> gimli::Result<Self> {
        let header = gimli::DebugInfo::new(bytes, LittleEndian).header_from_offset(gimli::DebugInfoOffset(0))?;
        let parse = || Abbreviations::parse(&sections.abbreviations, &header).map(Arc::new);
        Self::new(&header, bytes, abbreviations.map_or_else(parse, Ok)?, sections, 0, offset)
    }

    /// The units of a whole section. Those of dwz are many, and share their abbreviations.
    pub fn parse_all(info: &'a [u8], section_start: usize, sections: &'a Sections) -> gimli::Result<Vec<Self>> {
        let (mut headers, mut tables) = (gimli::DebugInfo::new(info, LittleEndian).units(), HashMap::new());
        let (mut units, mut offset) = (Vec::new(), 0);
        while let Some(header) = headers.next()? {
            let table = match tables.entry((header.debug_abbrev_offset().0, header.encoding())) {
                Slot::Occupied(known) => known.into_mut(),
                Slot::Vacant(slot) => slot.insert(Arc::new(Abbreviations::parse(&sections.abbreviations, &header)?)),
            };
            units.push(Self::new(&header, &info[offset..], table.clone(), sections, section_start, offset)?);
            offset += header.length_including_self();
        }
        Ok(units)
    }

    fn new(
        header: &gimli::UnitHeader<Slice>,
        bytes: &'a [u8],
        abbreviations: Arc<Abbreviations>,
        sections: &'a Sections,
        section_start: usize,
        offset: usize,
    ) -> gimli::Result<Self> {
        let mut unit = Unit {
            bytes: &bytes[..header.length_including_self()],
            header_size: header.header_size(),
            encoding: header.encoding(),
            abbreviations,
            section_start,
            start: section_start + offset,
            sections,
            name: b"",
            has_code: false,
            bases: Bases::default(),
        };
        unit.bases = Bases::of(unit.root()?)?;
        // These may be indices into the tables whose bases have just been read.
        let root = unit.root()?;
        let low_pc = root.value(gimli::DW_AT_low_pc)?.map_or(Ok(0), |low_pc| unit.address(low_pc))?;
        let has_code = root.has(gimli::DW_AT_high_pc) || root.has(gimli::DW_AT_ranges);
        (unit.name, unit.has_code, unit.bases.low_pc) = (root.name()?, has_code, low_pc);
        Ok(unit)
    }

    pub fn root(&self) -> gimli::Result<Entry<'_, 'a>> {
        Entries::from(self, self.header_size)?.next()?.ok_or(gimli::Error::MissingUnitDie)
    }

    /// `units` are in the order of their positions.
    pub fn holding(units: &[Self], Position(position): Position) -> gimli::Result<(&Self, usize)> {
        let unit = units[..units.partition_point(|unit| unit.start <= position)].last().ok_or(OUT_OF_REACH)?;
        let offset = Some(position - unit.start).filter(|&offset| offset < unit.bytes.len());
        Ok((unit, offset.ok_or(OUT_OF_REACH)?))
    }

    /// Whether it lies in dwz's shared file, which has strings of its own.
    pub fn is_shared(&self) -> bool {
        self.sections.is_supplement
    }

    pub fn addresses(&self) -> DebugAddr<Slice<'a>> {
        Slice::new(&self.sections.addresses, LittleEndian).into()
    }

    pub fn address(&self, value: AttributeValue<Slice>) -> gimli::Result<u64> {
        match value {
            AttributeValue::Addr(address) => Ok(address),
            AttributeValue::DebugAddrIndex(index) => {
                self.addresses().get_address(self.encoding.address_size, DebugAddrBase(self.bases.addresses), index)
            }
            _ => Err(gimli::Error::UnsupportedAttributeForm(gimli::DW_FORM_addr)),
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        Position(self.start.wrapping_add(offset))
    }

    /// Where an attribute refers to.
    #[inline(always)]
    pub fn target(&self, reference: AttributeValue<Slice>) -> Option<Position> {
        match reference {
            AttributeValue::UnitRef(offset) => Some(self.position(offset.0)),
            AttributeValue::DebugInfoRef(offset) => Some(Position(self.section_start.wrapping_add(offset.0))),
            AttributeValue::DebugInfoRefSup(offset) => Some(Position(offset.0)),
            _ => None,
        }
    }

    pub fn string<'v>(&self, value: AttributeValue<Slice<'v>>) -> Option<&'v [u8]>
    where
        'a: 'v,
    {
        let (section, offset) = match value {
            AttributeValue::String(text) => return Some(text.slice()),
            AttributeValue::DebugStrRef(offset) => (&self.sections.strings, offset.0),
            AttributeValue::DebugStrRefSup(offset) => (&self.sections.supplement.as_ref()?.strings, offset.0),
            AttributeValue::DebugLineStrRef(offset) => (&self.sections.line_strings, offset.0),
            AttributeValue::DebugStrOffsetsIndex(index) => {
                let offsets = gimli::DebugStrOffsets::from(Slice::new(&self.sections.string_offsets, LittleEndian));
                (
                    &self.sections.strings,
                    offsets
                        .get_str_offset(self.encoding.format, DebugStrOffsetsBase(self.bases.string_offsets), index)
                        .ok()?
                        .0,
                )
            }
            _ => return None,
        };
        let rest = section.get(offset..)?;
        Some(&rest[..memchr::memchr(0, rest)?])
    }
}

impl Bases {
    fn of(root: Entry) -> gimli::Result<Self> {
        let offset_in = |name| -> gimli::Result<_> {
            let value = root.value(name)?;
            Ok(value.and_then(|value| value.offset_value().or_else(|| Some(value.udata_value()? as usize))))
        };
        let base = |name| offset_in(name).map(Option::unwrap_or_default);
        Ok(Bases {
            low_pc: 0,
            addresses: base(gimli::DW_AT_addr_base)?,
            string_offsets: base(gimli::DW_AT_str_offsets_base)?,
            range_lists: base(gimli::DW_AT_rnglists_base)?,
            location_lists: base(gimli::DW_AT_loclists_base)?,
            line_program: offset_in(gimli::DW_AT_stmt_list)?,
        })
    }
}
