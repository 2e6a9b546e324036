//! The few vector nodes that say more than their type.

use super::{DescribedNode, Family, values};
use crate::model::{Fact, Text};

pub const WRITERS: Family =
    &[("VectorMaskCmpNode", mask_comparison), ("SaturatingVectorNode", saturating), ("ReductionNode", reduction)];

fn mask_comparison(node: DescribedNode, text: &mut Text) -> Fact<()> {
    write!(text, " {}", node.int("_predicate")?);
    values::typed(node, text)
}

fn saturating(node: DescribedNode, text: &mut Text) -> Fact<()> {
    values::typed(node, text)?;
    text.push(if node.flag("_is_unsigned")? { "{unsigned_vector_node}" } else { "{signed_vector_node}" });
    Ok(())
}

/// Only floating-point sums and products can depend on their order, and JDKs before 23 don't say whether they do.
fn reduction(node: DescribedNode, text: &mut Text) -> Fact<()> {
    const STRICT: &str = "_requires_strict_order";
    if node.vm.layout("AddReductionVFNode")?.may_have(STRICT) {
        text.push(if node.has(STRICT) && node.flag(STRICT)? { "requires_strict_order" } else { "no_strict_order" });
    }
    Ok(())
}
