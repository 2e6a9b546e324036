//! The addresses that a walk has yet to visit, lowest first.
//!
//! C2 allocates nodes one after another, so in this order a walk runs nearly straight through memory. In any order
//! that the edges give, it would spend most of its time waiting for the next node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

const WORD: u64 = 8;
/// The bytes that one `Bitmap` stands for.
const BITMAP_SPAN: u64 = WORD * u64::BITS as u64;

#[derive(Default)]
pub struct AddressQueue {
    /// By their first address.
    bitmaps: FxHashMap<u64, Bitmap>,
    /// Those that have a pending address.
    unfinished: BinaryHeap<Reverse<u64>>,
}

/// A bit for each word.
#[derive(Default)]
struct Bitmap {
    seen: u64,
    pending: u64,
}

impl AddressQueue {
    /// Takes each address once, and none at which no object can begin.
    pub fn add(&mut self, address: u64) {
        if address == 0 || !address.is_multiple_of(WORD) {
            return;
        }
        let (start, bit) = (address - address % BITMAP_SPAN, 1 << (address % BITMAP_SPAN / WORD));
        let bitmap = self.bitmaps.entry(start).or_default();
        if bitmap.seen & bit == 0 {
            if bitmap.pending == 0 {
                self.unfinished.push(Reverse(start));
            }
            bitmap.seen |= bit;
            bitmap.pending |= bit;
        }
    }

    pub fn pop(&mut self) -> Option<u64> {
        let &Reverse(start) = self.unfinished.peek()?;
        let pending = &mut self.bitmaps.get_mut(&start)?.pending;
        let lowest = pending.trailing_zeros();
        *pending &= !(1 << lowest);
        if *pending == 0 {
            self.unfinished.pop();
        }
        Some(start + WORD * u64::from(lowest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_address_comes_once_and_the_lowest_first() {
        let mut queue = AddressQueue::default();
        [0x9008, 0x1000, 0, 0x9000, 0x1003, 0x9008, u64::MAX - 7].into_iter().for_each(|address| queue.add(address));
        assert_eq!([queue.pop(), queue.pop()], [Some(0x1000), Some(0x9000)]);
        [0x1000, 0x11f8].into_iter().for_each(|address| queue.add(address));
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| queue.pop())), [0x11f8, 0x9008, u64::MAX - 7]);
    }
}
