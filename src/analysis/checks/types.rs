//! Types agree with the edges: data dies with its control, and a Phi merges values of one kind.

use super::shapes::needed_inputs;
use super::{Check, Context, Holds, Outcome, Violation};
use crate::model::{NodeRef, Phase, Type, TypeKind};

pub const CHECKS: &[Check] = &[
    Check {
        name: "empty-range",
        expects: "the range of a live cast or conversion is not empty, and meets its input's",
        holds: Holds::AfterCleanup,
        run: empty_range,
    },
    Check {
        name: "dead-data",
        expects: "where data has died (top), the control that needs it has died too",
        holds: Holds::AfterCleanup,
        run: dead_data,
    },
    Check {
        name: "phi-kind",
        expects: "a Phi's inputs are of its own kind: int, long, float, pointer, memory and so on",
        holds: Holds::AfterCleanup,
        run: phi_kind,
    },
];

/// The best that C2 knows of a node's value.
pub fn value(node: NodeRef<'_>) -> Option<&Type> {
    node.gvn_type.map(|id| node.graph.ty(id)).or(node.bottom_type())
}

/// Constant propagation works out all types, with top for what it finds dead, before it changes any edge.
pub fn unapplied_types(context: &Context) -> Option<String> {
    let may_be_ccp = matches!(context.compilation.phase, Ok(Phase::Ccp | Phase::Optimize) | Err(_));
    may_be_ccp.then(|| "constant propagation may have yet to apply its types".to_owned())
}

/// The If that lets control come to `control`, and the end of a message that names it.
pub fn nearest_test<'e>(context: &Context<'e>, control: NodeRef) -> (Option<NodeRef<'e>>, String) {
    let above = context.dominators.chain(control.id).map(|id| context.graph.node(id));
    let mut tests = above.take_while(|node| !node.is("Loop")).filter(|node| node.is("IfTrue") || node.is("IfFalse"));
    let test = tests.find_map(|projection| projection.input(0));
    (test, test.map(|test| format!("; {test} is the nearest test that should have folded")).unwrap_or_default())
}

fn empty_range(context: &Context) -> Outcome {
    context.require_types()?;
    let violation = |cast: NodeRef| {
        let (own, input) = (cast.bottom_type()?, cast.input(1)?);
        let (lo, hi) = if own.kind == TypeKind::Top { (1, 0) } else { own.kind.range()? };
        let message = if lo > hi {
            format!("the type of {cast} is {own}, which is empty")
        } else {
            let misses = |(input_lo, input_hi)| input_lo <= input_hi && (input_hi < lo || hi < input_lo);
            let given = value(input).filter(|given| given.kind.range().is_some_and(misses))?;
            format!("the type of {cast} is {own}, but that of its input {input} is {given}")
        };
        let needed_at = context.placements.lca(cast.id).node().map(|id| context.graph.node(id));
        let guarded = cast.input(0).or(needed_at);
        let (test, advice) = guarded.map(|control| nearest_test(context, control)).unwrap_or_default();
        // Each round puts every cast on the worklist, whether it has changed or not.
        let may_be_new = context.state.transient_reason(Holds::BeforeMajorProgress).map(|_| cast);
        let transient_reason =
            context.awaiting_igvn(may_be_new.into_iter().chain([input]).filter(|node| lo <= hi || *node == cast));
        let violation = Violation::at(cast, message + &advice).involving([input]).involving(test);
        Some(violation.unless(transient_reason).unless(unapplied_types(context)))
    };
    let casts = context.each(&["CastII", "CastLL", "ConvI2L"]).filter(|&cast| context.is_needed(cast));
    Ok(casts.filter_map(violation).collect())
}

fn dead_data(context: &Context) -> Outcome {
    context.require_control_edges()?;
    let violation = |(user, position): (NodeRef, usize)| {
        let input = user.input(position)?;
        let is_typed_top = || input.gvn_type.is_some_and(|id| context.graph.ty(id).kind == TypeKind::Top);
        let dead =
            if input.is_top() { "top".to_owned() } else { is_typed_top().then(|| format!("{input}, of type top"))? };
        let control = context.graph.node(context.placements.use_ctrl(user, position).node()?);
        let (test, advice) = nearest_test(context, control);
        let message =
            format!("in({position}) of {user} is {dead}, but {control}, where it is needed, is alive{advice}");
        let violation = Violation::at(user, message).involving([input, control]).involving(test);
        let unapplied = unapplied_types(context).filter(|_| !input.is_top());
        Some(violation.unless(context.awaiting_igvn([user, input])).unless(unapplied))
    };
    Ok(needed_inputs(context).filter_map(violation).collect())
}

/// `None` for a type that goes with every kind, or with none.
pub fn kind(ty: &Type) -> Option<&'static str> {
    Some(match ty.kind {
        TypeKind::Int(_) => "an int",
        TypeKind::Long(_) => "a long",
        TypeKind::Float(_) => "a float",
        TypeKind::Double(_) => "a double",
        TypeKind::Pointer(_) => "a pointer",
        TypeKind::NarrowPointer(_) => "a narrow pointer",
        TypeKind::Vector(_) => "a vector",
        TypeKind::Memory => "memory",
        TypeKind::Abio => "I/O",
        TypeKind::Control => "control",
        _ => return None,
    })
}

fn phi_kind(context: &Context) -> Outcome {
    context.require_types()?;
    let violation = |phi: NodeRef| {
        let own = kind(phi.bottom_type()?)?;
        phi.required_inputs().skip_while(|&(position, _)| position == 0).find_map(|(position, input)| {
            let other = kind(input.bottom_type()?).filter(|&other| other != own)?;
            context.placements.use_ctrl(phi, position).node()?;
            let message = format!("{phi} is {own}, but its in({position}), {input}, is {other}");
            Some(Violation::at(phi, message).involving([input]))
        })
    };
    Ok(context.each(&["Phi"]).filter_map(violation).collect())
}
