//! The `# ` lines that say which compilation an answer is about.

use super::Page;
use crate::model::{CompilationRef, Evidence};

pub fn compilation(page: &mut Page, CompilationRef { evidence, thread, compilation }: CompilationRef) {
    let verifying =
        if compilation.loops.as_ref().is_ok_and(|tree| tree.verify_only) { " (verifying only)" } else { "" };
    page.context(format_args!("{}, {}, {}{verifying}", evidence.jvm, thread.label(), compilation.phase_text()));
    caveats(page, evidence);
    if let Some(reason) = &compilation.bailout {
        page.context(format_args!("C2 has bailed out: {reason}"));
    }
}

pub fn caveats(page: &mut Page, evidence: &Evidence) {
    evidence.caveats.iter().for_each(|caveat| page.context(caveat));
}
