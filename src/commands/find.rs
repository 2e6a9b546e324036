use regex::RegexBuilder;

use super::{Command, Context};
use crate::analysis::search;
use crate::error::{Error, Result};
use crate::model::NodeRef;
use crate::render::json::ListingView;
use crate::render::{listing, node};

/// Print the nodes whose line matches a regular expression, in either case
#[derive(clap::Args)]
pub struct Find {
    /// Start it with (?-i) to make case count
    #[arg(value_name = "REGEX")]
    pattern: String,
    /// Match the name alone, as find_nodes_by_name does
    #[arg(long)]
    name: bool,
}

impl Command for Find {
    const NAME: &'static str = "find";
    const EXAMPLE: &'static str = "'CountedLoop .*main'";
    type Json = ListingView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let pattern = RegexBuilder::new(&self.pattern).case_insensitive(true).build().map_err(|cause| {
            let error = Error::usage(format!("`{}` is not a regular expression", self.pattern));
            error.hint(cause.to_string().lines().last().unwrap_or_default()).hint("For HotSpot's `*`, write `.*`.")
        })?;
        let focus = context.focus_on(&[])?;
        // `^Phi$` names a class, and `^12 ` or `12 Phi` a line, however the JDK pads it.
        let in_line = |node: NodeRef| pattern.is_match(node::line(node).trim()) || pattern.is_match(&node.to_string());
        let matches = |node: NodeRef| pattern.is_match(node.name()) || (!self.name && in_line(node));
        let found = search::find(focus.graph(), matches);
        context.answer_about(
            &focus,
            |page| match found.is_empty() {
                true => page.context("no node matches"),
                false => listing::list(page, focus.graph(), &found),
            },
            || ListingView::new(&focus.shared(), &found),
        )
    }
}
