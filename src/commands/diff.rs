use std::path::PathBuf;

use super::{Command, Context};
use crate::analysis::diff;
use crate::analysis::node_locations::NodeLocations;
use crate::c2::{Request, Scope, Threads};
use crate::error::{Error, Result};
use crate::live;
use crate::model::{CompilationRef, CompilerThread, Origin};
use crate::render;
use crate::render::json::DiffView;
use crate::session::{Focus, Recording, Reference, Session};

/// Show what changed between two moments of one compilation
#[derive(clap::Args)]
pub struct Diff {
    /// A snapshot, core or report: the later moment, or the earlier one if the target is a running JVM.
    /// In a debugger, by default, the stop of the last c2-diff
    #[arg(value_name = "OTHER")]
    other: Option<PathBuf>,
    /// In a recording, compare --step with this later step, and not with the one before it
    #[arg(long, value_name = "M", conflicts_with = "other")]
    to: Option<u32>,
    /// Only what concerns this loop of the target's, and those in it
    #[arg(long = "loop", value_name = "LOOP")]
    in_loop: Option<String>,
}

impl Command for Diff {
    const NAME: &'static str = "diff";
    const EXAMPLE: &'static str = "later.c2s";
    /// Null for the first `c2-diff` of a compilation.
    type Json = Option<DiffView>;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let session = context.session()?;
        if self.to.is_some() || (self.other.is_none() && session.recording().is_some()) {
            return self.compare_steps(session.require_recording()?, context);
        }
        // Opening a snapshot takes more memory for a moment than it keeps, so that comes first.
        let other = self.other.map(|path| Session::open(&path, context.invocation.common.search())).transpose()?;
        let own = session.focus(context.invocation.common.thread, Scope::Everything)?;
        let ends = self.in_loop.map(|text| ends_of(context.reference(&text)?, &own)).transpose()?;
        // No file can be newer than a process.
        let is_running = matches!(*session, Session::Memory(_)) && own.evidence.origin == Origin::Process;
        let other = match other {
            Some(other) => Some(counterpart(&other, &own)?),
            None if is_running && context.invocation.debugger.is_some() => live::swap_baseline(&own),
            None => {
                return Err(Error::usage("name the snapshot, core or report to compare with")
                    .hint("Without OTHER it needs a running target, inside gdb or lldb."));
            }
        };
        let Some(other) = other else {
            let first = "first c2-diff in this compilation; the next shows what changed from here";
            return context.answer_about(&own, |page| page.context(first), || None);
        };
        let (before, after) =
            if is_running { (other.subject(), own.subject()) } else { (own.subject(), other.subject()) };
        let mut diff = render::diff::compare(before, after)?;
        if let Some(ends) = ends {
            keep_loop(&mut diff, [before, after], ends, is_running);
        }
        context
            .answer(|page| render::diff::diff(page, before, after, &diff), || Some(DiffView::new(before, after, &diff)))
    }
}

impl Diff {
    fn compare_steps(self, recording: &Recording, context: &mut Context<Self>) -> Result<()> {
        let (first, second) = match (recording.current_step(), self.to) {
            (_, Some(to)) => (recording.given_step.unwrap_or(1), to),
            (1, None) => {
                return Err(Error::usage("no graph comes before step 1").hint("`graph --step 1` shows what it made."));
            }
            (step, None) => (step - 1, step),
        };
        let (earlier, later) = (recording.at_step(first)?.focus()?, recording.at_step(second)?.focus()?);
        let (before, after) = (earlier.subject(), later.subject());
        let mut diff = render::diff::between_steps(before, after);
        if let Some(text) = self.in_loop {
            let ends = ends_of(context.reference(&text)?, if self.to.is_some() { &earlier } else { &later })?;
            keep_loop(&mut diff, [before, after], ends, self.to.is_none());
        }
        context
            .answer(|page| render::diff::diff(page, before, after, &diff), || Some(DiffView::new(before, after, &diff)))
    }
}

/// `ends` are those of the loop on one side, and the pairing gives them on the other.
fn keep_loop(diff: &mut diff::Diff, sides: [CompilationRef; 2], ends: diff::Ends, is_of_later_side: bool) {
    let both = match is_of_later_side {
        true => [ends.map(|end| diff.pairing.earlier(end?)), ends],
        false => [ends, ends.map(|end| diff.pairing.later(end?))],
    };
    diff.keep_loop(sides, both);
}

fn ends_of(named: Reference, focus: &Focus) -> Result<diff::Ends> {
    let tree = NodeLocations::of(focus.compilation()).tree.map_err(|why| why.blocks("the loop tree"))?;
    let found = tree.get(named.in_tree(focus.graph(), &tree)?);
    Ok([found.head.node(), found.tail.node()])
}

/// The compilation in `other` that is of the same method as `own`, or else the one that `other` suggests.
fn counterpart(other: &Session, own: &Focus) -> Result<Focus> {
    let evidence = other.evidence(Request { scope: Scope::Summary, threads: Threads::All })?;
    let task = |thread: &CompilerThread| {
        thread.task().and_then(|task| Some((task.method.clone().ok()?, task.osr_bci.clone().ok())))
    };
    let mut compiling = evidence.threads.iter().filter(|thread| thread.compilation.is_some());
    let same = compiling.find(|thread| task(thread).is_some() && task(thread) == task(own.thread()));
    other.focus(same.and_then(|thread| thread.id), Scope::Everything)
}
