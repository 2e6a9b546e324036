//! A stored type is one that the node's inputs allow.

use super::types::{nearest_test, unapplied_types, value};
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{NodeRef, Nullness, TypeKind};

pub const CHECKS: &[Check] = &[Check {
    name: "type-contradiction",
    expects: "a node's stored type has a value in common with what its inputs give",
    holds: Holds::AfterCleanup,
    run: type_contradiction,
}];

type Range = (i128, i128);

fn range(node: NodeRef) -> Option<Range> {
    value(node)?.kind.range().filter(|(lo, hi)| lo <= hi).map(|(lo, hi)| (lo.into(), hi.into()))
}

/// What the operation gives for its inputs' ranges, unless it may overflow.
fn computed(node: NodeRef) -> Option<Range> {
    let ((a, b), (c, d)) = (range(node.input(1)?)?, range(node.input(2)?)?);
    let (lo, hi) = match node.name() {
        "AddI" | "AddL" => (a + c, b + d),
        "SubI" | "SubL" => (a - d, b - c),
        "MinI" | "MinL" => (a.min(c), b.min(d)),
        "MaxI" | "MaxL" => (a.max(c), b.max(d)),
        "AndI" | "AndL" if c >= 0 => (0, d),
        _ => return None,
    };
    let limit: i128 = if matches!(value(node)?.kind, TypeKind::Int(_)) { 1 << 31 } else { 1 << 63 };
    (-limit <= lo && hi < limit).then_some((lo, hi))
}

fn nullness(node: NodeRef) -> Option<Nullness> {
    Some(value(node)?.kind.pointer()?.nullness)
}

fn type_contradiction(context: &Context) -> Outcome {
    context.require_types()?;
    let is_apart = |(lo, hi): Range, (other_lo, other_hi): Range| hi < other_lo || other_hi < lo;
    let operation = |node: NodeRef| {
        let (lo, hi) = computed(node).filter(|&given| range(node).is_some_and(|own| is_apart(own, given)))?;
        let message = format!("the type of {node} is {}, but its inputs give {lo}..{hi}", value(node)?);
        Some(Violation::at(node, message).involving(node.defs()))
    };
    let rules_out = |node: NodeRef, input: NodeRef| {
        range(node).zip(range(input)).is_some_and(|(own, given)| is_apart(own, given))
            || (nullness(node) == Some(Nullness::NotNull) && nullness(input) == Some(Nullness::Null))
    };
    // A cast or a Phi passes an input on, so the path on which that input comes can't be taken.
    let passed_on = |node: NodeRef| {
        let is_loop = node.is("Phi") && node.input(0)?.is("Loop");
        let mut inputs = node.required_inputs().filter(|&(position, _)| position > 0 && !is_loop);
        let (position, input) =
            inputs.find(|&(position, input)| (position == 1 || node.is("Phi")) && rules_out(node, input))?;
        let control = context.graph.node(context.placements.use_ctrl(node, position).node()?);
        let (test, advice) =
            nearest_test(context, if node.is("Phi") { control } else { node.input(0).unwrap_or(control) });
        let (own, given) = (value(node)?, value(input)?);
        let message =
            format!("the type of {node} is {own}, but that of its in({position}), {input}, is {given}{advice}");
        let reason = node.is("Phi").then(|| "that path may never be taken".to_owned());
        Some(Violation::at(node, message).involving([input]).involving(test).unless(reason))
    };
    let needed = |classes| context.each(classes).filter(|&node| context.is_needed(node));
    let found = needed(&["Add", "Sub", "Mul"]).filter_map(operation);
    let found = found.chain(needed(&["Phi", "CastPP", "CheckCastPP"]).filter_map(passed_on));
    let excused = found.map(|violation| {
        let waiting = context.awaiting_igvn(violation.nodes.iter().map(|&id| context.graph.node(id)));
        violation.unless(waiting).unless(unapplied_types(context))
    });
    Ok(excused.collect())
}
