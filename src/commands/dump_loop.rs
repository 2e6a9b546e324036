use super::{Command, Context};
use crate::c2::Scope;
use crate::error::Result;
use crate::render;

/// Print the loop tree, as IdealLoopTree::dump does
#[derive(clap::Args)]
pub struct DumpLoop {
    /// Only this loop and those in it: its head's index, an address or an expression
    #[arg(value_name = "LOOP")]
    top: Option<String>,
    /// List the indices of each loop's body
    #[arg(long)]
    body: bool,
}

impl Command for DumpLoop {
    const NAME: &'static str = "dump-loop";
    const EXAMPLE: &'static str = "N363 --body";
    type Json = ();

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let top = self.top.map(|text| context.reference(&text)).transpose()?;
        let focus = context.focus(if self.body { Scope::LoopBodies } else { Scope::Loops })?;
        let compilation = focus.compilation();
        let tree = compilation
            .loops
            .as_ref()
            .map_err(|why| why.blocks(&format!("in {}, the loop tree", compilation.phase_text())))?;
        let top = top.map(|top| top.in_tree(focus.graph(), tree)).transpose()?;
        context.answer_about(&focus, |page| render::loops::tree(page, focus.graph(), tree, top, self.body), || ())
    }
}
