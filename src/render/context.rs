//! The `# ` lines that say which compilation an answer is about.

use super::Page;
use crate::model::{CompilationRef, Evidence};

pub fn compilation(page: &mut Page, CompilationRef { evidence, thread, compilation }: CompilationRef) {
    let verifying =
        if compilation.loops.as_ref().is_ok_and(|tree| tree.verify_only) { " (verifying only)" } else { "" };
    page.context(format_args!("{}, {}, {}{verifying}", evidence.jvm, thread.label(), compilation.phase_text()));
    if let Some(step) = &compilation.step {
        page.context(format_args!("{} {step}", if step.end.is_failure() { "during" } else { "after" }));
    }
    caveats(page, evidence);
    let tables = &compilation.graph.side_tables;
    let named = [
        (&tables.gvn_types, "IGVN's types"),
        (&tables.notes, "the node notes"),
        (&tables.placements, "the stored controls and dominators"),
    ];
    for (table, name) in named {
        if let Some(why) =
            table.as_ref().err().filter(|&why| why.is_damage() && compilation.loops.as_ref().err() != Some(why))
        {
            page.context(format_args!("{name} can't be read: {why}"));
        }
    }
    if let Some(reason) = &compilation.bailout {
        page.context(format_args!("C2 has bailed out: {reason}"));
    }
}

/// Only `explain` says what DWARF would add.
pub fn caveats(page: &mut Page, evidence: &Evidence) {
    evidence.caveats.iter().for_each(|caveat| page.context(caveat.briefly()));
}
