//! Finds this JVM's values of an enum, from the numbers that the same functions use with the field that holds them.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::alignment::{Pair, align};
use super::offsets::Slot;
use super::trace::{Access, Action};

/// What `accesses` do with the values of a field, as a table lists it.
pub fn uses_of(accesses: &[Access], (offset, size): Slot, is_bit_set: bool) -> Vec<Access> {
    let is_inside = |access: &&Access| access.offset >= offset && access.end() <= offset + u32::from(size);
    let action = |access: &Access| match access.action {
        Action::Bits(mask) if is_bit_set => Some(Action::Bits(mask << (8 * (access.offset - offset)))),
        Action::Value(_) if !is_bit_set && (access.offset, access.size) == (offset, size) => Some(access.action),
        _ => None,
    };
    let actions = accesses.iter().filter(is_inside).filter_map(action);
    let mut uses: Vec<Access> = actions.map(|action| Access { offset: 0, size: 0, action }).collect();
    uses.sort_unstable();
    uses.dedup();
    uses
}

/// The value, or the numbers of the bits.
pub fn positions(access: &Access) -> Vec<i64> {
    match access.action {
        Action::Value(value) => vec![value],
        Action::Bits(mask) => bits(mask).collect(),
        _ => Vec::new(),
    }
}

fn bits(mask: u64) -> impl Iterator<Item = i64> {
    (0..64).filter(move |bit| mask >> bit & 1 == 1)
}

pub struct Values {
    pairs: Vec<Pair>,
    is_bit_set: bool,
}

impl Values {
    /// Takes each function's [`uses_of`] the field, in the table and here.
    pub fn new(comparisons: &[[Vec<Access>; 2]], is_bit_set: bool) -> Self {
        let [reference, actual] = [0, 1].map(|side| {
            let mut users = BTreeMap::<i64, FixedBitSet>::new();
            for (function, comparison) in comparisons.iter().enumerate() {
                for position in comparison[side].iter().flat_map(positions) {
                    users
                        .entry(position)
                        .or_insert_with(|| FixedBitSet::with_capacity(comparisons.len()))
                        .insert(function);
                }
            }
            users
        });
        let pairs = reference
            .iter()
            .flat_map(|(&from, ours)| actual.iter().map(move |(&to, theirs)| Pair::new(from, to, 1, [ours, theirs])));
        Values { pairs: align(pairs.collect()), is_bit_set }
    }

    /// What a table's `value` is here. One that `has_never_changed` holds unless a value below it has moved.
    pub fn confirm(&self, value: i64, has_never_changed: bool) -> Option<i64> {
        if !self.is_bit_set {
            return self.position(value, has_never_changed);
        }
        bits(value as u64).map(|bit| 1_i64.checked_shl(self.position(bit, has_never_changed)? as u32)).sum()
    }

    /// Whether the confirmed values on both sides of it are next to each other here.
    pub fn is_absent(&self, value: i64) -> bool {
        let position = if self.is_bit_set { i64::from(value.trailing_zeros()) } else { value };
        let before = self.pairs.iter().rfind(|pair| pair.reference <= position);
        let after = self.pairs.iter().find(|pair| pair.reference >= position);
        before.zip(after).is_some_and(|(before, after)| after.actual == before.actual + 1)
    }

    /// Values are numbered in turn, so those between two that have moved alike have moved with them.
    fn position(&self, position: i64, has_never_changed: bool) -> Option<i64> {
        let before = self.pairs.iter().rfind(|pair| pair.reference <= position).map_or(0, Pair::shift);
        match self.pairs.iter().find(|pair| pair.reference >= position) {
            Some(after) => (after.shift() == before).then_some(position + before),
            None => (has_never_changed && before == 0).then_some(position),
        }
    }
}
