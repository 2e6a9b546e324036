//! Replaces the names of packages, classes, methods and fields, each by the same alias wherever it occurs.

use super::aliases::Aliases;
use super::texts;
use crate::model::{Caveat, Evidence, Frame, Origin};

/// Libraries whose frames say nothing about the application.
const SYSTEM_LIBRARIES: [&str; 6] = ["libjvm.", "jvm.dll", "libc.", "libc-", "libpthread", "libsystem_"];

/// The steps of a recording share their `aliases`.
pub fn anonymize(evidence: &mut Evidence, aliases: &mut Aliases) {
    texts::methods(evidence).for_each(|method| aliases.method(method));
    texts::class_names(evidence).for_each(|name| *name = aliases.name(name));
    let is_pasted = evidence.origin == Origin::Report;
    for text in evidence.compilations_mut().flat_map(|compilation| compilation.graph.texts_mut()) {
        *text = if is_pasted { aliases.pasted(text.as_str()) } else { text.map_names(|name| aliases.name(name)) };
    }
    texts::ends_of_pasted_lines(evidence).for_each(|text| *text = aliases.pasted(text).to_string());
    texts::stub_names(evidence).filter(|_| is_pasted).for_each(|name| *name = aliases.pasted(name).as_str().into());
    for frame in texts::frames(evidence).filter(|frame| !is_of_the_system(frame)) {
        let names = [&mut frame.module, &mut frame.function, &mut frame.file];
        names.into_iter().flatten().for_each(|name| *name = aliases.name(name));
    }
    // Last, because only by now is it known which words are names.
    texts::sentences(evidence).for_each(|text| *text = aliases.sentence(text));
    texts::saved_messages(evidence).for_each(|text| *text = aliases.known_names(text));
    evidence.caveats.push(Caveat::Anonymized);
}

/// A frame of the application's native or compiled code names it too.
fn is_of_the_system(frame: &Frame) -> bool {
    match (&frame.module, &frame.function) {
        (Some(module), _) => SYSTEM_LIBRARIES.iter().any(|name| module.starts_with(name)),
        (None, Some(function)) => !function.contains(['.', '/']) && !function.starts_with("Java_"),
        (None, None) => false,
    }
}
