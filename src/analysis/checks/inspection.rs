//! What every check has at hand, and what several of them need worked out.

use super::moment::Moment;
use super::{Check, Finding, Severity, Violation};
use crate::model::{Absence, Compilation, CompilerThread, Edge, Evidence, Graph, NodeRef, Presence};

/// No system maps anything this low, or hands user space an address this high.
const PLAUSIBLE_ADDRESSES: std::ops::Range<u64> = 1 << 16..1 << 56;

pub struct Inspection<'e> {
    pub compilation: &'e Compilation,
    pub graph: &'e Graph,
    pub moment: Moment,
    /// Why finding nothing proves nothing: the target holds only a part of the graph.
    pub gap: Option<String>,
    may_lack_memory: bool,
}

impl<'e> Inspection<'e> {
    pub fn new(evidence: &Evidence, thread: &CompilerThread, compilation: &'e Compilation) -> Self {
        let mut inspection = Inspection {
            compilation,
            graph: &compilation.graph,
            moment: Moment::of(evidence, thread, compilation),
            gap: None,
            may_lack_memory: !evidence.caveats.is_empty(),
        };
        if inspection.graph.is_partial() || inspection.graph.all().any(|node| inspection.lacks_part_of(node)) {
            inspection.gap = Some("only a part of the graph is known, and nothing is wrong in that part".to_owned());
        }
        inspection
    }

    pub fn require_graph(&self) -> Result<(), String> {
        match (self.live().next(), &self.graph.root) {
            (Some(_), _) => Ok(()),
            (None, Err(why)) => Err(format!("there is no graph: {why}")),
            (None, Ok(_)) => Err("there is no graph".to_owned()),
        }
    }

    /// The nodes that the compiled code depends on.
    pub fn live(&self) -> impl Iterator<Item = NodeRef<'e>> + use<'e> {
        self.graph.all().filter(|node| node.presence == Presence::Live)
    }

    /// The live nodes of a class whose edges are all known.
    pub fn each(&self, class: &'static str) -> impl Iterator<Item = NodeRef<'e>> + use<'e> {
        let matches: Vec<bool> = self.graph.classes.iter().map(|each| each.is(class)).collect();
        self.live().filter(move |node| node.class.is_some_and(|own| matches[own.position()]) && node.damage.is_none())
    }

    /// Whether memory that doesn't read may just be missing from the target, as from a truncated core.
    pub fn merely_lacks(&self, address: u64) -> bool {
        self.may_lack_memory && PLAUSIBLE_ADDRESSES.contains(&address) && address.is_multiple_of(8)
    }

    /// Whether `why` tells of the target's limits, and not of the JVM's state.
    pub fn is_mere_lack(&self, why: &Absence) -> bool {
        match why {
            Absence::Unreadable(address) => self.merely_lacks(*address),
            other => !other.is_damage(),
        }
    }

    fn lacks_part_of(&self, node: NodeRef) -> bool {
        let is_lacking = |edge: &Edge| matches!(*edge, Edge::Unreadable(address) if self.merely_lacks(address));
        node.damage.as_ref().is_some_and(|why| self.is_mere_lack(why))
            || node.inputs.iter().chain(&node.outputs).any(is_lacking)
    }

    pub fn judge(&self, check: &Check, violation: Violation) -> Finding {
        let Violation { message, nodes, in_loop, exhibits, command, excuse } = violation;
        let severity = self.moment.excuse(check.holds).or(excuse).map_or(Severity::Error, Severity::InFlux);
        let (check, expected) = (check.name, check.expects);
        Finding { check, severity, message, expected, nodes, in_loop, exhibits, command, follow_ons: Vec::new() }
    }
}

/// Whether all that a node's own line tells is known: its class, its inputs and its outputs.
pub fn is_known(node: NodeRef) -> bool {
    node.presence != Presence::Mentioned && node.damage.is_none()
}
