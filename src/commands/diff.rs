use std::path::PathBuf;

use super::{Command, Context};
use crate::analysis::diff;
use crate::analysis::places::Places;
use crate::c2::{Request, Scope, Threads};
use crate::error::Result;
use crate::model::{CompilerThread, Origin};
use crate::render;
use crate::render::json::DiffView;
use crate::session::{Focus, Session};

/// Show what changed between two moments of one compilation
#[derive(clap::Args)]
pub struct Diff {
    /// A snapshot, core or report: the later moment, or the earlier one if the target is a running JVM
    #[arg(value_name = "OTHER")]
    other: PathBuf,
    /// Only what concerns this loop of the target's, and those in it
    #[arg(long = "loop", value_name = "LOOP")]
    in_loop: Option<String>,
}

impl Command for Diff {
    const NAME: &'static str = "diff";
    const EXAMPLE: &'static str = "later.c2s";
    type Json = DiffView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let session = context.session()?;
        let own = session.focus(context.invocation.common.thread, Scope::Everything)?;
        let other = counterpart(&Session::open(&self.other, context.invocation.common.search())?, &own)?;
        // No file can be newer than a process.
        let is_running = matches!(session, Session::Memory { .. }) && own.evidence.origin == Origin::Process;
        let (before, after) = if is_running { (other.side(), own.side()) } else { (own.side(), other.side()) };
        let mut diff = diff::compare(before, after)?;
        if let Some(text) = &self.in_loop {
            let places = Places::of(own.compilation());
            let tree = places.tree.as_ref().map_err(|why| why.blocks("the loop tree"))?;
            let head = tree.get(context.reference(text)?.in_tree(own.graph(), tree)?).head.node();
            let heads = match is_running {
                true => [head.and_then(|head| diff.pairing.earlier(head)), head],
                false => [head, head.and_then(|head| diff.pairing.later(head))],
            };
            diff.keep_loop([before, after], heads);
        }
        context.answer(|page| render::diff::diff(page, before, after, &diff), || DiffView::new(before, after, &diff))
    }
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
