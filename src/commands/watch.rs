use super::{Command, Context, Place};
use crate::error::{Error, Result};
use crate::live::Look;
use crate::live::tracking::{Aspect, Board, Listed, Watch};

/// Stop when a node's input, control, dominator or type changes; alone, list what c2scope waits for
#[derive(clap::Args)]
pub struct WatchCommand {
    /// An index, an address or an expression
    #[arg(value_name = "NODE", requires = "what")]
    node: Option<String>,
    /// in(N), in (all inputs), ctrl, idom or type
    #[arg(value_name = "WHAT")]
    what: Option<Aspect>,
}

impl Command for WatchCommand {
    const NAME: &'static str = "watch";
    const EXAMPLE: &'static str = "591 in(1)";
    const PLACE: Place = Place::Debugger;
    type Json = Vec<Listed>;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let (Some(node), Some(aspect)) = (self.node, self.what) else { return list(context) };
        context.track(|context, session| {
            let session =
                session.ok_or_else(|| Error::target("this needs a running target, and the JVM has not started"))?;
            let vm = session.vm()?;
            let look = Look::new(session, &vm, context.invocation.common.thread);
            Watch::new(&look, look.existing_node(context.reference(&node)?)?, aspect)
        })
    }
}

fn list(context: &mut Context<WatchCommand>) -> Result<()> {
    let (debugger, _) = context.running_target()?;
    let (mut board, mut notes) = (Board::get()?, context.page());
    board.update(debugger, &mut notes)?;
    let listed = board.list();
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
