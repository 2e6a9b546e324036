use super::{Command, Context};
use crate::c2::Scope;
use crate::error::Result;
use crate::model::Absence;
use crate::render::blocks;
use crate::render::json::ScheduleView;

/// Print the basic blocks that follow matching, as PhaseCFG::dump does
#[derive(clap::Args)]
pub struct Blocks {
    /// Leave out the nodes, as dump_headers does
    #[arg(long)]
    headers: bool,
}

impl Command for Blocks {
    const NAME: &'static str = "blocks";
    const EXAMPLE: &'static str = "--headers";
    type Json = ScheduleView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let focus = context.focus(Scope::Everything)?;
        let compilation = focus.compilation();
        let schedule = compilation.schedule.as_ref().map_err(|why| match why {
            Absence::NotInPhase => why.blocks(&format!("in {}, the schedule", compilation.phase_text())).hint(
                "Global code motion makes the blocks, after matching. `dump-loop --nodes` answers in every phase.",
            ),
            _ => why.blocks("the schedule"),
        })?;
        context.answer_about(
            &focus,
            |page| blocks::schedule(page, focus.graph(), schedule, !self.headers),
            || ScheduleView::new(focus.graph(), schedule),
        )
    }
}
