//! The model has no place for paths and the application's data, but text written by the VM can quote them.

use std::sync::LazyLock;

use regex::Regex;

use super::texts;
use crate::model::{Caveat, Evidence, Origin};

/// From the first quotation mark to the last, or to the end if the quotation is cut short.
const QUOTED: &str = r#"(?s)(?<before>")(?:.*(?<after>")|.+)"#;
/// From an absolute path to the end of the line, since a path may hold spaces.
const PATH: &str = r#"(?<before>^|[\s=:('`\[])(?:~?/[^\s/*=]|\.\.?/|[A-Za-z]:[\\/]|\\\\).*"#;
/// The exception's own message, under `-XX:AbortVMOnException`.
const EXCEPTION_MESSAGE: &str = r"(?s)(?<before>\bSaw \S+: ).*";

static PRIVATE: LazyLock<[Regex; 3]> = LazyLock::new(|| [QUOTED, PATH, EXCEPTION_MESSAGE].map(super::pattern));

/// `None` if there is nothing to withhold.
fn withhold(text: &str) -> Option<String> {
    let replace =
        |text: String, pattern: &Regex| pattern.replace_all(&text, "${before}<withheld>${after}").into_owned();
    Some(PRIVATE.iter().fold(text.to_owned(), replace)).filter(|kept| kept != text)
}

pub fn redact(evidence: &mut Evidence) {
    let redact = |text: &mut String| withhold(text).into_iter().for_each(|kept| *text = kept);
    for caveat in &mut evidence.caveats {
        if let Caveat::Remark(text) = caveat {
            redact(text);
        }
    }
    texts::sentences(evidence).for_each(redact);
    // A register may hold the application's data, unless it is known to point into the compilation.
    let registers = texts::frames(evidence).flat_map(|frame| &mut frame.registers);
    registers.for_each(|register| register.value = register.value.filter(|_| register.holds.is_some()));
    texts::ends_of_pasted_lines(evidence).for_each(redact);
    // From memory c2scope reads no string constant, but a VM under -XX:+Verbose prints them into its dumps.
    if evidence.origin == Origin::Report {
        for text in evidence.compilations_mut().flat_map(|compilation| compilation.graph.texts_mut()) {
            withhold(text.as_str()).into_iter().for_each(|kept| *text = kept.as_str().into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_quotations_and_exception_messages_are_withheld() {
        for (text, kept) in [
            ("cannot open /home/ann/my files/x.jar", "cannot open <withheld>"),
            (r"file=C:\Users\ann\x.jar", "file=<withheld>"),
            (r#"bad value "hunter2" here"#, r#"bad value "<withheld>" here"#),
            (r#"value "hunter2 and so"#, r#"value "<withheld>"#),
            ("Saw java.lang.Error: card 4111, aborting", "Saw java.lang.Error: <withheld>"),
            ("size / 2 in java/lang/String", "size / 2 in java/lang/String"),
        ] {
            assert_eq!(withhold(text).as_deref().unwrap_or(text), kept);
        }
    }
}
