//! What a core's headers and notes say, in either format.

use std::ops::Range;

use crate::model::ThreadId;
use crate::target::{Arch, Mapping, Module, Os, Registers};

/// What the headers and notes say.
pub struct Contents {
    pub arch: Arch,
    pub os: Os,
    pub pid: Option<u32>,
    /// The length that the file was meant to have.
    pub whole_length: u64,
    /// In address order.
    pub segments: Vec<Segment>,
    pub threads: Vec<(ThreadId, Registers)>,
    pub mappings: Vec<Mapping>,
    pub modules: Vec<Module>,
    /// Where the dynamic linker is loaded.
    pub loader: Option<u64>,
    pub address_mask: Option<u64>,
}

pub struct Segment {
    pub range: Range<u64>,
    pub writable: bool,
    pub executable: bool,
    pub file_offset: u64,
    /// How much of it the core was meant to hold.
    pub stored: u64,
}

impl Contents {
    pub fn new(arch: Arch, os: Os) -> Self {
        Contents {
            arch,
            os,
            pid: None,
            whole_length: 0,
            segments: Vec::new(),
            threads: Vec::new(),
            mappings: Vec::new(),
            modules: Vec::new(),
            loader: None,
            address_mask: None,
        }
    }

    pub fn expect_part(&mut self, offset: u64, length: u64) {
        if length != 0 {
            self.whole_length = self.whole_length.max(offset.saturating_add(length));
        }
    }

    pub fn add_segment(
        &mut self,
        address: u64,
        size: u64,
        [writable, executable]: [bool; 2],
        (file_offset, stored): (u64, u64),
    ) {
        self.expect_part(file_offset, stored);
        if size != 0 {
            let range = address..address.saturating_add(size);
            self.segments.push(Segment { range, writable, executable, file_offset, stored: stored.min(size) });
        }
    }

    pub fn segment_at(&self, address: u64) -> Option<&Segment> {
        let before = &self.segments[..self.segments.partition_point(|segment| segment.range.start <= address)];
        before.last().filter(|segment| segment.range.contains(&address))
    }
}
