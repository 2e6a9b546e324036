//! The heads and ends of loops.

use super::{DescribedNode, Family, control, values};
use crate::c2::counted_loop::{self, CountedLoop};
use crate::model::{Fact, Text};

pub const WRITERS: Family = &[("LoopNode", head), ("CountedLoopNode", counted_head), ("CountedLoopEndNode", end)];

fn write_flags(node: DescribedNode, text: &mut Text, words: &[(&'static str, &str)]) -> Fact<()> {
    words.iter().try_for_each(|(flag, word)| node.has_loop_flag(flag).map(|set| text.push(if set { word } else { "" })))
}

fn head(node: DescribedNode, text: &mut Text) -> Fact<()> {
    control::region(node, text)?;
    let words =
        [("InnerLoop", "inner "), ("PartialPeelLoop", "partial_peel "), ("PartialPeelFailed", "partial_peel_failed ")];
    write_flags(node, text, &words)
}

fn counted_head(node: DescribedNode, text: &mut Text) -> Fact<()> {
    head(node, text)?;
    // A bad edge shows among the inputs of its own node, and is no fault of this text.
    if let Ok(Some(stride)) = CountedLoop::at(*node).and_then(|counted| counted.stride()) {
        write!(text, "stride: {stride} ");
    }
    if let (role, Some(main)) = counted_loop::role(*node)? {
        write!(text, "{} of N{main}", role.name());
    }
    write_flags(node, text, &[("StripMined", " strip mined")])?;
    text.push(node.multiversion()?.unwrap_or_default());
    Ok(())
}

fn end(node: DescribedNode, text: &mut Text) -> Fact<()> {
    if let Some(test) = node.input(1).ok().flatten().filter(|test| test.is("BoolNode")) {
        values::write_test(test, text)?;
    }
    text.push(" ");
    control::branch(node, text)
}
