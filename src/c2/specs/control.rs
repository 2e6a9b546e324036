//! The start, merges and branches.

use super::{DescribedNode, Family, predicates};
use crate::c2::words::decimal;
use crate::model::{Fact, Text};

pub const WRITERS: Family = &[("StartNode", start), ("RegionNode", region), ("IfNode", branch), ("MachIfNode", branch)];

fn start(node: DescribedNode, text: &mut Text) -> Fact<()> {
    node.write_type(text, " #", "_domain")
}

pub fn region(node: DescribedNode, text: &mut Text) -> Fact<()> {
    node.write_choice(text, "_loop_status", &[("MaybeIrreducibleEntry", "#irreducible "), ("Reducible", "#reducible ")])
}

/// The probability of the true branch, and how often the profile saw the test.
pub fn branch(node: DescribedNode, text: &mut Text) -> Fact<()> {
    predicates::write_assertion_kind(node, text)?;
    write!(text, "P={}, C={}", decimal(node.float("_prob")?), decimal(node.float("_fcnt")?));
    Ok(())
}
