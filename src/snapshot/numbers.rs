//! Withholds the numbers in HotSpot's text. A number stays only where its place shows that it is no data.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

pub const WITHHELD: &str = "<withheld>";

/// How far from the extreme of an int or a long a number may lie, as the bounds of lengths and counters do.
const NEAR_EXTREME: u64 = 2;
/// An offset beyond this is in no object's fields.
pub const MAX_FIELD_OFFSET: i64 = 1 << 16;

/// Whether a number is one that types are made of, and so occurs in every graph.
pub fn is_extreme(value: i64) -> bool {
    const NARROW: [i64; 9] = [-1, 0, 1, -0x80, 0x7f, 0xff, -0x8000, 0x7fff, 0xffff];
    const WIDE: [i64; 5] = [i32::MIN as i64, i32::MAX as i64, u32::MAX as i64, i64::MIN, i64::MAX];
    NARROW.contains(&value) || WIDE.iter().any(|extreme| extreme.abs_diff(value) <= NEAR_EXTREME)
}

const NUMBER: &str = r"(?: min|max ) (?: int|uint|long|ulong )? [-+] [0-9]+
    | -? (?: 0x[0-9a-fA-F]+ | [0-9]+ (?: \.[0-9]+ )? (?: [eE][-+]?[0-9]+ )? )";
/// Numbers that their place shows to be no data.
const STRUCTURE: &str = r"
    (?: bci:|@bci\ |\(line\ |idx=|iid=|ident=|inline_depth=|widen:\ |debug_id='|index='|Lock\ (?:slot:\ )? ) -?[0-9]+
    | (?: address=|:\ ) 0x[0-9a-f]{16}
    | (?: sfpts|req ) =\{ [0-9\ a-z]* \}
    | fields@\[ [-0-9.]+ \]
    | [0-9]+->[0-9]+
    | \{ [0-9]+ :[0-9]* | ,\ [0-9]+:
    | vector[a-z]* (?: \[[0-9]+\] | <[A-Z],[0-9]+> )
    | [PC]= (?: -1\.000000|0\.000001|0\.999999|0\.500000 )";
/// A word takes its digits with it.
const WORD: &str = r"[A-Za-z_$\\] [A-Za-z0-9_$]*";

/// Replaces each number, unless it is plainly none of the application's or `keep` wants it.
///
/// `keep` gets the text before the number, the number, and the text after it.
pub fn withhold(text: &str, keep: impl Fn(&str, &str, &str) -> bool) -> Cow<'_, str> {
    // Two patterns without groups are many times faster than one with them.
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| super::pattern(&format!("(?x-u) {STRUCTURE} | {NUMBER} | {WORD}")));
    static ONLY_NUMBER: LazyLock<Regex> = LazyLock::new(|| super::pattern(&format!("(?x-u) ^ (?: {NUMBER} ) $")));
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return Cow::Borrowed(text);
    }
    let (mut result, mut done) = (String::new(), 0);
    for token in TOKEN.find_iter(text).filter(|token| ONLY_NUMBER.is_match(token.as_str())) {
        let (before, number, after) = (&text[..token.start()], token.as_str(), &text[token.end()..]);
        if !(is_extreme_text(number) || is_field_offset(before, number, after) || keep(before, number, after)) {
            result.extend([&before[done..], WITHHELD]);
            done = token.end();
        }
    }
    Cow::Owned(result + &text[done..])
}

fn is_extreme_text(number: &str) -> bool {
    if number.starts_with('m') {
        let distance = number.rsplit(['-', '+']).next().and_then(|digits| digits.parse::<u64>().ok());
        return distance.is_some_and(|distance| distance <= NEAR_EXTREME);
    }
    let value = match number.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        None => number.strip_suffix(".000000").unwrap_or(number).parse().ok(),
    };
    value.is_some_and(is_extreme)
}

/// `java/lang/String+12 *`. An offset among an array's elements is printed as an index instead.
fn is_field_offset(before: &str, number: &str, after: &str) -> bool {
    before.ends_with('+')
        && (after.starts_with(" *") || after.starts_with(",iid="))
        && number.parse().is_ok_and(|offset: i64| offset < MAX_FIELD_OFFSET)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_goes_and_structure_stays() {
        for (text, kept) in [
            ("#int:104", "#int:_"),
            ("#long:-77..max-4111:www", "#long:_.._:www"),
            ("#int:0..max-2 #dblcon:2.500000 #ftcon:0.000000", "#int:0..max-2 #dblcon:_ #ftcon:0.000000"),
            ("@byte[int:12]:exact[7] *, idx=5;", "@byte[int:_]:exact[_] *, idx=5;"),
            ("@Foo$1+12 *, name=x2, idx=5; #int", "@Foo$1+12 *, name=x2, idx=5; #int"),
            (
                "<ciTypeArray length=12 ident=77 address=0x00007f0000001230>",
                "<ciTypeArray length=_ ident=77 address=0x00007f0000001230>",
            ),
            ("#4111/0x0000100f #0/0x00000000", "#_/_ #0/0x00000000"),
            ("P=0.916667, C=6784.000000 P=0.999999, C=-1.000000", "P=_, C=_ P=0.999999, C=-1.000000"),
            ("counted [3,12),+1 (13 iters)  sfpts={ 543 }", "counted [_,_),+1 (_ iters)  sfpts={ 543 }"),
            ("{0:control, 5:int:9} Pw::check @ bci:12 (line 7)", "{0:control, 5:int:_} Pw::check @ bci:12 (line 7)"),
            ("main of N363 Parm2: vectorx[4]:{int}", "main of N363 Parm2: vectorx[4]:{int}"),
        ] {
            assert_eq!(withhold(text, |_, _, _| false), kept.replace('_', WITHHELD));
        }
    }
}
