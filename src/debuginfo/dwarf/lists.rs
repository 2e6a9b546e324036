//! A unit's lists of address ranges and of locations, in the forms of DWARF 4 and 5.

use gimli::{AttributeValue, DebugAddrBase, Expression, LittleEndian, LocationLists, Range, RangeLists};

use super::entries::Entry;
use super::unit::{Slice, Unit};
use super::window::Window;
use crate::debuginfo::object_file::ObjectFile;
use crate::error::Result;

/// In bytes. Room for 20,000 entries.
const MAX_LIST: usize = 512 << 10;
/// More than any unit's part of a section, within which there is no order.
const UNIT_PART: usize = 3 << 20;

pub struct Lists<'f> {
    /// Each for DWARF 4, and then for 5.
    ranges: [Window<'f>; 2],
    locations: [Window<'f>; 2],
}

fn slice(bytes: &[u8]) -> Slice<'_> {
    Slice::new(bytes, LittleEndian)
}

fn range_lists(bytes: &[u8]) -> RangeLists<Slice<'_>> {
    RangeLists::new(slice(bytes).into(), slice(bytes).into())
}

fn location_lists(bytes: &[u8]) -> LocationLists<Slice<'_>> {
    LocationLists::new(slice(bytes).into(), slice(bytes).into())
}

impl<'f> Lists<'f> {
    pub fn new(file: &'f ObjectFile) -> Self {
        Lists {
            ranges: [".debug_ranges", ".debug_rnglists"].map(|name| Window::new(file, name, UNIT_PART)),
            locations: [".debug_loc", ".debug_loclists"].map(|name| Window::new(file, name, UNIT_PART)),
        }
    }

    /// The addresses that an entry covers.
    pub fn ranges(&mut self, entry: Entry, mut take: impl FnMut(Range)) -> gimli::Result<()> {
        let (unit, encoding, bases) = (entry.unit, entry.unit.encoding, &entry.unit.bases);
        let window = &mut self.ranges[usize::from(encoding.version >= 5)];
        let offset = match entry.value(gimli::DW_AT_ranges)? {
            Some(AttributeValue::SecOffset(offset)) => offset,
            Some(AttributeValue::DebugRngListsIndex(index)) => {
                let table = range_lists(window.at(bases.range_lists, MAX_LIST));
                bases.range_lists.saturating_add(table.get_offset(encoding, gimli::DebugRngListsBase(0), index)?.0)
            }
            _ => {
                let Some(high) = entry.value(gimli::DW_AT_high_pc)? else { return Ok(()) };
                let Some(low) = entry.value(gimli::DW_AT_low_pc)? else { return Ok(()) };
                let begin = unit.address(low)?;
                let end =
                    high.udata_value().map_or_else(|| unit.address(high), |size| Ok(begin.saturating_add(size)))?;
                if begin < end {
                    take(Range { begin, end });
                }
                return Ok(());
            }
        };
        let (lists, start) = (range_lists(window.at(offset, MAX_LIST)), gimli::RangeListsOffset(0));
        let mut list =
            lists.ranges(start, encoding, bases.low_pc, &unit.addresses(), DebugAddrBase(bases.addresses))?;
        while let Some(range) = list.next()? {
            take(range);
        }
        Ok(())
    }

    /// The entries of the list that `location` names, if it names one.
    pub fn locations(
        &mut self,
        unit: &Unit,
        location: AttributeValue<Slice>,
        mut take: impl FnMut(Range, Expression<Slice>),
    ) -> gimli::Result<()> {
        let (encoding, bases) = (unit.encoding, &unit.bases);
        let window = &mut self.locations[usize::from(encoding.version >= 5)];
        let offset = match location {
            AttributeValue::LocationListsRef(offset) => offset.0,
            AttributeValue::DebugLocListsIndex(index) => {
                let table = location_lists(window.at(bases.location_lists, MAX_LIST));
                bases.location_lists.saturating_add(table.get_offset(encoding, gimli::DebugLocListsBase(0), index)?.0)
            }
            _ => return Ok(()),
        };
        let (lists, start) = (location_lists(window.at(offset, MAX_LIST)), gimli::LocationListsOffset(0));
        let mut list =
            lists.locations(start, encoding, bases.low_pc, &unit.addresses(), DebugAddrBase(bases.addresses))?;
        while let Some(entry) = list.next()? {
            take(entry.range, entry.data);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.ranges.into_iter().chain(self.locations).try_for_each(Window::finish)
    }
}
