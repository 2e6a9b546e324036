//! Finds where this JVM keeps the fields of one class, by comparing what the same functions do in a table and here.

use std::collections::BTreeMap;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::alignment::{Pair, align};
use super::trace::{Access, Action};

/// No field has moved further between two releases.
const MAX_SHIFT: i64 = 2048;
/// A read, a write, and a write of each argument.
const ACTIONS: usize = 10;
/// So many stores confirm a field, even if no function reads it.
const CERTAIN: usize = 6;
/// So many functions that leave a field's place alone show that there is no such field.
const MIN_USERS: usize = 3;
/// How alike its uses must be for a field to be known again in another size.
const RESIZED: f32 = 0.6;

/// What one function does to an object: in the table's build, and in this one.
pub struct Comparison<'t> {
    pub reference: &'t [Access],
    pub actual: Vec<Access>,
}

/// An offset and a size.
pub type Slot = (u32, u8);

pub struct Offsets<'t> {
    comparisons: Vec<Comparison<'t>>,
    fields: Vec<Slot>,
    /// In the order of the table.
    pairs: Vec<Pair>,
}

fn overlaps(access: &Access, (offset, size): Slot) -> bool {
    access.offset < offset + u32::from(size) && offset < access.end() && access.size > 0
}

impl<'t> Offsets<'t> {
    /// `fields` are the class's own scalars. Whatever else the functions touch competes with them, and anchors them.
    /// `inherited` are those of its bases, and `stated` those that the VM describes, with their slots here.
    pub fn new(
        comparisons: Vec<Comparison<'t>>,
        fields: Vec<Slot>,
        inherited: &[[Slot; 2]],
        stated: &[[Slot; 2]],
    ) -> Self {
        let mut offsets = Offsets { comparisons, fields, pairs: Vec::new() };
        let known = |[ours, theirs]: &[Slot; 2]| Pair::certain(ours.0.into(), theirs.0.into(), theirs.1.into());
        let (mut pairs, mut actual_uses) =
            (Vec::from_iter(inherited.iter().chain(stated).map(known)), FxHashMap::default());
        let is_free = |side: usize, (offset, size): Slot| {
            let access = Access { offset, size, action: Action::Read };
            inherited.iter().all(|it| it[side].0 + u32::from(it[side].1) <= offset)
                && !stated.iter().any(|it| overlaps(&access, it[side]))
        };
        for slot in offsets.slots().into_iter().filter(|&slot| is_free(0, slot)) {
            let uses = offsets.uses(slot, |comparison| comparison.reference);
            for actual in offsets.candidates(slot).into_iter().filter(|&actual| is_free(1, (actual, slot.1))) {
                let theirs = actual_uses
                    .entry((actual, slot.1))
                    .or_insert_with(|| offsets.uses((actual, slot.1), |comparison| &comparison.actual));
                pairs.push(Pair::new(slot.0.into(), actual.into(), slot.1.into(), [&uses, theirs]));
            }
        }
        offsets.pairs = align(pairs);
        offsets
    }

    /// The fields, and between them the most frequent accesses that don't overlap.
    fn slots(&self) -> Vec<Slot> {
        let mut counts = BTreeMap::<Slot, usize>::new();
        for access in self.comparisons.iter().flat_map(|it| it.reference).filter(|it| (1..=8).contains(&it.size)) {
            *counts.entry((access.offset, access.size)).or_default() += 1;
        }
        let mut others: Vec<(Slot, usize)> = counts.into_iter().collect();
        others.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut slots = self.fields.clone();
        for ((offset, size), _) in others {
            if !slots.iter().any(|&slot| overlaps(&Access { offset, size, action: Action::Read }, slot)) {
                slots.push((offset, size));
            }
        }
        slots
    }

