//! An operation's inputs are of the kinds that it takes.

use super::context::is_known;
use super::types::kind;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::NodeRef;

pub const CHECKS: &[Check] = &[
    Check {
        name: "merged-condition",
        expects: "no Phi merges a Bool or a comparison's flags",
        holds: Holds::AfterCleanup,
        run: merged_condition,
    },
    Check {
        name: "operand-kind",
        expects: "an operand is of the kind that its operation takes: int, long, pointer or memory",
        holds: Holds::AfterCleanup,
        run: operand_kind,
    },
    Check {
        name: "address-base",
        expects: "the AddPs of an address that C2 failed at have one base",
        holds: Holds::Usually,
        run: address_base,
    },
];

const INT: &str = "an int";
const LONG: &str = "a long";
const POINTER: &str = "a pointer";
const MEMORY: &str = "memory";

/// Classes, and the kinds of their inputs from `in(1)` on.
const KINDS: &[(&[&str], &[&str])] = &[
    (&["AddI", "SubI", "MulI", "DivI", "ModI", "OrI", "XorI", "MinI", "MaxI", "CmpI", "CmpU"], &[INT, INT]),
    (&["LShiftI", "RShiftI", "URShiftI"], &[INT, INT]),
    (&["AddL", "SubL", "MulL", "DivL", "ModL", "OrL", "XorL", "MinL", "MaxL", "CmpL", "CmpUL"], &[LONG, LONG]),
    (&["LShiftL", "RShiftL", "URShiftL"], &[LONG, INT]),
    (&["CastII", "ConvI2L", "ConvI2F", "ConvI2D"], &[INT]),
    (&["CastLL", "ConvL2I", "ConvL2F", "ConvL2D", "CastX2P"], &[LONG]),
    (&["CastPP", "CheckCastPP", "CastP2X", "EncodeP"], &[POINTER]),
    (&["CmpP"], &[POINTER, POINTER]),
    (&["AddP"], &[POINTER, POINTER, LONG]),
    (&["Load", "Store"], &[MEMORY, POINTER]),
];

/// Code can't keep the flags in a register across a merge, so C2 clones a test to each of its uses.
fn merged_condition(context: &Context) -> Outcome {
    context.require_ideal_graph()?;
    let conditions = context.classes(&["Bool", "Cmp"]);
    let three_way = context.classes(&["CmpL3", "CmpF3", "CmpD3", "CmpU3", "CmpUL3"]);
    let violation = |phi: NodeRef| {
        let (_, input) = phi.required_inputs().find(|&(_, input)| conditions.has(input) && !three_way.has(input))?;
        let user = phi.uses().find(|user| !user.is("Phi"));
        let message = format!("{phi} merges {input}{}", user.map(|user| format!(" for {user}")).unwrap_or_default());
        Some(Violation::at(phi, message).involving([input]).involving(user))
    };
    Ok(context.each(&["Phi"]).filter(|&phi| context.is_needed(phi)).filter_map(violation).collect())
}

fn operand_kind(context: &Context) -> Outcome {
    context.require_types()?;
    let violation = |node: NodeRef, kinds: &[&str]| {
        (1..).zip(kinds).find_map(|(position, wanted)| {
            let input = node.input(position)?;
            let found = kind(input.bottom_type()?).filter(|found| found != wanted)?;
            let message = format!("in({position}) of {node} should be {wanted}, but {input} is {found}");
            Some(Violation::at(node, message).involving([input]))
        })
    };
    let rows = KINDS.iter().flat_map(|&(classes, kinds)| context.each(classes).map(move |node| (node, kinds)));
    Ok(rows.filter(|&(node, _)| context.is_needed(node)).filter_map(|(node, kinds)| violation(node, kinds)).collect())
}

/// The two differ by a cast for much of a healthy compilation, but must be one by its end.
fn address_base(context: &Context) -> Outcome {
    context.require_ideal_graph()?;
    let violation = |outer: NodeRef| {
        let inner = outer.input(2).filter(|&inner| inner.is("AddP") && is_known(inner))?;
        let (own, other) = (outer.input(1)?, inner.input(1).filter(|base| !base.is_top())?);
        let message = format!("the base of {outer} is {own}, but that of its address {inner} is {other}");
        (own != other).then(|| Violation::at(outer, message).involving([inner, own, other]))
    };
    Ok(context.each(&["AddP"]).filter(|&address| context.is_in_hand(address)).filter_map(violation).collect())
}
