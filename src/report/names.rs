//! The names of functions, files and Java methods, as the VM and the debuggers print them.

use super::pattern;
use crate::debuginfo::function_name;
use crate::model::{Compiler, Method};

pub fn compiler(name: &str) -> Compiler {
    match name {
        "C1" | "c1" => Compiler::C1,
        "C2" | "c2" => Compiler::C2,
        _ => Compiler::Other,
    }
}

/// The compiler of a tier. Without tiers the VM prints none, and has only C2.
pub fn compiler_of_tier(tier: Option<&str>) -> Compiler {
    if matches!(tier, Some("1" | "2" | "3")) { Compiler::C1 } else { Compiler::C2 }
}

/// `Foo<int>::bar` from `void Foo<int>::bar(char*) const [clone .part.0]`.
pub fn function(printed: &str) -> Option<String> {
    let printed = printed.trim();
    if let Some(mangled) = pattern!(r"^_?(_Z\w+)").captures(printed) {
        return Some(function_name(&mangled[1]));
    }
    let (mut start, mut end, mut depth) = (0, printed.len(), 0_usize);
    for (at, c) in printed.char_indices() {
        let (before, rest) = printed.split_at(at);
        let in_operator = before.trim_end_matches(|c| "<>=-".contains(c)).ends_with("operator");
        match c {
            '(' if rest.starts_with("(anonymous ") || (in_operator && rest.starts_with("()")) => depth += 1,
            '(' if depth == 0 => {
                end = at;
                break;
            }
            '<' | '>' | ' ' if in_operator => {}
            '<' | '(' => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            ' ' if depth == 0 && rest.trim_start().starts_with(['(', '[', '+']) => {
                end = at;
                break;
            }
            // What came before was the return type.
            ' ' | '*' | '&' if depth == 0 && !in_operator => start = at + 1,
            _ => {}
        }
    }
    // A function in C has the suffix of its clone in its name.
    let name = printed[start..end].trim_start_matches('.').split('.').next().unwrap_or_default();
    (!name.is_empty() && name != "??").then(|| name.to_owned())
}

/// From a class's name with dots or slashes. The VM writes what isn't ASCII as `\u00f6`.
pub fn method(holder: &str, name: &str, signature: Option<&str>) -> Method {
    // Only for printing does the VM put a slash before a hidden class's address.
    let holder = unescape(holder).replace("/0x", "+0x").replace('.', "/");
    Method { holder, name: unescape(name), signature: signature.map(unescape) }
}

fn unescape(text: &str) -> String {
    let decode = |escapes: &regex::Captures| {
        let units = escapes[0].split("\\u").filter_map(|digits| u16::from_str_radix(digits, 16).ok());
        String::from_utf16_lossy(&units.collect::<Vec<_>>())
    };
    pattern!(r"(?:\\u[[:xdigit:]]{4})+").replace_all(text, decode).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_loses_its_parameters_and_return_type() {
        for (printed, name) in [
            ("Node::as_Loop() const", "Node::as_Loop"),
            ("A::b(Node*) [clone .part.0]", "A::b"),
            ("void Table<1, (Kind)2>::init<X>(oop)", "Table<1, (Kind)2>::init<X>"),
            ("(anonymous namespace)::walk (n=0x1)", "(anonymous namespace)::walk"),
            ("Node_Array::operator[](unsigned int)", "Node_Array::operator[]"),
            ("Less::operator()(int)", "Less::operator()"),
            ("Chunk::operator new(unsigned long)", "Chunk::operator new"),
            ("Idx::operator<(Idx)", "Idx::operator<"),
            ("_ZN7Compile8OptimizeEv", "Compile::Optimize"),
            ("inflate.cold", "inflate"),
        ] {
            assert_eq!(function(printed).as_deref(), Some(name));
        }
        assert_eq!(function("?? ()"), None);
    }
}
