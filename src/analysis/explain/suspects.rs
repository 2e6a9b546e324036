//! The few nodes, and the loop, block and type, that the failing frames were working on.

use crate::analysis::checks::Verdict;
use crate::analysis::in_hand::{Held, Holder, in_hand, node_of};
use crate::analysis::source::NearestSafepoints;
use crate::model::{Compilation, Frame, JvmState, NodeRef, Provenance, Subject, Variable};

const MAX_NODES: usize = 5;
/// Of the first error's nodes, so many come before those in hand.
const MAX_NAMED: usize = 3;
/// Parts of the names of the functions that compute with types.
const ON_TYPES: [&str; 5] = ["Type", "::Value", "::sub", "_ring", "Klass::"];

pub struct Suspect<'e> {
    pub subject: Subject,
    /// `None` for a node that only an error or the failed condition names.
    pub held: Option<Held<'e>>,
    /// Where it comes from in the Java source: the innermost inlined method first.
    pub source: Option<(&'e JvmState, Provenance)>,
}

/// What the first error names, what the failed condition names, and then what lies nearest to the failure.
pub fn choose<'e>(
    compilation: &'e Compilation,
    stack: &'e [Frame],
    verdict: Option<&Verdict>,
    condition: &[Variable],
) -> Vec<Suspect<'e>> {
    let (graph, all) = (&compilation.graph, in_hand(compilation, stack));
    let error = verdict.and_then(|verdict| verdict.errors().next());
    let named = error.iter().flat_map(|error| &error.nodes).take(MAX_NAMED).map(|&id| Subject::Node(id));
    let named = named.chain(condition.iter().map(|each| each.value).filter(|value| value.node().is_some()));
    // A register often holds a constant or a type that the code has merely passed by.
    let is_incidental = |held: &&Held| {
        let is_beside_the_point = match held.subject {
            Subject::Node(id) => graph.node(id).is("Con"),
            Subject::Type(_) => !ON_TYPES.iter().any(|part| held.frame.name().contains(part)),
            _ => false,
        };
        is_beside_the_point && matches!(held.holder, Holder::Register(_) | Holder::Stack)
    };
    let safepoints = NearestSafepoints::find(graph);
    let mut suspects: Vec<Suspect> = Vec::new();
    for subject in named.chain(all.iter().filter(|held| !is_incidental(held)).map(|held| held.subject)) {
        let is_alike = |other: &&Suspect| std::mem::discriminant(&other.subject) == std::mem::discriminant(&subject);
        let room = match subject {
            Subject::Node(_) => MAX_NODES,
            Subject::Type(_) if error.is_some() => 0,
            Subject::Type(_) => 2,
            _ => 1,
        };
        if suspects.iter().filter(is_alike).count() < room && suspects.iter().all(|other| other.subject != subject) {
            let source = node_of(compilation, subject).and_then(|id| source(graph.node(id), &safepoints));
            suspects.push(Suspect { subject, held: all.iter().copied().find(|held| held.subject == subject), source });
        }
    }
    suspects.sort_by_key(|suspect| suspect.subject.node().is_none());
    suspects
}

fn source<'e>(node: NodeRef<'e>, safepoints: &NearestSafepoints) -> Option<(&'e JvmState, Provenance)> {
    let own = node.notes.or(node.jvms).map(|state| (state, Provenance::Stored));
    let (state, provenance) = own.or_else(|| Some((safepoints.of(node)?.jvms?, Provenance::Inferred)))?;
    Some((node.graph.jvm_state(state), provenance))
}
