//! An alias for each name, and the ways to find names in text.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern;
use crate::model::{Method, Text, escape_symbol};

/// C2's own words in a dump. A pasted one doesn't mark names, so there every other word counts as one.
static VOCABULARY: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "int long short char byte bool boolean float double half top bottom control abIO memory Memory idx iid rawptr ptr \
     narrowoop narrowklass klass Klass precise exact NotNull BotPTR TopPTR AnyNull Constant NULL null any Type Oop min \
     max minint maxint minlong maxlong maxuint maxulong www ww w lt le gt ge eq ne P C Static Dynamic uncommon_trap \
     reason action debug_id void return_address Bot name inner stride counted tripcount strip mined pre main post of \
     bci line dependency range check carry unconditional strong pinned Control I_O FramePtr ReturnAdr Parm ftcon \
     dblcon stable volatile final unsafe unaligned mismatched reexecute vectors vectord vectorx vectory vectorz \
     limit_check profile_predicated predicated iters rc has_sfpt has_call sfpts strip_mined IRREDUCIBLE vector \
     partial_peel partial_peel_failed Loop Limit Check Predicate Profiled useless withheld unknown unreadable \
     instptr aryptr oopptr instklassptr aryklassptr metadataptr bot widen u non floating narrowing"
        .split_whitespace()
        .collect()
});

/// A part of a qualified name.
static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^/.$:+]+"));
static DESCRIPTOR: LazyLock<Regex> = LazyLock::new(|| {
    let field = r"\[*(?:[BCDFIJSZ]|L[^;]+;)";
    pattern(&format!(r"^(?:\((?:{field})*\)(?:V|{field})|\[{field}|L[^;]+;)$"))
});
static CLASS_IN_DESCRIPTOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"L([^;]+);"));
/// A trap's reason and action, which are kept whole, or else a word.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?<trap>\b(?:reason|action)='[a-z_]+')|(?:\\u[0-9a-fA-F]{4}|[0-9A-Za-z_[^\x00-\x7f]])+")
});
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:(?:N|B|Parm|o)?[0-9]+e?|0x[0-9a-fA-F]+)$"));
/// A descriptor, a word, or several joined as in a qualified name.
static PHRASE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\([^\s()]*;[^\s()]*\)\S+|[^\s,'()/.$:]+(?:(?:[/.$]+|::)[^\s,'()/.$:]+)*"));
static LIKE_A_CLASS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Lu}\p{Ll}"));

#[derive(Default)]
pub struct Aliases {
    /// By the VM's escaped spelling. Numbered in the order of appearance, so that guessing can't trace one back.
    given: FxHashMap<String, String>,
}

impl Aliases {
    fn alias(&mut self, part: &str) -> String {
        // The JVM's own names, and the numbers of anonymous classes and lambdas.
        if matches!(part, "<init>" | "<clinit>") || part.parse::<u8>().is_ok() {
            return part.to_owned();
        }
        let number = self.given.len() + 1;
        let stem = if part.starts_with(char::is_uppercase) { "Class" } else { "name" };
        self.given.entry(escape_symbol(part)).or_insert_with(|| format!("{stem}{number}")).clone()
    }

    /// `com/acme/Foo$Bar` keeps its shape, so that its short and dotted forms still belong to it.
    fn qualified(&mut self, name: &str) -> String {
        PART.replace_all(name, |part: &Captures| self.alias(&part[0])).into_owned()
    }

    pub fn name(&mut self, name: &str) -> String {
        if !DESCRIPTOR.is_match(name) {
            return self.qualified(name);
        }
        CLASS_IN_DESCRIPTOR
            .replace_all(name, |class: &Captures| format!("L{};", self.qualified(&class[1])))
            .into_owned()
    }

    pub fn method(&mut self, method: &mut Method) {
        let Method { holder, name, signature } = method;
        [holder, name].into_iter().chain(signature).for_each(|name| *name = self.name(name));
    }

    /// A dump's text, in which no name is marked.
    pub fn pasted(&mut self, text: &str) -> Text {
        let (mut result, mut done) = (Text::default(), 0);
        for found in WORD.captures_iter(text).filter(|found| found.name("trap").is_none()) {
            let word = found.get_match();
            let (before, after) = (&text[..word.start()], &text[word.end()..]);
            let stands_as_name = ["::", "/", "$", "name="].iter().any(|mark| before.ends_with(mark))
                || ["::", "/", "$"].iter().any(|mark| after.starts_with(mark));
            if !NUMBER.is_match(word.as_str()) && (stands_as_name || !VOCABULARY.contains(word.as_str())) {
                result.push(&before[done..]);
                result.push_name(&self.alias(word.as_str()));
                done = word.end();
            }
        }
        result.push(&text[done..]);
        result
    }

    /// Replaces each word that has an alias already, unless it is one of C2's own.
    pub fn known_names(&self, text: &str) -> String {
        let alias = |found: &Captures| match self.given.get(&escape_symbol(&found[0])) {
            Some(alias) if !VOCABULARY.contains(&found[0]) => alias.clone(),
            _ => found[0].to_owned(),
        };
        WORD.replace_all(text, alias).into_owned()
    }

    /// In a sentence of the VM's, what is known to be a name, is qualified like one, or is capitalised like a class.
    pub fn sentence(&mut self, text: &str) -> String {
        let replace = |found: &Captures| {
            let phrase = found.get_match();
            let word = phrase.as_str();
            let is_qualified = word.contains(['/', '.', '$', ':']) && word.contains(char::is_alphabetic);
            let is_like_a_class = phrase.start() > 0 && LIKE_A_CLASS.is_match(word) && !VOCABULARY.contains(word);
            let is_name = is_qualified || is_like_a_class || self.given.contains_key(&escape_symbol(word));
            if is_name { self.name(word) } else { word.to_owned() }
        };
        PHRASE.replace_all(text, replace).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_name_gets_the_same_alias() {
        let mut aliases = Aliases::default();
        assert_eq!(aliases.name("acme/Pay$Roll$1"), "name1/Class2$Class3$1");
        assert_eq!(aliases.name("Pay$Roll"), "Class2$Class3");
        assert_eq!(aliases.name("(I[Lacme/Pay;)LPay;"), "(I[Lname1/Class2;)LClass2;");
        assert_eq!(aliases.name("<init>"), "<init>");
        assert_eq!(
            aliases.sentence("No room for acme.Pay::raise or Tax."),
            "No room for name1.Class2::name4 or Class5."
        );
        assert_eq!(aliases.name("größe"), aliases.name(r"gr\u00f6\u00dfe"));
    }

    #[test]
    fn a_pasted_line_keeps_only_the_words_of_c2() {
        for (pasted, expected) in [
            ("#acme/Pay:NotNull *, name=wage, idx=5;", "#name1/Class2:NotNull *, name=name3, idx=5;"),
            (" Pay$1Local::main @ bci:3 (line 7)", " Class1$name2::name3 @ bci:3 (line 7)"),
            ("stride: 1  main of N363 strip mined", "stride: 1  main of N363 strip mined"),
            ("uncommon_trap(reason='null_check' action='none')", "uncommon_trap(reason='null_check' action='none')"),
        ] {
            assert_eq!(Aliases::default().pasted(pasted).as_str(), expected);
        }
    }

    #[test]
    fn a_name_that_only_looks_like_a_descriptor_is_replaced() {
        assert_eq!(Aliases::default().name("(secret)V"), "name1");
        assert_eq!(Aliases::default().name("I"), "Class1");
    }
}
