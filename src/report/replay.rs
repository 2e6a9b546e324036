//! The `compile` line of a replay file: the method, its entry and the inline tree.

use super::reader::Reader;
use super::{names, pattern};
use crate::model::{Absence, Compiler, InlineSite, Method, Task};

/// The tier of C2; those below it are C1's.
const TOP_TIER: &str = "4";

/// A class, a name and a signature. A name with a space in it is quoted.
const METHOD: &str = r#"("[^"]+"|[^ ]+) +("[^"]+"|[^ ]+) +("\([^"]+"|\([^ ]*\)[^ ]+)"#;

fn method(found: &regex::Captures, first: usize) -> Method {
    let [holder, name, signature] = [0, 1, 2].map(|part| found[first + part].trim_matches('"'));
    names::method(holder, name, Some(signature))
}

pub fn compile(reader: &mut Reader, line: &str) -> bool {
    let start = pattern!(&format!(r"(?:^|[ >])compile +{METHOD} +(-1|\d+) +([1-4])(?: +inline +(\d+)(.*)|$)"));
    let Some(found) = start.captures(line) else { return false };
    let compiled = method(&found, 1);
    let draft = &mut reader.draft;
    let known = draft.task.as_ref().filter(|_| draft.inlining.is_none());
    let is_same = |known: &Method| (&known.holder, &known.name) == (&compiled.holder, &compiled.name);
    if known.is_some_and(|task| !task.method.as_ref().is_ok_and(is_same)) {
        return true;
    }
    draft.task = Some(Task {
        compile_id: known.map_or(Err(Absence::NotInReport), |task| task.compile_id.clone()),
        method: Ok(compiled),
        osr_bci: Ok(found[4].parse().ok().filter(|&bci| bci >= 0)),
        inferred: false,
    });
    draft.compiler = Some(if &found[5] == TOP_TIER { Compiler::C2 } else { Compiler::C1 });
    let count = found.get(6).and_then(|count| count.as_str().parse().ok());
    let sites = found.get(7).and_then(|sites| inline_tree(sites.as_str()));
    // A line that was cut short has fewer.
    draft.inlining = Some(sites.filter(|sites| Some(sites.len()) == count).ok_or(Absence::NotInReport));
    true
}

fn inline_tree(text: &str) -> Option<Vec<InlineSite>> {
    // Newer JDKs add whether the call was inlined late.
    let site = pattern!(&format!(r" (\d+) +(-1|\d+) +(?:[01] +)?{METHOD}"));
    let mut sites: Vec<InlineSite> = Vec::new();
    for found in site.captures_iter(text) {
        let deepest = sites.last().map_or(0, |last| last.depth + 1);
        let depth = found[1].parse().ok().filter(|&depth| depth <= deepest && (depth > 0) != sites.is_empty())?;
        sites.push(InlineSite { depth, caller_bci: found[2].parse().ok()?, method: method(&found, 3) });
    }
    Some(sites)
}