    /// A bit for each function and each thing that it may do to the slot.
    fn uses(&self, slot: Slot, side: impl for<'c> Fn(&'c Comparison) -> &'c [Access]) -> FixedBitSet {
        let mut uses = FixedBitSet::with_capacity(ACTIONS * self.comparisons.len());
        for (position, comparison) in self.comparisons.iter().enumerate() {
            for access in side(comparison).iter().filter(|access| overlaps(access, slot)) {
                let action = match access.action {
                    Action::Keep(argument) => 2 + usize::from(argument) % (ACTIONS - 2),
                    action => usize::from(action == Action::Write),
                };
                uses.insert(ACTIONS * position + action);
            }
        }
        uses
    }

    /// The offsets at which a function does just what it does to the slot in the table. That also confirms its size.
    fn candidates(&self, slot: Slot) -> Vec<u32> {
        let is_exact = |access: &Access| (access.offset, access.size) == slot;
        let has_exact = self.comparisons.iter().any(|comparison| comparison.reference.iter().any(is_exact));
        let mut candidates = Vec::new();
        for Comparison { reference, actual } in &self.comparisons {
            for ours in reference.iter().filter(|access| overlaps(access, slot)) {
                // One compiler merges the accesses of neighbours where another doesn't.
                for theirs in actual.iter().filter(|theirs| theirs.action == ours.action) {
                    if theirs.size == slot.1 && (has_exact || ours.size > slot.1) {
                        candidates.push(theirs.offset);
                    }
                    if theirs.size == ours.size && !has_exact {
                        candidates.extend((theirs.offset + slot.0).checked_sub(ours.offset));
                    }
                }
            }
        }
        let alignment = if slot.0.is_multiple_of(slot.1.into()) { slot.1.into() } else { 1 };
        candidates.retain(|&at| at.is_multiple_of(alignment) && (i64::from(at) - i64::from(slot.0)).abs() <= MAX_SHIFT);
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    /// The confirmed slots on both sides of `range`.
    fn neighbours(&self, range: Range<u32>) -> (Option<&Pair>, Option<&Pair>) {
        let before = self.pairs.iter().rfind(|pair| pair.reference + pair.size <= range.start.into());
        (before, self.pairs.iter().find(|pair| pair.reference >= range.end.into()))
    }

    /// The shift of all that lies in `range`, if nothing has come or gone between its confirmed neighbours.
    fn common_shift(&self, range: Range<u32>) -> Option<i64> {
        let (before, after) = self.neighbours(range.clone());
        let shift = before.map_or(0, Pair::shift);
        let start = before.map_or(0, |pair| pair.reference + pair.size) as u32;
        let end = after.map_or(range.end.next_multiple_of(8), |pair| pair.reference as u32);
        let is_known = |byte: u32| {
            self.fields.iter().any(|&(offset, size)| (offset..offset + u32::from(size)).contains(&byte))
                || self.comparisons.iter().flat_map(|it| it.reference).any(|access| overlaps(access, (byte, 1)))
        };
        // A small field fits into padding, and then moves nothing but its small neighbours.
        let is_new = |access: &Access| {
            let at = u32::try_from(i64::from(access.offset) - shift).ok().filter(|at| (start..end).contains(at));
            at.is_some_and(|at| (1..8).contains(&access.size) && !(at..at + u32::from(access.size)).all(is_known))
        };
        let has_moved_in =
            |pair: &Pair| pair.shift() != shift && (i64::from(start)..i64::from(end)).contains(&(pair.actual - shift));
        let has_new =
            || self.comparisons.iter().flat_map(|it| &it.actual).any(is_new) || self.pairs.iter().any(has_moved_in);
        (after.is_none_or(|pair| pair.shift() == shift) && !has_new()).then_some(shift)
    }

    /// How many functions do something in `range`, and how many of those do the same here, after `shift`.
    fn agreement(&self, range: Range<u32>, shift: i64, only: Option<Action>) -> (usize, usize) {
        let is_inside = |access: &&Access| {
            let overlaps = access.offset < range.end && range.start < access.end().max(access.offset + 1);
            overlaps && only.is_none_or(|action| access.action == action)
        };
        let is_repeated = |ours: &Access, theirs: &Access| {
            let (start, end) = (ours.offset.max(range.start), ours.end().min(range.end));
            let (their_start, their_end) = (i64::from(theirs.offset) - shift, i64::from(theirs.end()) - shift);
            ours.action == theirs.action && their_start <= start.into() && their_end >= end.into()
        };
        let users = || self.comparisons.iter().filter(|it| it.reference.iter().any(|access| is_inside(&access)));
        let agrees = |it: &&Comparison| {
            it.reference.iter().filter(is_inside).any(|ours| it.actual.iter().any(|theirs| is_repeated(ours, theirs)))
        };
        (users().count(), users().filter(agrees).count())
    }

    /// Whether more than a few stores show that `range` is at `actual`. Constructors store to every field alike.
    pub fn is_well_attested(&self, range: Range<u32>, actual: u32) -> bool {
        let shift = i64::from(actual) - i64::from(range.start);
        let agreeing = |action| self.agreement(range.clone(), shift, Some(action)).1;
        let mut telling = [Action::Read, Action::Call].into_iter().chain((0..8).map(Action::Keep));
        telling.any(|action| agreeing(action) > 0) || agreeing(Action::Write) >= CERTAIN
    }

    /// For what its own uses can't single out: its neighbours say where it must be, and its uses agree.
    pub fn between_neighbours(&self, range: Range<u32>) -> Option<u32> {
        let shift = self.common_shift(range.clone())?;
        let (users, agreeing) = self.agreement(range.clone(), shift, None);
        (agreeing > 1 || (agreeing == 1 && users <= 2))
            .then(|| u32::try_from(i64::from(range.start) + shift).ok())
            .flatten()
    }

    /// Where the scalar at `offset` lies here, with a measure of how well its uses agree.
    pub fn paired(&self, offset: u32) -> Option<(u32, f32)> {
        let pair = self.pairs.iter().find(|pair| pair.reference == i64::from(offset))?;
        Some((pair.actual as u32, pair.similarity()))
    }

    /// An integer that has another size here: the one unexplained slot between its neighbours that is used like it.
    pub fn resized(&self, slot: Slot) -> Option<Slot> {
        let (before, after) = self.neighbours(slot.0..slot.0 + u32::from(slot.1));
        let gap = before.map(|pair| pair.actual + pair.size)?..after?.actual;
        let (uses, actual) = (self.uses(slot, |it| it.reference), || self.comparisons.iter().flat_map(|it| &it.actual));
        let reads = actual().filter(|it| it.action == Action::Read && gap.contains(&it.offset.into()));
        let mut slots: Vec<Slot> =
            reads.map(|it| (it.offset, it.size)).filter(|it| it.1 != slot.1 && it.1 <= 4).collect();
        slots.sort_unstable();
        slots.dedup();
        let is_whole = |other: Slot| {
            actual().all(|it| it.action != Action::Read || !overlaps(it, other) || (it.offset, it.size) == other)
        };
        slots.retain(|&other| {
            let pair = Pair::new(0, 0, 0, [&uses, &self.uses(other, |it| &it.actual)]);
            pair.similarity() >= RESIZED && pair.shared > 2 && is_whole(other)
        });
        slots.pop().filter(|_| slots.is_empty())
    }

    /// Whether this build lacks the field: its neighbours leave no room for it in an object of `class_size`, or the
    /// functions that would use it touch nothing there.
    pub fn is_absent(&self, (offset, size): Slot, class_size: Option<u64>) -> bool {
        let (before, after) = self.neighbours(offset..offset + u32::from(size));
        let end = after.map(|pair| pair.actual as u64).or(class_size);
        let Some(start) = before.map(|pair| ((pair.actual + pair.size) as u64).next_multiple_of(size.into())) else {
            return false;
        };
        let place = (start as u32, size);
        let is_untouched = || {
            let follows = before.is_some_and(|pair| pair.reference + pair.size == i64::from(offset));
            let users = self.comparisons.iter().filter(|it| it.reference.iter().any(|it| overlaps(it, (offset, size))));
            let is_touched = self.comparisons.iter().flat_map(|it| &it.actual).any(|it| overlaps(it, place));
            follows && users.count() >= MIN_USERS && !is_touched
        };
        end.is_some_and(|end| start + u64::from(size) > end) || is_untouched()
    }
}
