//! The markers and opaque values with which the loop optimiser guards loops.

use super::{DescribedNode, Family};
use crate::c2::NodeObject;
use crate::model::{Fact, Text};

pub const WRITERS: Family = &[
    ("ParsePredicateNode", parse_predicate),
    ("OpaqueTemplateAssertionPredicateNode", template),
    ("OpaqueInitializedAssertionPredicateNode", |node, text| node.write_flag(text, "_useless", "#useless ")),
    ("OpaqueMultiversioningNode", |node, text| node.write_flag(text, "_useless", " #useless")),
];

pub fn write_assertion_kind(node: DescribedNode, text: &mut Text) -> Fact<()> {
    let kinds = [
        ("InitValue", "#Init Value Assertion Predicate  "),
        ("LastValue", "#Last Value Assertion Predicate  "),
        ("FinalIv", "#Final IV Assertion Predicate  "),
    ];
    node.write_choice(text, "_assertion_predicate_type", &kinds)
}

fn parse_predicate(node: DescribedNode, text: &mut Text) -> Fact<()> {
    let kinds = [
        ("Reason_predicate", " #Loop "),
        ("Reason_profile_predicate", " #Profiled_Loop "),
        ("Reason_auto_vectorization_check", " #Auto_Vectorization_Check "),
        ("Reason_loop_limit_check", " #Loop_Limit_Check "),
        ("Reason_short_running_long_loop", " #Short_Running_Long_Loop "),
    ];
    node.write_choice(text, "_deopt_reason", &kinds)?;
    write_uselessness(node, text)
}

fn template(node: DescribedNode, text: &mut Text) -> Fact<()> {
    if node.has("_loop_node") {
        write!(text, "loop_idx={} ", NodeObject(node.get("_loop_node")?).idx()?);
    }
    write_uselessness(node, text)
}

fn write_uselessness(node: DescribedNode, text: &mut Text) -> Fact<()> {
    node.write_flag(text, "_useless", "#useless ")?;
    node.write_choice(text, "_predicate_state", &[("Useless", "#useless ")])
}
