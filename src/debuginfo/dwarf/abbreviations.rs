//! A unit's abbreviations, each with the size of its entries and the places of their attributes worked out beforehand.
//!
//! gimli's own table leaves that to be done for each entry, and there are tens of millions.

use std::ops::Range;

use gimli::{AttributeSpecification, DwAt, DwForm, DwTag, LittleEndian, Reader, UnitHeader};

use super::unit::Slice;

/// The attributes that are asked of most entries. Any other is searched for.
const FREQUENT: [DwAt; 14] = [
    gimli::DW_AT_sibling,
    gimli::DW_AT_name,
    gimli::DW_AT_linkage_name,
    gimli::DW_AT_abstract_origin,
    gimli::DW_AT_specification,
    gimli::DW_AT_declaration,
    gimli::DW_AT_const_value,
    gimli::DW_AT_low_pc,
    gimli::DW_AT_high_pc,
    gimli::DW_AT_ranges,
    gimli::DW_AT_call_file,
    gimli::DW_AT_call_line,
    gimli::DW_AT_location,
    gimli::DW_AT_type,
];
/// By an attribute's number, its position in `FREQUENT`.
const SLOTS: [Option<u8>; 128] = {
    let (mut slots, mut slot) = ([None; 128], 0);
    while slot < FREQUENT.len() {
        slots[FREQUENT[slot].0 as usize] = Some(slot as u8);
        slot += 1;
    }
    slots
};
/// No entry has so many attributes.
const ABSENT: u8 = u8::MAX;

#[derive(Default)]
pub struct Abbreviations {
    /// In the order of their codes.
    all: Vec<Abbreviation>,
    attributes: Vec<AttributeSpecification>,
}

pub struct Abbreviation {
    code: u64,
    pub tag: DwTag,
    pub has_children: bool,
    attributes: Range<u32>,
    /// Of the end of the attributes.
    pub end: Place,
    frequent: [Place; FREQUENT.len()],
}

/// How to get to an attribute's value: skip `offset` bytes, and then the attributes from `sized` up to `index`.
#[derive(Clone, Copy)]
pub struct Place {
    pub offset: u16,
    pub sized: u8,
    pub index: u8,
}

fn slot(name: DwAt) -> Option<usize> {
    SLOTS.get(usize::from(name.0)).copied()?.map(usize::from)
}

impl Abbreviations {
    pub fn parse(section: &[u8], header: &UnitHeader<Slice>) -> gimli::Result<Self> {
        let (mut input, mut table) = (Slice::new(section, LittleEndian), Abbreviations::default());
        input.skip(header.debug_abbrev_offset().0)?;
        while !input.is_empty()
            && let code @ 1.. = input.read_uleb128()?
        {
            table.parse_one(code, &mut input, header)?;
        }
        table.all.sort_by_key(|abbreviation| abbreviation.code);
        Ok(table)
    }

    fn parse_one(&mut self, code: u64, input: &mut Slice, header: &UnitHeader<Slice>) -> gimli::Result<()> {
        let (tag, has_children) = (DwTag(input.read_uleb128_u16()?), input.read_u8()? != 0);
        let (first, mut next) = (self.attributes.len() as u32, Place { offset: 0, sized: 0, index: 0 });
        let mut frequent = [Place { index: ABSENT, ..next }; FREQUENT.len()];
        while let (name @ 1.., form) = (input.read_uleb128_u16()?, DwForm(input.read_uleb128_u16()?)) {
            let constant = (form == gimli::DW_FORM_implicit_const).then(|| input.read_sleb128()).transpose()?;
            let name =
                if DwAt(name) == gimli::DW_AT_MIPS_linkage_name { gimli::DW_AT_linkage_name } else { DwAt(name) };
            let attribute = AttributeSpecification::new(name, form, constant);
            self.attributes.push(attribute);
            if let Some(slot) = slot(name) {
                frequent[slot] = next;
            }
            if let Some(size) = attribute.size(header).filter(|_| next.sized == next.index) {
                (next.offset, next.sized) = (next.offset + size as u16, next.sized + 1);
            }
            next.index += 1;
            if next.index == ABSENT {
                return Err(gimli::Error::InvalidAbbreviationCode(code));
            }
        }
        let attributes = first..self.attributes.len() as u32;
        self.all.push(Abbreviation { code, tag, has_children, attributes, end: next, frequent });
        Ok(())
    }

    #[inline]
    pub fn get(&self, code: u64) -> gimli::Result<&Abbreviation> {
        // Compilers count them from 1.
        let counted = self.all.get((code as usize).wrapping_sub(1)).filter(|it| it.code == code);
        let searched = || self.all.binary_search_by_key(&code, |it| it.code).ok().map(|at| &self.all[at]);
        counted.or_else(searched).ok_or(gimli::Error::InvalidAbbreviationCode(code))
    }

    #[inline]
    pub fn attributes(&self, of: &Abbreviation) -> &[AttributeSpecification] {
        &self.attributes[of.attributes.start as usize..of.attributes.end as usize]
    }

    #[inline(always)]
    pub fn place(&self, of: &Abbreviation, name: DwAt) -> Option<Place> {
        match slot(name) {
            Some(slot) => Some(of.frequent[slot]).filter(|place| place.index != ABSENT),
            None => {
                let index = self.attributes(of).iter().position(|attribute| attribute.name() == name)?;
                Some(Place { offset: 0, sized: 0, index: index as u8 })
            }
        }
    }
}
