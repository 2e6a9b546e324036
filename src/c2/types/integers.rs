//! The text of `int` and `long` ranges.

use super::{DecodedType, Ty};
use crate::model::{IntegerType, TypeKind};

/// A bound closer than this to a landmark is printed as its distance from there.
const NEAR: u64 = 10_000;
const MAX_WIDENINGS: usize = 4;

const INT_LANDMARKS: [(i64, &str); 2] = [(i32::MIN as i64, "min"), (i32::MAX as i64, "max")];
const LONG_LANDMARKS: [(i64, &str); 5] = [
    (i64::MIN, "min"),
    (i64::MAX, "max"),
    (u32::MAX as i64, "maxuint"),
    (i32::MAX as i64, "maxint"),
    (i32::MIN as i64, "minint"),
];

/// `widenings` is how many the text shows.
pub fn int(facts: IntegerType, widenings: usize) -> Ty {
    let IntegerType { lo, hi, .. } = facts;
    let range = match (lo, hi) {
        (0, 1) => "bool".to_owned(),
        (-0x80, 0x7f) => "byte".to_owned(),
        (0, 0xffff) => "char".to_owned(),
        (-0x8000, 0x7fff) => "short".to_owned(),
        _ => range("int", lo, hi, &INT_LANDMARKS),
    };
    widened(TypeKind::Int(Some(facts)), range, widenings)
}

pub fn long(facts: IntegerType, widenings: usize) -> Ty {
    widened(TypeKind::Long(Some(facts)), range("long", facts.lo, facts.hi, &LONG_LANDMARKS), widenings)
}

fn widened(kind: TypeKind, mut text: String, widenings: usize) -> Ty {
    if widenings > 0 {
        text = format!("{text}:{}", "w".repeat(widenings.min(MAX_WIDENINGS)));
    }
    DecodedType::plain(kind, text.as_str().into())
}

/// The first two landmarks are the least and the greatest value.
fn range(name: &str, lo: i64, hi: i64, landmarks: &[(i64, &str)]) -> String {
    let bound = |value: i64| match landmarks.iter().find(|(landmark, _)| landmark.abs_diff(value) < NEAR) {
        Some(&(landmark, word)) if landmark == value => word.to_owned(),
        Some(&(landmark, word)) => format!("{word}{:+}", value - landmark),
        None => value.to_string(),
    };
    match (lo == landmarks[0].0, hi == landmarks[1].0) {
        (true, true) => name.to_owned(),
        _ if lo == hi => format!("{name}:{}", bound(lo)),
        (_, true) => format!("{name}:>={}", bound(lo)),
        (true, _) => format!("{name}:<={}", bound(hi)),
        _ => format!("{name}:{}..{}", bound(lo), bound(hi)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_near_a_landmark_are_named_after_it() {
        let max = i64::from(i32::MAX);
        let int = |lo, hi, widenings| int(IntegerType::range(lo, hi), widenings);
        let long = |lo, hi, widenings| long(IntegerType::range(lo, hi), widenings);
        assert_eq!(int(0, max - 1, 3).bare.as_str(), "int:0..max-1:www");
        assert_eq!(int(0, max - 10_000, 0).bare.as_str(), "int:0..2147473647");
        assert_eq!(int(max, max, 0).bare.as_str(), "int:max");
        assert_eq!(int(1, max, 0).bare.as_str(), "int:>=1");
        assert_eq!(long(-max - 2, max + 1, 0).bare.as_str(), "long:minint-1..maxint+1");
        assert_eq!(long(i64::MIN, 0xffff_ffff, 0).bare.as_str(), "long:<=maxuint");
        assert_eq!(long(i64::MAX, i64::MIN, 0).bare.as_str(), "long:max..min");
    }
}
