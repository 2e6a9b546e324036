//! Pairs the positions of one build with those of another: offsets of fields, values of an enum, or bits of a word.
//!
//! Positions keep their order from release to release, while some come and go. A pair is taken only if every
//! order-keeping assignment that does without it explains the code clearly worse.

use fixedbitset::FixedBitSet;

/// A pair must share at least this part of its uses.
const MIN_SIMILARITY: f32 = 0.45;
/// Weaker pairs are not even rivals.
const NEGLIGIBLE: f32 = 0.15;
/// How much worse the next assignment must be.
const MARGIN: f32 = 0.3;
/// A pair this strong needs no order, if it has no rival: the field was moved.
const UNMISTAKABLE: (f32, usize) = (0.75, 4);

/// The guess that what lies at `reference` in a table lies at `actual` in the JVM at hand.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub reference: i64,
    pub actual: i64,
    /// How many positions it covers.
    pub size: i64,
    similarity: f32,
    pub shared: usize,
}

impl Pair {
    /// Each set has a bit for every way in which a function uses the position.
    pub fn new(reference: i64, actual: i64, size: i64, uses: [&FixedBitSet; 2]) -> Self {
        let shared = uses[0].intersection_count(uses[1]);
        Pair { reference, actual, size, shared, similarity: shared as f32 / uses[0].union_count(uses[1]).max(1) as f32 }
    }

    pub fn certain(reference: i64, actual: i64, size: i64) -> Self {
        Pair { reference, actual, size, shared: usize::MAX, similarity: 1.0 }
    }

    pub fn shift(&self) -> i64 {
        self.actual - self.reference
    }

    pub fn similarity(&self) -> f32 {
        self.similarity
    }

    fn excludes(&self, other: &Pair) -> bool {
        let overlaps = self.actual < other.actual + other.size && other.actual < self.actual + self.size;
        (self.reference == other.reference) != (self.actual == other.actual)
            || (overlaps && self.actual != other.actual)
    }
}

/// The pairs that are beyond doubt, in the order of the reference.
pub fn align(mut pairs: Vec<Pair>) -> Vec<Pair> {
    pairs.retain(|pair| pair.similarity >= NEGLIGIBLE);
    pairs.sort_by_key(|pair| (pair.reference, pair.actual));
    pairs.dedup_by_key(|pair| (pair.reference, pair.actual));
    let mirror = |pair: &Pair| Pair { reference: -pair.reference, actual: -pair.actual - pair.size, ..*pair };
    let (up_to, from) = (best_chains(&pairs), best_chains(&pairs.iter().rev().map(mirror).collect::<Vec<_>>()));
    // The score of the best assignment that has the pair.
    let scores = up_to.iter().zip(from.iter().rev()).zip(&pairs).map(|((a, b), pair)| a + b - pair.similarity);
    let scored: Vec<(&Pair, f32)> = pairs.iter().zip(scores).collect();
    let best = scored.iter().map(|&(_, score)| score).fold(0.0, f32::max);
    let is_certain = |&&(pair, score): &&(&Pair, f32)| {
        let mut rivals = scored.iter().filter(|(other, _)| pair.excludes(other));
        if score > best - 0.001 {
            let crosses = |other: &Pair| (other.reference - pair.reference) * (other.actual - pair.actual) < 0;
            pair.similarity >= MIN_SIMILARITY
                && rivals.all(|(other, score)| *score < best - MARGIN && other.similarity < pair.similarity + MARGIN)
                && !scored.iter().any(|(other, score)| crosses(other) && *score >= best - MARGIN)
                || is_unmistakable(pair, &pairs)
        } else {
            is_unmistakable(pair, &pairs)
        }
    };
    scored.iter().filter(is_certain).map(|&(pair, _)| *pair).collect()
}

fn is_unmistakable(pair: &Pair, all: &[Pair]) -> bool {
    pair.similarity >= UNMISTAKABLE.0
        && pair.shared >= UNMISTAKABLE.1
        && all.iter().all(|other| !pair.excludes(other) || other.similarity < pair.similarity - MARGIN)
}

/// For each of the sorted pairs, the score of the best order-keeping chain that ends with it.
fn best_chains(pairs: &[Pair]) -> Vec<f32> {
    // Where chains end in the actual build, and their scores; both rise.
    let (mut ends, mut scores) = (Vec::<(i64, f32)>::new(), Vec::new());
    let best_before = |ends: &[(i64, f32)], limit: i64| {
        ends[..ends.partition_point(|&(end, _)| end <= limit)].last().map_or(0.0, |&(_, score)| score)
    };
    for rivals in pairs.chunk_by(|a, b| a.reference == b.reference) {
        let first = scores.len();
        scores.extend(rivals.iter().map(|pair| best_before(&ends, pair.actual) + pair.similarity));
        for (pair, &score) in rivals.iter().zip(&scores[first..]) {
            let end = pair.actual + pair.size;
            if best_before(&ends, end) < score {
                ends.retain(|&(other, its_score)| other < end || its_score > score);
                ends.insert(ends.partition_point(|&(other, _)| other < end), (end, score));
            }
        }
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each position is a word with a letter for every function that uses it.
    fn aligned(reference: &str, actual: &str) -> Vec<(i64, i64)> {
        let uses = |text: &str| -> Vec<(i64, FixedBitSet)> {
            (0..).zip(text.split(' ').map(|word| word.bytes().map(usize::from).collect())).collect()
        };
        let (reference, actual) = (uses(reference), uses(actual));
        let pairs = reference.iter().flat_map(|(r, a)| actual.iter().map(move |(t, b)| Pair::new(*r, *t, 1, [a, b])));
        align(pairs.collect()).iter().map(|pair| (pair.reference, pair.actual)).collect()
    }

    #[test]
    fn an_added_field_shifts_those_after_it() {
        assert_eq!(aligned("ab cd ef", "ab x cd ef"), [(0, 0), (1, 2), (2, 3)]);
    }

    #[test]
    fn order_tells_apart_fields_that_are_used_alike() {
        assert_eq!(aligned("ab ab", "x ab ab"), [(0, 1), (1, 2)]);
    }

    #[test]
    fn one_more_of_a_kind_leaves_them_all_in_doubt() {
        assert_eq!(aligned("ab ab cd", "ab ab ab cd"), [(2, 3)]);
    }

    #[test]
    fn swapped_fields_need_many_uses() {
        assert_eq!(aligned("ab cd", "cd ab"), []);
        assert_eq!(aligned("abcd efgh", "efgh abcd"), [(0, 1), (1, 0)]);
    }
}
