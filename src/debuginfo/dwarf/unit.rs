//! One compilation unit, parsed no further than its header.

use std::sync::Arc;

use gimli::{AttributeValue, DebugAddr, DebugAddrBase, DebugStrOffsetsBase, EndianSlice, LittleEndian, UnitOffset};

use crate::debuginfo::object_file::ObjectFile;

pub type Slice<'a> = EndianSlice<'a, LittleEndian>;
pub type Entry<'a> = gimli::DebuggingInformationEntry<Slice<'a>>;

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
    pub header: gimli::UnitHeader<Slice<'a>>,
    pub abbreviations: Arc<gimli::Abbreviations>,
    /// The positions of its section and of itself.
    section_start: usize,
    start: usize,
    sections: &'a Sections,
    string_offsets_base: DebugStrOffsetsBase,
    /// The source file's path.
    pub name: &'a [u8],
    pub has_code: bool,
    pub bases: Bases,
}

/// Where a unit's parts of other sections start.
pub struct Bases {
    pub low_pc: u64,
    pub addresses: DebugAddrBase,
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
        abbreviations: Option<Arc<gimli::Abbreviations>>,
    ) -> gimli::Result<Self> {
        let header = gimli::DebugInfo::new(bytes, LittleEndian).header_from_offset(gimli::DebugInfoOffset(0))?;
        let parse = || header.abbreviations(&gimli::DebugAbbrev::new(&sections.abbreviations, LittleEndian));
        let abbreviations = abbreviations.map_or_else(|| parse().map(Arc::new), Ok)?;
        Self::new(header, abbreviations, sections, 0, offset)
    }

    /// The units of a whole section. Those of dwz are many, and share their abbreviations.
    pub fn parse_all(info: &'a [u8], section_start: usize, sections: &'a Sections) -> gimli::Result<Vec<Self>> {
        let info = gimli::DebugInfo::new(info, LittleEndian);
        let tables = gimli::DebugAbbrev::new(&sections.abbreviations, LittleEndian);
        let mut cache = gimli::AbbreviationsCache::new();
        cache.populate(gimli::AbbreviationsCacheStrategy::All, &tables, info.units());
        let (mut headers, mut units, mut offset) = (info.units(), Vec::new(), 0);
        while let Some(header) = headers.next()? {
            let abbreviations = cache.get(&tables, header.debug_abbrev_offset())?;
            units.push(Self::new(header, abbreviations, sections, section_start, offset)?);
            offset += header.length_including_self();
        }
        Ok(units)
    }

    fn new(
        header: gimli::UnitHeader<Slice<'a>>,
        abbreviations: Arc<gimli::Abbreviations>,
        sections: &'a Sections,
        section_start: usize,
        offset: usize,
    ) -> gimli::Result<Self> {
        let (start, string_offsets_base) = (section_start + offset, DebugStrOffsetsBase(0));
        let root = header.entry(&abbreviations, header.root_offset())?;
        let offset_in = |name| {
            let value = root.attr_value_raw(name)?;
            value.offset_value().or_else(|| Some(value.udata_value()? as usize))
        };
        let bases = Bases {
            low_pc: 0,
            addresses: DebugAddrBase(offset_in(gimli::DW_AT_addr_base).unwrap_or(0)),
            range_lists: offset_in(gimli::DW_AT_rnglists_base).unwrap_or(0),
            location_lists: offset_in(gimli::DW_AT_loclists_base).unwrap_or(0),
            line_program: offset_in(gimli::DW_AT_stmt_list),
        };
        let has_code = root.has_attr(gimli::DW_AT_high_pc) || root.has_attr(gimli::DW_AT_ranges);
        let mut unit = Unit {
            header,
            abbreviations,
            section_start,
            start,
            sections,
            string_offsets_base,
            name: b"",
            has_code,
            bases,
        };
        unit.bases.low_pc = root.attr_value(gimli::DW_AT_low_pc).map_or(Ok(0), |low_pc| unit.address(low_pc))?;
        if let Some(AttributeValue::DebugStrOffsetsBase(base)) = root.attr_value(gimli::DW_AT_str_offsets_base) {
            unit.string_offsets_base = base;
        }
        unit.name = unit.name_of(&root).unwrap_or_default();
        Ok(unit)
    }

    /// `units` are in the order of their positions.
    pub fn holding(units: &[Self], Position(position): Position) -> gimli::Result<(&Self, UnitOffset)> {
        let unit = units[..units.partition_point(|unit| unit.start <= position)].last().ok_or(OUT_OF_REACH)?;
        let offset = Some(position - unit.start).filter(|&offset| offset < unit.header.length_including_self());
        Ok((unit, UnitOffset(offset.ok_or(OUT_OF_REACH)?)))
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
                self.addresses().get_address(self.header.address_size(), self.bases.addresses, index)
            }
            _ => Err(gimli::Error::UnsupportedAttributeForm(gimli::DW_FORM_addr)),
        }
    }

    pub fn position(&self, offset: UnitOffset) -> Position {
        Position(self.start.wrapping_add(offset.0))
    }

    /// Where an attribute refers to.
    pub fn target(&self, reference: AttributeValue<Slice>) -> Option<Position> {
        match reference {
            AttributeValue::UnitRef(offset) => Some(self.position(offset)),
            AttributeValue::DebugInfoRef(offset) => Some(Position(self.section_start.wrapping_add(offset.0))),
            AttributeValue::DebugInfoRefSup(offset) => Some(Position(offset.0)),
            _ => None,
        }
    }

    pub fn entry(&self, offset: UnitOffset) -> gimli::Result<Entry<'a>> {
        self.header.entry(&self.abbreviations, offset)
    }

    pub fn name_of(&self, entry: &Entry<'a>) -> Option<&'a [u8]> {
        self.string(entry.attr_value(gimli::DW_AT_name)?)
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
                    offsets.get_str_offset(self.header.format(), self.string_offsets_base, index).ok()?.0,
                )
            }
            _ => return None,
        };
        let rest = section.get(offset..)?;
        Some(&rest[..memchr::memchr(0, rest)?])
    }
}

/// An entry, with the unit that gives its attributes their meaning.
pub struct Located<'u, 'a> {
    pub unit: &'u Unit<'a>,
    pub entry: Entry<'a>,
}

impl<'u, 'a> Located<'u, 'a> {
    pub fn at(units: &'u [Unit<'a>], position: Position) -> gimli::Result<Self> {
        let (unit, offset) = Unit::holding(units, position)?;
        Ok(Located { unit, entry: unit.entry(offset)? })
    }

    pub fn position(&self) -> Position {
        self.unit.position(self.entry.offset())
    }

    pub fn name(&self) -> Option<&'a [u8]> {
        self.unit.name_of(&self.entry)
    }

    pub fn children(&self) -> gimli::Result<Vec<Self>> {
        let mut tree = self.unit.header.entries_tree(&self.unit.abbreviations, Some(self.entry.offset()))?;
        let mut children = tree.root()?.children();
        let mut entries = Vec::new();
        while let Some(child) = children.next()? {
            entries.push(Located { unit: self.unit, entry: child.entry().clone() });
        }
        Ok(entries)
    }
}

impl<'a> std::ops::Deref for Located<'_, 'a> {
    type Target = Entry<'a>;

    fn deref(&self) -> &Entry<'a> {
        &self.entry
    }
}
