//! The facts in the text that a node's class prints.

use super::{names, pattern};
use crate::model::{Attributes, BoolTest, Class, Dependency, IntegerType, LoopRole, Type, TypeKind};

/// `spec` is what stands between a line's outputs and its `!orig=`.
pub fn attributes(class: &Class, spec: &str) -> Attributes {
    let mut attributes = Attributes::default();
    let group = |pattern: &regex::Regex| Some(pattern.captures(spec)?.get(1)?.as_str());
    // What a line doesn't say is not set, unless the line is incomplete.
    let is_whole = !spec.trim().is_empty() && !spec.contains("<unreadable>") && !spec.contains("<unknown>");
    if class.is("CountedLoop") {
        let split = pattern!(r"(pre|main|post) of N(\d+)").captures(spec);
        let role = split.as_ref().and_then(|found| LoopRole::SPLIT.into_iter().find(|role| role.name() == &found[1]));
        attributes.role = role.or(spec.contains("stride:").then_some(LoopRole::Normal));
        attributes.main_idx = split.and_then(|found| found[2].parse().ok());
        attributes.strip_mined = spec.contains("strip mined").then_some(true).or(is_whole.then_some(false));
    } else if class.is("Bool") {
        attributes.test = group(pattern!(r"\[(\w+)\]")).and_then(BoolTest::named);
    } else if class.is("ConstraintCast") {
        let words = pattern!(r"(carry|strong|unconditional|(?:non-)?floating (?:non-)?narrowing) dependency");
        attributes.dependency = match group(words) {
            Some("floating narrowing") => Some(Dependency::Regular),
            Some("floating non-narrowing") => Some(Dependency::NonNarrowing),
            Some("carry" | "strong" | "non-floating narrowing") => Some(Dependency::Strong),
            Some("unconditional" | "non-floating non-narrowing") => Some(Dependency::Unconditional),
            None if is_whole => Some(Dependency::Regular),
            _ => None,
        };
    } else if class.is("Mem") || class.is("Phi") {
        // A debug build first prints the slice that the node was made for.
        attributes.alias_index = group(pattern!(r"^.*, idx=(\w+);")).and_then(|index| index.parse().ok());
    } else if class.is("Call") {
        let java = pattern!(r"^# (?:Static|Dynamic) +([^ (]+)::([^ (]+)").captures(spec.trim_start());
        attributes.target = java.map(|found| names::method(&found[1], &found[2], None).into());
        let stub = pattern!(r"^ *# (?:Static )?(\w+)[ (]").captures(spec).filter(|_| attributes.target.is_none());
        attributes.stub = stub.filter(|found| !["Static", "Dynamic"].contains(&&found[1])).map(|it| it[1].into());
        attributes.trap_reason = group(pattern!(r"uncommon_trap\(reason='(\w+)'")).map(Into::into);
    }
    attributes
}

/// The type of an int or long constant.
pub fn constant_type(class: &Class, spec: &str) -> Option<Type> {
    let kind = match class.name.as_str() {
        "ConI" => TypeKind::Int,
        "ConL" => TypeKind::Long,
        _ => return None,
    };
    let found = pattern!(r"^ *#((int|long):(min|max|minint|maxint|maxuint)?([-+]?\d+)?) *$").captures(spec)?;
    let landmark = match (&found[2], found.get(3).map(|word| word.as_str())) {
        (_, None) => found.get(4).map(|_| 0)?,
        ("long", Some("min")) => i64::MIN,
        ("long", Some("max")) => i64::MAX,
        (_, Some("min" | "minint")) => i32::MIN.into(),
        (_, Some("maxuint")) => u32::MAX.into(),
        (_, Some(_)) => i32::MAX.into(),
    };
    let value = landmark.checked_add(found.get(4).map_or(Some(0), |distance| distance.as_str().parse().ok())?)?;
    Some(Type { text: found[1].into(), kind: kind(Some(IntegerType::range(value, value))) })
}
