use super::{Command, Context};
use crate::c2::Scope;
use crate::error::Result;
use crate::render::inlining;
use crate::render::json::InliningView;

/// Print the tree of inlined methods, as InlineTree::print_value_on does
#[derive(clap::Args)]
pub struct Inline {}

impl Command for Inline {
    const NAME: &'static str = "inline";
    const EXAMPLE: &'static str = "";
    type Json = InliningView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let focus = context.focus(Scope::Inlining)?;
        let sites = focus.compilation().inlining.as_ref().map_err(|why| why.blocks("the inline tree"))?;

        context.answer_about(&focus, |page| inlining::tree(page, sites), || InliningView::new(sites))
    }
}
