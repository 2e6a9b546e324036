use super::{Command, Context};
use crate::analysis::search;
use crate::error::Result;
use crate::render::json::ListingView;
use crate::render::listing;

/// Print every node
#[derive(clap::Args)]
pub struct Graph {}

impl Command for Graph {
    const NAME: &'static str = "graph";
    const EXAMPLE: &'static str = "";
    type Json = ListingView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let focus = context.focus_on(&[])?;
        context.answer_about(
            &focus,
            |page| listing::graph(page, focus.graph()),
            || ListingView::new(focus.compilation(), &search::everything(focus.graph())),
        )
    }
}
