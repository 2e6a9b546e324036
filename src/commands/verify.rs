use super::{Command, Context, Status};
use crate::analysis::checks;
use crate::c2::Scope;
use crate::error::{Error, Result};
use crate::render::json::VerdictView;
use crate::render::{Page, findings};

/// Check C2's invariants; the exit status is 1 if one is broken
#[derive(clap::Args)]
#[command(after_help = list_of_checks())]
pub struct Verify {
    /// List every note and follow-on finding
    #[arg(long)]
    all: bool,
}

impl Command for Verify {
    const NAME: &'static str = "verify";
    const EXAMPLE: &'static str = "";
    type Json = VerdictView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let focus = context.focus(Scope::Checks)?;
        let (graph, verdict) = (focus.graph(), checks::verify(focus.subject()));
        if graph.known().next().is_none() && verdict.findings.is_empty() {
            let nothing = || Error::unavailable("there is no graph to verify");
            return Err(graph.root.as_ref().err().map_or_else(nothing, |why| why.blocks("the graph")));
        }
        if verdict.errors().next().is_some() {
            context.invocation.status = Status::Violations;
        }
        context.answer_about(
            &focus,
            |page| findings::verdict(page, graph, &verdict, self.all),
            || VerdictView::new(graph, &verdict),
        )
    }
}

fn list_of_checks() -> String {
    let rows: Vec<_> = checks::all().map(|check| [format!("  {}", check.name), check.expects.to_owned()]).collect();
    let mut page = Page::default();
    page.line("Checks:");
    page.table(&rows);
    page.take()
}
