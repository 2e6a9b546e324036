//! The text of `int` and `long` ranges.

use super::{DecodedType, Ty};
use crate::model::{IntegerType, TypeKind, UnsignedFacts};

/// A bound closer than this to a landmark is printed as its distance from there.
const NEAR: u128 = 10_000;
const MAX_WIDENINGS: usize = 4;

const INT_LANDMARKS: [(i64, &str); 2] = [(i32::MIN as i64, "min"), (i32::MAX as i64, "max")];
const LONG_LANDMARKS: [(i64, &str); 5] = [
    (i64::MIN, "min"),
    (i64::MAX, "max"),
    (u32::MAX as i64, "maxuint"),
    (i32::MAX as i64, "maxint"),
    (i32::MIN as i64, "minint"),
];

/// The landmarks of JDK 26, where types also have unsigned bounds.
const NEW_LANDMARKS: [(i128, &str); 6] = [
    (u64::MAX as i128, "maxulong"),
    (i64::MAX as i128, "maxlong"),
    (i64::MIN as i128, "minlong"),
    (u32::MAX as i128, "maxuint"),
    (i32::MAX as i128, "maxint"),
    (i32::MIN as i128, "minint"),
];
const NAMED_RANGES: [(i64, i64, &str); 4] =
    [(0, 1, "bool"), (-0x80, 0x7f, "byte"), (0, 0xffff, "char"), (-0x8000, 0x7fff, "short")];

/// `widenings` is how many the text shows.
pub fn int(facts: IntegerType, widenings: usize) -> Ty {
    if let Some(unsigned) = facts.unsigned {
        return with_unsigned_bounds(TypeKind::Int(Some(facts)), facts, unsigned, widenings);
    }
    let IntegerType { lo, hi, .. } = facts;
    let named = NAMED_RANGES.into_iter().find(|it| (it.0, it.1) == (lo, hi));
    let range = named.map_or_else(|| range("int", lo, hi, &INT_LANDMARKS), |(.., name)| name.to_owned());
    widened(TypeKind::Int(Some(facts)), range, widenings)
}

pub fn long(facts: IntegerType, widenings: usize) -> Ty {
    if let Some(unsigned) = facts.unsigned {
        return with_unsigned_bounds(TypeKind::Long(Some(facts)), facts, unsigned, widenings);
    }
    widened(TypeKind::Long(Some(facts)), range("long", facts.lo, facts.hi, &LONG_LANDMARKS), widenings)
}

/// `int:-5..5, 0u..maxuint, widen: 3`. The unsigned bounds show only where the range has both signs.
fn with_unsigned_bounds(
    kind: TypeKind,
    IntegerType { lo, hi, .. }: IntegerType,
    unsigned: UnsignedFacts,
    widenings: usize,
) -> Ty {
    let (name, mask) = if matches!(kind, TypeKind::Int(_)) { ("int", u32::MAX.into()) } else { ("long", u64::MAX) };
    let (least, greatest) = (-1 - (mask >> 1) as i64, (mask >> 1) as i64);
    // A range has a name only while nothing more is known of it.
    let plain = match lo {
        0 => UnsignedFacts { lo: 0, hi: hi as u64, zeros: !hi as u64 & mask, ones: 0 },
        _ => UnsignedFacts { lo: 0, hi: mask, zeros: 0, ones: 0 },
    };
    let names = NAMED_RANGES.into_iter().filter(|_| name == "int").chain([(least, greatest, name)]);
    let named = names.filter(|_| unsigned == plain).find(|it| (it.0, it.1) == (lo, hi));
    let (from, to) = (new_bound(lo.into(), ""), new_bound(hi.into(), ""));
    // For a long too, HotSpot compares with the extremes of an int.
    let mut text = match named {
        Some((.., name)) => name.to_owned(),
        None if lo == hi => format!("{name}:{from}"),
        None if lo >= 0 && hi == i64::from(i32::MAX) => format!("{name}:>={from}"),
        None if lo == i64::from(i32::MIN) && hi < 0 => format!("{name}:<={to}"),
        None if lo >= 0 || hi < 0 => format!("{name}:{from}..{to}"),
        None => format!(
            "{name}:{from}..{to}, {}..{}",
            new_bound(unsigned.lo.into(), "u"),
            new_bound(unsigned.hi.into(), "u")
        ),
    };
    if widenings > 0 {
        text += &format!(", widen: {widenings}");
    }
    DecodedType::plain(kind, text.as_str().into())
}

fn new_bound(value: i128, suffix: &str) -> String {
    near_landmark(value, NEW_LANDMARKS).unwrap_or_else(|| format!("{value}{suffix}"))
}

fn near_landmark(value: i128, landmarks: impl IntoIterator<Item = (i128, &'static str)>) -> Option<String> {
    let (landmark, word) = landmarks.into_iter().find(|(landmark, _)| landmark.abs_diff(value) < NEAR)?;
    Some(if landmark == value { word.to_owned() } else { format!("{word}{:+}", value - landmark) })
}

fn widened(kind: TypeKind, mut text: String, widenings: usize) -> Ty {
    if widenings > 0 {
        text = format!("{text}:{}", "w".repeat(widenings.min(MAX_WIDENINGS)));
    }
    DecodedType::plain(kind, text.as_str().into())
}

/// The first two landmarks are the least and the greatest value.
fn range(name: &str, lo: i64, hi: i64, landmarks: &[(i64, &'static str)]) -> String {
    let wide = || landmarks.iter().map(|&(landmark, word)| (landmark.into(), word));
    let bound = |value: i64| near_landmark(value.into(), wide()).unwrap_or_else(|| value.to_string());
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
    fn from_jdk_26_a_range_of_both_signs_shows_its_unsigned_bounds() {
        let facts = |lo, hi, ulo, uhi, zeros| IntegerType {
            unsigned: Some(UnsignedFacts { lo: ulo, hi: uhi, zeros, ones: 0 }),
            ..IntegerType::range(lo, hi)
        };
        let max = u64::from(u32::MAX);
        assert_eq!(int(facts(-5, 5, 0, max, 0), 3).bare.as_str(), "int:-5..5, 0u..maxuint, widen: 3");
        assert_eq!(int(facts(-128, 127, 0, max, 0), 0).bare.as_str(), "byte");
        assert_eq!(int(facts(-128, 127, 1, max, 0), 0).bare.as_str(), "int:-128..127, 1u..maxuint");
        assert_eq!(int(facts(0, 1, 0, 1, max - 1), 0).bare.as_str(), "bool");
        assert_eq!(int(facts(1, i32::MAX.into(), 1, max / 2, 1 << 31), 0).bare.as_str(), "int:>=1");
        assert_eq!(long(facts(0, i64::MAX - 1, 0, u64::MAX / 2 - 1, 1 << 63), 0).bare.as_str(), "long:0..maxlong-1");
    }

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
