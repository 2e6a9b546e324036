//! Withholds a graph's constants. C2 folds final fields into them, and so properties, keys and passwords.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::numbers::{self, MAX_FIELD_OFFSET, is_extreme};
use super::texts;
use crate::analysis::checks;
use crate::analysis::structural_constants::{StructuralConstants, is_in_array_header};
use crate::model::{
    Caveat, Compilation, CompilationRef, Evidence, FloatType, Graph, IntegerType, NodeId, NodeRef, Offset,
    PointerTarget, SavedCheck, Subject, Text, Type, TypeId, TypeKind,
};
use crate::parallel;

pub fn withhold(evidence: &mut Evidence) {
    // A check that needs the constants can't be made again, so the snapshot keeps what it found.
    let compilations = evidence.threads.iter().filter_map(|thread| thread.compilation.as_ref());
    let (kept, before): (Vec<Kept>, _) = parallel::both(
        || compilations.map(|compilation| Kept::of(&compilation.graph)).collect(),
        || outcomes(evidence),
    );
    evidence.compilations_mut().zip(kept).for_each(|(compilation, kept)| withhold_in(compilation, kept));
    let after = outcomes(evidence);
    for ((compilation, before), after) in evidence.compilations_mut().zip(before).zip(after) {
        compilation.saved_checks =
            before.into_iter().zip(after).filter(|(was, is)| was != is).map(|(was, _)| was).collect();
    }
    texts::sentences(evidence).for_each(|text| *text = numbers::withhold(text, |_, _, _| false).into_owned());
    // C2's own variables hold the constants that it is working on.
    texts::frames(evidence).for_each(|frame| {
        frame.variables.retain(|variable| match variable.value {
            Subject::Integer(value) => is_extreme(value),
            Subject::Unsigned(value) => is_extreme(value as i64),
            _ => true,
        });
    });
    evidence.caveats.push(Caveat::ConstantsWithheld);
}

/// For each compilation.
fn outcomes(evidence: &Evidence) -> Vec<Vec<SavedCheck>> {
    let subjects = evidence.threads.iter().filter_map(|thread| CompilationRef::of(evidence, thread));
    subjects
        .map(|it| checks::outcomes(it).into_iter().map(|each| without_numbers(each, it.graph())).collect())
        .collect()
}

/// What stays of a graph's numbers.
struct Kept {
    constants: StructuralConstants,
    /// Beside the nodes; `None` for one that stays as it is.
    specs: Vec<Option<Arc<Text>>>,
}

impl Kept {
    fn of(graph: &Graph) -> Self {
        let constants = StructuralConstants::of(graph);
        let mut known: FxHashMap<(&Text, bool), Arc<Text>> = FxHashMap::default();
        let is_projection: Vec<bool> =
            graph.classes.iter().map(|class| class.is("Proj") && class.name != "Parm").collect();
        let spec = |node: NodeRef<'_>| {
            let spec = &*graph.nodes[node.id.position()].spec;
            let is_projection = node.class.is_some_and(|class| is_projection[class.position()]);
            let withhold = || match is_projection {
                true => withhold_text(spec, |before, _, _| before.trim_start() == "#"),
                false => withhold_text(spec, is_stride(&constants)),
            };
            let stays = spec.is_empty() || constants.nodes.contains(&node.id);
            (!stays).then(|| known.entry((spec, is_projection)).or_insert_with(|| withhold().into()).clone())
        };
        Kept { specs: graph.all().map(spec).collect(), constants }
    }
}

fn is_stride(constants: &StructuralConstants) -> impl Fn(&str, &str, &str) -> bool {
    |before, number, _| {
        ["stride: ", "),+", "),"].iter().any(|lead| before.ends_with(lead))
            && number.parse().is_ok_and(|stride| constants.strides.contains(&stride))
    }
}

fn withhold_in(compilation: &mut Compilation, Kept { constants, specs }: Kept) {
    let graph = &mut compilation.graph;
    // A type is shared by all nodes that have it, so each kept constant gets a copy of its own.
    let shared = graph.types.len();
    let mut copies: FxHashMap<TypeId, TypeId> = FxHashMap::default();
    for ((node, id), spec) in graph.nodes.iter_mut().zip((0..).map(NodeId)).zip(specs) {
        if let Some(spec) = spec {
            node.spec = spec;
        } else if constants.nodes.contains(&id) {
            for ty in node.ty.iter_mut().chain(&mut node.gvn_type) {
                *ty = *copies.entry(*ty).or_insert_with(|| {
                    graph.types.push(graph.types[ty.position()].clone());
                    TypeId::at(graph.types.len() - 1)
                });
            }
        }
    }
    graph.types[..shared].iter_mut().for_each(withhold_type);
    let loops = compilation.loops.iter_mut().flat_map(|tree| &mut tree.loops);
    for text in loops.filter_map(|each| each.text.as_mut()) {
        text.description = numbers::withhold(&text.description, is_stride(&constants)).into_owned();
    }
    // A frequency tells a trip count, and so a bound.
    compilation.schedule.iter_mut().flat_map(|schedule| &mut schedule.blocks).for_each(|it| it.frequency = f64::NAN);
}

fn withhold_text(text: &Text, keep: impl Fn(&str, &str, &str) -> bool) -> Text {
    text.map_parts(|part| numbers::withhold(part, &keep).into_owned(), str::to_owned)
}

fn withhold_type(ty: &mut Type) {
    ty.text = withhold_text(&ty.text, |_, _, _| false);
    let is_zero = |value: &FloatType| !matches!(value, FloatType::Constant(1..));
    match &mut ty.kind {
        TypeKind::Int(integer) | TypeKind::Long(integer) => {
            let kept = integer.filter(|it| is_extreme(it.lo) && is_extreme(it.hi));
            *integer = kept.map(|kept| IntegerType { unsigned: None, ..kept });
        }
        TypeKind::HalfFloat(value) | TypeKind::Float(value) | TypeKind::Double(value) => *value = value.filter(is_zero),
        TypeKind::Pointer(Some(pointer)) => {
            let has_fields = matches!(pointer.target, PointerTarget::Instance | PointerTarget::Klass);
            pointer.offset = pointer.offset.filter(|offset| match *offset {
                Offset::Bytes(bytes) => {
                    is_in_array_header(bytes) || (has_fields && (0..MAX_FIELD_OFFSET).contains(&bytes))
                }
                Offset::Top | Offset::Any => true,
            });
            pointer.constant = pointer.constant.filter(|_| pointer.target != PointerTarget::Raw);
        }
        _ => {}
    }
}

/// In a finding's message, only the indices of its nodes and the positions of inputs stay.
fn without_numbers(mut saved: SavedCheck, graph: &Graph) -> SavedCheck {
    let violations = saved.outcome.as_mut().map_or(&mut [][..], Vec::as_mut_slice);
    let labels: FxHashSet<String> = match violations.is_empty() {
        true => FxHashSet::default(),
        false => graph.all().map(|node| format!("{} {}", node.idx, node.name())).collect(),
    };
    let keep = |before: &str, number: &str, after: &str| {
        let word = after.strip_prefix(' ').and_then(|rest| rest.split([' ', ',', ';', ':', '\'', ')']).next());
        before.ends_with("in(") || word.is_some_and(|name| labels.contains(&format!("{number} {name}")))
    };
    violations.iter_mut().for_each(|each| each.message = numbers::withhold(&each.message, keep).into_owned());
    saved
}
