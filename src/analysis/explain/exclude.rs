//! The `CompileCommand`s that keep a compiler away from a method.

use crate::model::{Flag, Jvm, Method};

/// The VM reads this many bytes of a class's or method's name, wildcards included.
const MAX_NAME: usize = 255;
/// Its patterns take fewer characters, and its `MaxNodeLimit` has another type.
const OLD_SYNTAX: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExcludedFrom {
    C2,
    AllCompilers,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exclusion {
    pub from: ExcludedFrom,
    /// No other compiler takes the method over.
    pub is_interpreted: bool,
    /// `a.B::c`
    pub pattern: String,
    /// One word each for the JVM, not yet quoted.
    pub flags: Vec<String>,
    /// Whether it has a wildcard, and so may match more methods.
    pub is_wider: bool,
}

/// `None` if nothing of the method's name can be written in a pattern.
pub fn exclusion(method: &Method, lacks_package: bool, from: ExcludedFrom, jvm: &Jvm) -> Option<Exclusion> {
    // Under so low a node limit a debug build asserts, and the bailout may have been made fatal.
    let is_debug = jvm.debug_level.as_deref().is_some_and(|level| level.ends_with("debug"));
    let from =
        if is_debug || jvm.flag(Flag::ABORT_ON_BAILOUT) == Some("true") { ExcludedFrom::AllCompilers } else { from };
    let syntax = Syntax {
        is_ascii_only: jvm.is_on_windows(),
        takes_punctuation: jvm.feature_version().is_some_and(|version| version > OLD_SYNTAX),
    };
    let holder = method.holder.replace('/', ".");
    let stable = &holder[..method.stable_holder().len()];
    let class = syntax.pattern(stable, lacks_package, stable.len() < holder.len());
    let name = match method.name.as_str() {
        "<init>" | "<clinit>" => method.name.clone(),
        name => syntax.pattern(name, false, false),
    };
    if class == "*" && name == "*" {
        return None;
    }
    let pattern = format!("{class}::{name}");
    let limit_type = if jvm.feature_version().is_some_and(|version| version <= OLD_SYNTAX) { "uintx" } else { "intx" };
    let commands = match from {
        // With room for one node, C2 gives the method up at once and hands it to C1.
        ExcludedFrom::C2 => {
            vec![format!("option,{pattern},{limit_type},MaxNodeLimit,1"), format!("dontinline,{pattern}")]
        }
        ExcludedFrom::AllCompilers => vec![format!("exclude,{pattern}")],
    };
    let flags = commands.iter().map(|command| format!("-XX:CompileCommand={command}")).collect();
    let is_interpreted = from == ExcludedFrom::AllCompilers || jvm.flag(Flag::TIERED) == Some("false");
    Some(Exclusion { from, is_interpreted, flags, is_wider: pattern.contains('*'), pattern })
}

struct Syntax {
    is_ascii_only: bool,
    takes_punctuation: bool,
}

impl Syntax {
    /// Whether a character stands for itself in a pattern. The VM keeps one outside the basic plane in another encoding
    /// than a command line does, and `?` and U+FFFD are what is left of a letter that a paste has lost.
    fn is_literal(&self, c: char) -> bool {
        match c {
            _ if c.is_ascii_alphanumeric() || "$_.".contains(c) => true,
            _ if c.is_ascii() => self.takes_punctuation && c.is_ascii_graphic() && !"()[]<>,:;*?/".contains(c),
            _ => !self.is_ascii_only && c < '\u{fffd}' && !c.is_control() && !c.is_whitespace(),
        }
    }

    /// The name, or else its longest literal part between wildcards, which the VM allows only at the ends.
    fn pattern(&self, name: &str, open_start: bool, open_end: bool) -> String {
        let parts: Vec<&str> = name.split(|c| !self.is_literal(c)).collect();
        let (position, part) = parts.iter().enumerate().rev().max_by_key(|(_, part)| part.len()).unwrap_or((0, &""));
        let kept = &part[..part.floor_char_boundary(MAX_NAME - 2)];
        if kept.is_empty() {
            return "*".to_owned();
        }
        let star = |open: bool| if open { "*" } else { "" };
        let is_cut = position + 1 < parts.len() || kept.len() < part.len();
        format!("{}{kept}{}", star(open_start || position > 0), star(open_end || is_cut))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern_of(holder: &str, name: &str, release: &str, platform: &str) -> Option<String> {
        let method = Method { holder: holder.into(), name: name.into(), signature: None };
        let jvm = Jvm { release: Some(release.into()), platform: Some(platform.into()), ..Jvm::default() };
        let found = exclusion(&method, false, ExcludedFrom::AllCompilers, &jvm)?;
        Some(found.flags[0].replace("-XX:CompileCommand=exclude,", ""))
    }

    #[test]
    fn what_the_vm_cannot_match_becomes_a_wildcard() {
        for (holder, name, expected) in [
            ("a/B$C", "<init>", "a.B$C::<init>"),
            ("B", "größe𝛑", "B::größe*"),
            ("B", "sum-impl", "B::sum-impl"),
            ("B", "adds two, correctly (twice)", "B::*correctly*"),
            ("a/B$$Lambda$7+0x0000000800c01000", "run", "a.B$$Lambda*::run"),
            ("java/lang/invoke/LambdaForm$MH+0x0800", "invoke", "java.lang.invoke.LambdaForm$MH*::invoke"),
        ] {
            assert_eq!(pattern_of(holder, name, "17", "linux-amd64").as_deref(), Some(expected));
        }
        assert_eq!(pattern_of("B", "total-impl", "1.8.0_412", "linux-amd64").as_deref(), Some("B::total*"));
        assert_eq!(pattern_of("B", "größenwahn", "17", "windows-amd64").as_deref(), Some("B::*enwahn"));
        assert_eq!(pattern_of("合", "計", "17", "windows-amd64"), None);
    }
}
