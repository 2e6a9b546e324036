//! The model has no place for paths and the application's data, but text written by the VM can quote them.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Evidence, Failure, Origin, Text};

const QUOTED: &str = r#"(?s)(?<before>").*(?<after>")"#;
/// From an absolute path to the end of the line, since a path may hold spaces.
const PATH: &str = r#"(?<before>^|[\s=:('`\[])(?:~?/[^\s/*=]|\.\.?/|[A-Za-z]:[\\/]|\\\\).*"#;
/// The exception's own message, under `-XX:AbortVMOnException`.
const EXCEPTION_MESSAGE: &str = r"(?s)(?<before>\bSaw \S+: ).*";

static PRIVATE: LazyLock<[Regex; 3]> = LazyLock::new(|| [QUOTED, PATH, EXCEPTION_MESSAGE].map(super::pattern));

fn withhold(text: &str, patterns: &[Regex]) -> String {
    let replace =
        |text: String, pattern: &Regex| pattern.replace_all(&text, "${before}<withheld>${after}").into_owned();
    patterns.iter().fold(text.to_owned(), replace)
}

pub fn redact(evidence: &mut Evidence) {
    let detail = evidence.crash.as_mut().and_then(|crash| match &mut crash.failure {
        Failure::Check { detail, .. } | Failure::OutOfMemory { detail } => detail.as_mut(),
        Failure::Signal { .. } | Failure::Unknown => None,
    });
    detail.into_iter().chain(&mut evidence.caveats).for_each(|text| *text = withhold(text, &*PRIVATE));
    // From memory c2scope reads no string constant, but a VM under -XX:+Verbose prints them into its dumps.
    if evidence.origin == Origin::Report {
        let texts = evidence.compilations_mut().flat_map(|compilation| compilation.graph.texts_mut());
        for text in texts.filter(|text| text.as_str().contains('"')) {
            *text = Text::from(withhold(text.as_str(), &PRIVATE[..1]).as_str());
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
            ("Saw java.lang.Error: card 4111, aborting", "Saw java.lang.Error: <withheld>"),
            ("size / 2 in java/lang/String", "size / 2 in java/lang/String"),
        ] {
            assert_eq!(withhold(text, &*PRIVATE), kept);
        }
    }
}
