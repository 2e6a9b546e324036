//! Mach-O's `__unwind_info`. Apple's ABI keeps frame pointers, so it is needed only for a leaf that has no frame.

use crate::target::{Arch, Memory};

const REGULAR_PAGE: u64 = 2;
const COMPRESSED_PAGE: u64 = 3;
/// The mode of a frameless function, on both architectures.
const FRAMELESS: u64 = 2;

/// How much stack the function at `offset` in its image takes, if it keeps no frame record.
pub fn frameless_size(memory: &Memory, table: u64, offset: u64) -> Option<u64> {
    let encoding = encoding(memory, table, offset).filter(|encoding| (encoding >> 24) & 0xf == FRAMELESS)?;
    match memory.target().arch() {
        Arch::AArch64 => Some(16 * ((encoding >> 12) & 0xfff)),
        // This size counts the return address.
        Arch::X86_64 => (8 * ((encoding >> 16) & 0xff)).checked_sub(8),
    }
}

/// The table's header gives the offsets and counts of the common encodings, the personalities, and an index of pages.
fn encoding(memory: &Memory, table: u64, offset: u64) -> Option<u64> {
    let field = |at: u64, size| memory.uint(table.wrapping_add(at), size).ok();
    let (common, common_count, index) = (field(4, 4)?, field(8, 4)?, field(20, 4)?);
    let entry = index + 12 * last_at_or_before(offset, field(24, 4)?, |at| field(index + 12 * at, 4))?;
    let (first_function, page) = (field(entry, 4)?, field(entry + 4, 4)?);
    let (entries, count) = (page + field(page + 4, 2)?, field(page + 6, 2)?);
    match field(page, 4)? {
        REGULAR_PAGE => field(entries + 8 * last_at_or_before(offset, count, |at| field(entries + 8 * at, 4))? + 4, 4),
        COMPRESSED_PAGE => {
            // Three bytes of offset, and one that picks an encoding: a common one, or else one of the page's own.
            let at = last_at_or_before(offset, count, |at| Some(first_function + field(entries + 4 * at, 3)?))?;
            let choice = field(entries + 4 * at + 3, 1)?;
            match choice.checked_sub(common_count) {
                None => field(common + 4 * choice, 4),
                Some(own) => field(page + field(page + 8, 2)? + 4 * own, 4),
            }
        }
        _ => None,
    }
}

/// Searches a sorted table in place, because a debugger may charge for every page.
pub fn last_at_or_before(wanted: u64, count: u64, key: impl Fn(u64) -> Option<u64>) -> Option<u64> {
    let (mut low, mut high) = (0, count);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if key(middle)? <= wanted { low = middle } else { high = middle }
    }
    (count != 0 && key(low)? <= wanted).then_some(low)
}
