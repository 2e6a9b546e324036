//! Many crashes, as a table of their groups.

use super::{Page, counted, explanation};
use crate::analysis::explain::{Explanation, Group, with_unrelated_crashes};
use crate::error::Error;

/// Of the files that were left out, this many are named.
pub const FEW: usize = 10;
const IN_A_CELL: usize = 4;
const HEADINGS: [&str; 7] = ["COUNT", "BLAME", "FAILURE", "WHERE", "VERSIONS", "METHODS", "FIRST"];

fn cell(values: &[&str]) -> String {
    match values.split_at_checked(IN_A_CELL) {
        _ if values.is_empty() => "-".to_owned(),
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => values.join(", "),
    }
}

fn row(group: &Group) -> [String; 7] {
    let signature = &group.signature;
    [
        group.members.len().to_string(),
        signature.blame.name().to_owned(),
        signature.failure.clone(),
        signature.place.clone().unwrap_or("-".to_owned()),
        cell(&group.versions()),
        cell(&group.methods()),
        group.members[0].source(),
    ]
}

/// `each` are explained in full, ahead of the table.
pub fn table(page: &mut Page, groups: &[Group], skipped: &[Error], each: &[(String, Explanation)]) {
    for (source, explained) in each {
        page.context(format_args!("=== {source}"));
        explanation::screen(page, explained);
        page.line("");
    }
    let crashes: usize = groups.iter().map(|group| group.members.len()).sum();
    page.context(format_args!("{} in {}", counted(crashes, "crash"), counted(groups.len(), "group")));
    page.table(&[HEADINGS.map(String::from)].into_iter().chain(groups.iter().map(row)).collect::<Vec<_>>());
    for host in with_unrelated_crashes(groups) {
        page.context(format_args!(
            "A guess: the machine with the {} may be failing, since its crashes are in unrelated parts of the JVM. Test \
             its memory.",
            host.processor
        ));
    }
    skipped.iter().take(FEW).for_each(|error| page.context(format_args!("left out: {}", error.message)));
    if skipped.len() > FEW {
        page.context(format_args!("left out: {} more files (--json lists them)", skipped.len() - FEW));
    }
}
