//! The `compile` line of a replay file: the method, its entry and the inline tree.

use super::draft::Draft;
use super::reader::Reader;
use super::{names, pattern};
use crate::model::{Absence, InlineSite, Method, Task};

const MAX_HIDDEN_CLASSES: usize = 100_000;
/// For a hidden class whose name the text doesn't have.
const UNKNOWN_CLASS: &str = "?";

/// A hidden class has no name that another run could use, so the file says how to reach it from a call site.
const HIDDEN_CLASS: &str = r"@(?:bci|cpi) .*? ;";

/// A class, a name and a signature. A name with a space in it is quoted.
fn method_pattern() -> String {
    format!(r#"({HIDDEN_CLASS}|"[^"]+"|[^ @][^ ]*) +("[^"]+"|[^ ]+) +("\([^"]+"|\([^ ]*\)[^ ]+)"#)
}

fn method(found: &regex::Captures, first: usize, draft: &Draft) -> Method {
    let [holder, name, signature] = [0, 1, 2].map(|part| found[first + part].trim_matches('"'));
    let hidden =
        holder.starts_with('@').then(|| draft.hidden_classes.get(holder).map_or(UNKNOWN_CLASS, String::as_str));
    names::method(hidden.unwrap_or(holder), name, Some(signature))
}

/// `instanceKlass @bci A f ()V 1 <appendix> ; # A$$Lambda+0x00007f01`
pub fn hidden_class(reader: &mut Reader, line: &str) -> bool {
    let Some(found) = pattern!(&format!("({HIDDEN_CLASS}) # ([^ ]+)$")).captures(line) else { return false };
    if reader.draft.hidden_classes.len() < MAX_HIDDEN_CLASSES {
        reader.draft.hidden_classes.insert(found[1].to_owned(), found[2].to_owned());
    }
    true
}

pub fn compile(reader: &mut Reader, line: &str) -> bool {
    let start = pattern!(&format!(
        r"(?:^|[ >])compile +{} +(-1|\d{{1,5}}) +([1-4])(?: +inline +(\d+)(.*)|$)",
        method_pattern()
    ));
    let Some(found) = start.captures(line) else { return false };
    let draft = &mut reader.draft;
    let compiled = method(&found, 1, draft);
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
    draft.compiler = Some(names::compiler_of_tier(Some(&found[5])));
    let count = found.get(6).and_then(|count| count.as_str().parse().ok());
    let sites = found.get(7).and_then(|sites| inline_tree(sites.as_str(), draft));
    let whole = sites.filter(|sites| Some(sites.len()) == count);
    draft.inlining = Some(match count {
        Some(_) => whole.ok_or(Absence::invalid("the replay file's compile line is cut short or damaged")),
        None => Err(Absence::NotInReport),
    });
    true
}

fn inline_tree(text: &str, draft: &Draft) -> Option<Vec<InlineSite>> {
    // Newer JDKs add whether the call was inlined late.
    let site = pattern!(&format!(r" (\d+) +(-1|\d+) +(?:[01] +)?{}", method_pattern()));
    let mut sites: Vec<InlineSite> = Vec::new();
    for found in site.captures_iter(text) {
        let deepest = sites.last().map_or(0, |last| last.depth + 1);
        let depth = found[1].parse().ok().filter(|&depth| depth <= deepest && (depth > 0) != sites.is_empty())?;
        sites.push(InlineSite { depth, caller_bci: found[2].parse().ok()?, method: method(&found, 3, draft) });
    }
    Some(sites)
}
