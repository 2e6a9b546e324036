//! One compilation unit, parsed no further than its header.

use gimli::{AttributeValue, DebugStrOffsetsBase, EndianSlice, LittleEndian, UnitOffset};

use crate::debuginfo::object_file::ObjectFile;

pub type Slice<'a> = EndianSlice<'a, LittleEndian>;
pub type Entry<'a> = gimli::DebuggingInformationEntry<Slice<'a>>;

/// The small sections that units refer to.
pub struct Sections {
    abbreviations: Vec<u8>,
    strings: Vec<u8>,
    line_strings: Vec<u8>,
    string_offsets: Vec<u8>,
}

impl Sections {
    pub fn read(file: &ObjectFile) -> crate::error::Result<Self> {
        Ok(Sections {
            abbreviations: file.section(".debug_abbrev")?,
            strings: file.section(".debug_str")?,
            line_strings: file.section(".debug_line_str")?,
            string_offsets: file.section(".debug_str_offsets")?,
        })
    }
}

pub struct Unit<'a> {
    pub header: gimli::UnitHeader<Slice<'a>>,
    pub abbreviations: gimli::Abbreviations,
    sections: &'a Sections,
    string_offsets_base: DebugStrOffsetsBase,
    /// The source file's path.
    pub name: &'a [u8],
}

impl<'a> Unit<'a> {
    pub fn parse(bytes: &'a [u8], sections: &'a Sections) -> gimli::Result<Self> {
        let header = gimli::DebugInfo::new(bytes, LittleEndian).header_from_offset(gimli::DebugInfoOffset(0))?;
        let abbreviations = header.abbreviations(&gimli::DebugAbbrev::new(&sections.abbreviations, LittleEndian))?;
        let mut unit = Unit { header, abbreviations, sections, string_offsets_base: DebugStrOffsetsBase(0), name: b"" };
        let root = unit.entry(unit.header.root_offset())?;
        if let Some(AttributeValue::DebugStrOffsetsBase(base)) = root.attr_value(gimli::DW_AT_str_offsets_base) {
            unit.string_offsets_base = base;
        }
        unit.name = unit.name_of(&root).unwrap_or_default();
        Ok(unit)
    }

    pub fn entry(&self, offset: UnitOffset) -> gimli::Result<Entry<'a>> {
        self.header.entry(&self.abbreviations, offset)
    }

    /// The direct children of the entry at `offset`.
    pub fn children(&self, offset: UnitOffset) -> gimli::Result<Vec<Entry<'a>>> {
        let mut tree = self.header.entries_tree(&self.abbreviations, Some(offset))?;
        let mut children = tree.root()?.children();
        let mut entries = Vec::new();
        while let Some(child) = children.next()? {
            entries.push(child.entry().clone());
        }
        Ok(entries)
    }

    pub fn name_of(&self, entry: &Entry<'a>) -> Option<&'a [u8]> {
        self.string(entry.attr_value(gimli::DW_AT_name)?)
    }

    pub fn string(&self, value: AttributeValue<Slice<'a>>) -> Option<&'a [u8]> {
        let (section, offset) = match value {
            AttributeValue::String(text) => return Some(text.slice()),
            AttributeValue::DebugStrRef(offset) => (&self.sections.strings, offset.0),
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
