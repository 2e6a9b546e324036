use super::{Availability, Command, Context};
use crate::error::{Error, Result};
use crate::live::LiveCompilation;
use crate::live::tracking::{Property, TrackerListing, TrackerRegistry, Watch};

/// Stop when a node's input, control, dominator or type changes; alone, list what c2scope waits for
#[derive(clap::Args)]
pub struct WatchCommand {
    /// An index, an address or an expression
    #[arg(value_name = "NODE", requires = "what")]
    node: Option<String>,
    /// in(N), in (all inputs), ctrl, idom or type
    #[arg(value_name = "WHAT")]
    what: Option<Property>,
}

impl Command for WatchCommand {
    const NAME: &'static str = "watch";
    const EXAMPLE: &'static str = "591 in(1)";
    const AVAILABILITY: Availability = Availability::Debugger;
    type Json = Vec<TrackerListing>;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let (Some(node), Some(property)) = (self.node, self.what) else { return list(context) };
        context.track(|context, session| {
            let session =
                session.ok_or_else(|| Error::target("this needs a running target, and the JVM has not started"))?;
            let vm = session.vm()?;
            let live = LiveCompilation::new(session, &vm, context.invocation.common.thread);
            Watch::new(&live, live.existing_node(context.reference(&node)?)?, property)
        })
    }
}

fn list(context: &mut Context<WatchCommand>) -> Result<()> {
    let (debugger, _) = context.running_target()?;
    let (mut registry, mut notes) = (TrackerRegistry::get()?, context.page());
    registry.update(debugger, &mut notes)?;
    let listed = registry.list();
    let lines: Vec<String> = listed
        .iter()
        .map(|each| {
            let state = if each.enabled { "" } else { " (disabled)" };
            let watchpoints = match &each.watchpoints[..] {
                [] => String::new(),
                addresses => format!("; hardware watchpoints on {}", addresses.join(", ")),
            };
            format!("{} {}{state}: waits for {}{watchpoints}", each.command, each.number, each.waits_for)
        })
        .collect();
    context.answer(
        |page| {
            page.document(&notes.take());
            lines.iter().for_each(|line| page.line(line));
            page.context(if lines.is_empty() {
                "No watches."
            } else {
                "Deleting the breakpoint of that number removes one."
            });
        },
        || listed,
    )
}
