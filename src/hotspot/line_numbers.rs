//! A method's table from bytecode indices to source lines.

use super::{Object, Vm, feature_release};
use crate::model::{Absence, Fact};

/// A class file holds no more entries.
const MAX_ENTRIES: usize = u16::MAX as usize;
/// Announces two numbers, where a step doesn't fit into one byte.
const LONG_STEP: u32 = 0xff;

#[derive(Default)]
pub struct LineNumbers {
    code_size: i32,
    /// The index at which a line starts, and the line, in the class file's order.
    starts: Vec<(i32, i32)>,
}

impl LineNumbers {
    /// Empty for a class that was compiled without them.
    pub fn read(method: Object) -> Fact<Self> {
        let constant = method.get("_constMethod")?;
        let flags = constant.int("_flags").or_else(|_| constant.get("_flags")?.int("_flags"))?;
        let has_table = constant.layout.constant("_has_linenumber_table");
        if flags & has_table.or_else(|_| method.vm.constant("ConstMethodFlags", "_misc_has_linenumber_table"))? == 0 {
            return Ok(Self::default());
        }
        // The bytecodes follow the header, and the table follows them.
        let header = constant.layout.known_size()?;
        let code_size = constant.uint("_code_size")?;
        let mut stream = Stream {
            vm: method.vm,
            next: constant.address.wrapping_add(header).wrapping_add(code_size),
            avoids_zero: feature_release(method.vm) >= 20,
        };
        let (mut starts, mut bci, mut line) = (Vec::new(), 0_i32, 0_i32);
        while starts.len() <= MAX_ENTRIES {
            let (bci_step, line_step) = match stream.byte()? {
                0 => return Ok(LineNumbers { code_size: code_size as i32, starts }),
                LONG_STEP => (stream.signed()?, stream.signed()?),
                both => (both as i32 >> 3, both as i32 & 7),
            };
            (bci, line) = (bci.wrapping_add(bci_step), line.wrapping_add(line_step));
            starts.push((bci, line));
        }
        Err(Absence::invalid("a line number table has no end"))
    }

    /// The method's entry, -1, counts as its first bytecode.
    pub fn line(&self, bci: i32) -> Option<u32> {
        let bci = Some(if bci == -1 { 0 } else { bci }).filter(|bci| (0..self.code_size).contains(bci))?;
        let exact = self.starts.iter().find(|(start, _)| *start == bci);
        let before = || self.starts.iter().filter(|(start, _)| *start < bci).max_by_key(|(start, _)| *start);
        exact.or_else(before)?.1.try_into().ok()
    }
}

struct Stream<'v> {
    vm: &'v Vm<'v>,
    next: u64,
    /// Whether every byte of a number is stored plus one.
    avoids_zero: bool,
}

impl Stream<'_> {
    fn byte(&mut self) -> Fact<u32> {
        let byte = self.vm.memory.uint(self.next, 1)?;
        self.next = self.next.wrapping_add(1);
        Ok(byte as u32)
    }

    /// Pack200's UNSIGNED5 coding, with the sign in the lowest bit.
    fn signed(&mut self) -> Fact<i32> {
        const CONTINUES: u32 = 192;
        let mut sum = 0_u32;
        for position in 0..5 {
            let byte = self.byte()?;
            sum = sum.wrapping_add(byte.wrapping_sub(self.avoids_zero.into()) << (6 * position));
            if byte < CONTINUES {
                break;
            }
        }
        Ok((sum >> 1) as i32 ^ -((sum & 1) as i32))
    }
}
