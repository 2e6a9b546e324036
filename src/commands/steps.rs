use super::{Availability, Command, Context};
use crate::analysis::recording::{loop_histories, summarise, trace};
use crate::error::Result;
use crate::render::json::StepsView;
use crate::render::{context, recording};

/// List the steps of a recording, with the nodes that each added and removed
#[derive(clap::Args)]
pub struct Steps {
    /// List them by loop, with what C2 refused to do to it
    #[arg(long)]
    loops: bool,
}

impl Command for Steps {
    const NAME: &'static str = "steps";
    const EXAMPLE: &'static str = "--loops";
    const AVAILABILITY: Availability = Availability::Shell;
    type Json = StepsView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let session = context.session()?;
        let file = session.require_recording()?;
        let (summaries, last) = (summarise(file.walk())?, file.focus()?);
        let (loops, traced) = (loop_histories(&summaries), trace(&summaries));
        context.print(
            Some(&last),
            |page| {
                page.context(format_args!("{}, {}", last.evidence.jvm, last.thread().label()));
                context::caveats(page, &last.evidence);
                if self.loops {
                    recording::loops(page, &loops)
                } else {
                    recording::steps(page, &summaries, traced.as_ref())
                }
            },
            || StepsView {
                steps: summaries.iter().map(Into::into).collect(),
                loops: loops.iter().map(Into::into).collect(),
                broken_by: traced.as_ref().map(|traced| traced.number),
            },
        )
    }
}
