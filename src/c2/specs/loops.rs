//! The heads and ends of loops.

use super::{DescribedNode, Family, control, values};
use crate::c2::NodeObject;
use crate::model::{Fact, Text};

pub const WRITERS: Family = &[("LoopNode", head), ("CountedLoopNode", counted_head), ("CountedLoopEndNode", end)];

const COUNTED: [(&str, &str); 2] =
    [("CountedLoopNode", "CountedLoopEndNode"), ("LongCountedLoopNode", "LongCountedLoopEndNode")];

/// The sum of the counter and the stride, in the shape `CountedLoopEnd(Bool(Cmp(Add(Phi, stride), limit)))`.
pub fn increment(head: NodeObject) -> Fact<Option<NodeObject>> {
    let Some((_, end_class)) = COUNTED.iter().find(|(class, _)| head.is(class)) else { return Ok(None) };
    let Some(end) = head.path(&[2, 0])?.filter(|end| end.is(end_class)) else { return Ok(None) };
    let is_binary = |node: &NodeObject| node.req() == Ok(3);
    let Some(comparison) = end.path(&[1, 1])?.filter(is_binary) else { return Ok(None) };
    Ok(comparison.input(1)?.filter(is_binary))
}

fn write_flags(node: DescribedNode, text: &mut Text, words: &[(&'static str, &str)]) {
    words.iter().filter(|(flag, _)| node.has_loop_flag(flag)).for_each(|(_, word)| text.push(word));
}

fn head(node: DescribedNode, text: &mut Text) -> Fact<()> {
    control::region(node, text)?;
    let words =
        [("InnerLoop", "inner "), ("PartialPeelLoop", "partial_peel "), ("PartialPeelFailed", "partial_peel_failed ")];
    write_flags(node, text, &words);
    Ok(())
}

fn counted_head(node: DescribedNode, text: &mut Text) -> Fact<()> {
    // Where the flags are not known, any text at all would say that they are not set.
    if node.layout.constant("StripMined").is_err() {
        return Ok(());
    }
    head(node, text)?;
    let stride = || increment(*node).ok()??.input(2).ok()??.int_constant().ok()?;
    stride().iter().for_each(|stride| write!(text, "stride: {stride} "));
    for (role, word, main) in [("Pre", "pre", "_main_idx"), ("Main", "main", "_idx"), ("Post", "post", "_main_idx")] {
        if node.has_loop_value("PreMainPostFlagsMask", role) {
            write!(text, "{word} of N{}", node.uint(main)?);
        }
    }
    write_flags(node, text, &[("StripMined", " strip mined")]);
    text.push(node.multiversion().unwrap_or_default());
    Ok(())
}

fn end(node: DescribedNode, text: &mut Text) -> Fact<()> {
    if let Some(test) = node.input(1).ok().flatten().filter(|test| test.is("BoolNode")) {
        values::write_test(test, text)?;
    }
    text.push(" ");
    control::branch(node, text)
}
