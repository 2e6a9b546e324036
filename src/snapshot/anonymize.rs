//! Replaces the names of packages, classes, methods and fields, each by the same alias wherever it occurs.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::pattern;
use crate::model::{Compilation, Evidence, Failure, Frame, Method, Origin};

const CAVEAT: &str = "the names of classes, methods and fields are anonymised";

/// C2's own words in a node's text. A pasted dump doesn't mark names, so there every other word counts as one.
const VOCABULARY: &str = "int long short char byte bool float double half top bottom control abIO memory Memory idx \
    rawptr ptr narrowoop narrowklass klass Klass precise exact NotNull BotPTR TopPTR AnyNull Constant NULL null any \
    Type Oop min max minint maxint minlong maxlong maxuint www ww w lt le gt ge eq ne P C Static Dynamic uncommon_trap \
    reason action debug_id void return_address Bot name inner stride counted tripcount strip mined pre main post \
    of N bci line dependency range check carry unconditional strong pinned Control I_O FramePtr ReturnAdr Parm";

/// Libraries whose frames say nothing about the application.
const SYSTEM_LIBRARIES: [&str; 6] = ["libjvm.", "jvm.dll", "libc.", "libc-", "libpthread", "libsystem_"];

pub fn anonymize(evidence: &mut Evidence) {
    let mut aliases = Aliases::default();
    let methods =
        evidence.threads.iter_mut().filter_map(|thread| thread.task.as_mut().ok()?.as_mut()?.method.as_mut().ok());
    methods.for_each(|method| aliases.method(method));
    let origin = evidence.origin;
    evidence.compilations_mut().for_each(|compilation| aliases.compilation(compilation, origin));
    evidence.threads.iter_mut().flat_map(|thread| &mut thread.frames).for_each(|frame| aliases.frame(frame));
    if let Some(crash) = &mut evidence.crash {
        crash.frames.iter_mut().for_each(|frame| aliases.frame(frame));
        if let Failure::Check { detail: Some(detail), .. } | Failure::OutOfMemory { detail: Some(detail) } =
            &mut crash.failure
        {
            *detail = aliases.prose(detail);
        }
    }
    if !is_anonymized(evidence) {
        evidence.caveats.push(CAVEAT.to_owned());
    }
}

pub fn is_anonymized(evidence: &Evidence) -> bool {
    evidence.caveats.iter().any(|caveat| caveat == CAVEAT)
}

/// A part of a qualified name.
static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^/.$:]+"));
static DESCRIPTOR: LazyLock<Regex> = LazyLock::new(|| {
    let field = r"\[*(?:[BCDFIJSZ]|L[^;]+;)";
    pattern(&format!(r"^(?:\((?:{field})*\)(?:V|{field})|\[{field}|L[^;]+;)$"))
});
static CLASS_IN_DESCRIPTOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"L([^;]+);"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\\u[0-9a-fA-F]{4}|[0-9A-Za-z_[^\x00-\x7f]])+"));
/// A descriptor, a word, or several joined as in a qualified name.
static PHRASE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\([^\s()]*;[^\s()]*\)\S+|[^\s,'()/.$:]+(?:(?:[/.$]+|::)[^\s,'()/.$:]+)*"));

#[derive(Default)]
struct Aliases {
    /// Numbered in the order of appearance, so that an alias can't be traced back by guessing.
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
        self.given.entry(part.to_owned()).or_insert_with(|| format!("{stem}{number}")).clone()
    }

    /// `com/acme/Foo$Bar` keeps its shape, so that its short and dotted forms still belong to it.
    fn qualified(&mut self, name: &str) -> String {
        PART.replace_all(name, |part: &Captures| self.alias(&part[0])).into_owned()
    }

    fn name(&mut self, name: &str) -> String {
        if !DESCRIPTOR.is_match(name) {
            return self.qualified(name);
        }
        CLASS_IN_DESCRIPTOR
            .replace_all(name, |class: &Captures| format!("L{};", self.qualified(&class[1])))
            .into_owned()
    }

    fn method(&mut self, method: &mut Method) {
        let Method { holder, name, signature } = method;
        [holder, name].into_iter().chain(signature).for_each(|name| *name = self.name(name));
    }

    fn pasted(&mut self, text: &str) -> String {
        let is_c2s = |word: &str| {
            let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
            word.starts_with(|c: char| c.is_ascii_digit())
                || VOCABULARY.split(' ').any(|known| known == word || (known == stem && matches!(stem, "N" | "Parm")))
        };
        let replace = |word: &Captures| if is_c2s(&word[0]) { word[0].to_owned() } else { self.alias(&word[0]) };
        WORD.replace_all(text, replace).into_owned()
    }

    /// In a sentence of the VM's, what is known to be a name or is qualified like one.
    fn prose(&mut self, text: &str) -> String {
        let replace = |phrase: &Captures| {
            let phrase = &phrase[0];
            let is_qualified = phrase.contains(['/', '.', '$', ':']) && phrase.contains(char::is_alphabetic);
            if is_qualified || self.given.contains_key(phrase) { self.name(phrase) } else { phrase.to_owned() }
        };
        PHRASE.replace_all(text, replace).into_owned()
    }

    fn compilation(&mut self, compilation: &mut Compilation, origin: Origin) {
        compilation.inlining.iter_mut().flatten().for_each(|site| self.method(&mut site.method));
        let positions = compilation.graph.jvm_states.iter_mut().flat_map(|state| &mut state.positions);
        positions.for_each(|position| self.method(&mut position.method));
        for text in compilation.graph.texts_mut() {
            *text = match origin {
                Origin::Report => self.pasted(text.as_str()).as_str().into(),
                Origin::Core | Origin::Process => text.map_names(|name| self.name(name)),
            };
        }
        compilation.bailout.iter_mut().for_each(|reason| *reason = self.prose(reason));
    }

    /// A frame of the application's native or compiled code names it too.
    fn frame(&mut self, frame: &mut Frame) {
        let is_system = match (&frame.module, &frame.function) {
            (Some(module), _) => SYSTEM_LIBRARIES.iter().any(|name| module.starts_with(name)),
            (None, Some(function)) => !function.contains(['.', '/']) && !function.starts_with("Java_"),
            (None, None) => false,
        };
        if !is_system {
            let names = [&mut frame.module, &mut frame.function, &mut frame.file];
            names.into_iter().flatten().for_each(|name| *name = self.qualified(name));
        }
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
        assert_eq!(aliases.prose("no room for acme.Pay::raise or Roll."), "no room for name1.Class2::name4 or Class3.");
        assert_eq!(
            aliases.pasted("#acme/Pay:NotNull *, name=wage, idx=5;"),
            "#name1/Class2:NotNull *, name=name5, idx=5;"
        );
    }

    #[test]
    fn a_name_that_only_looks_like_a_descriptor_is_replaced() {
        assert_eq!(Aliases::default().name("(secret)V"), "name1");
        assert_eq!(Aliases::default().name("I"), "Class1");
    }
}
