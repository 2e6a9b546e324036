//! What every check has at hand, and what several of them need worked out.

use super::compiler_state::CompilerState;
use super::{Check, Finding, Holds, Severity, Violation};
use crate::analysis::control_flow::ControlFlow;
use crate::analysis::dominators::Dominators;
use crate::analysis::in_hand::{Holder, distances, in_hand, node_of};
use crate::analysis::placement::{Ctrl, Placements};
use crate::model::{
    Absence, AccessKind, BadGraph, Compilation, CompilationRef, Edge, Failure, Frame, Graph, LoopTree, NodeId, NodeRef,
    Origin, Phase, Presence, Provenance, Subject, Work,
};

/// No system maps anything this low, or hands user space an address this high.
const PLAUSIBLE_ADDRESSES: std::ops::Range<u64> = 1 << 16..1 << 56;
/// C2 counts as having failed at so many of the nodes that its frames hold.
const NODES_IN_HAND: usize = 8;

pub struct Context<'e> {
    pub compilation: &'e Compilation,
    pub graph: &'e Graph,
    pub flow: &'e ControlFlow<'e>,
    /// Recomputed.
    pub dominators: &'e Dominators,
    /// Recomputed.
    pub placements: &'e Placements<'e>,
    pub state: CompilerState<'e>,
    /// Why finding nothing proves nothing: the target holds only a part of the graph.
    pub gap: Option<String>,
    /// What the VM has printed as its own finding, if the graph is that text's.
    pub bad_graph: Option<BadGraph>,
    is_text: bool,
    may_lack_memory: bool,
    /// The model's own order follows addresses, and findings must not change from one run of a JVM to the next.
    by_index: Vec<NodeId>,
    /// By class, positions in `by_index`.
    live: Vec<Vec<usize>>,
    /// By node.
    on_worklist: Vec<bool>,
    /// The failure and its frames, if this compilation's own code has failed.
    failure: Option<(&'e Failure, &'e [Frame])>,
    in_hand: Vec<NodeId>,
    /// By node, after a failure.
    distances: Vec<u32>,
}

/// Some node classes with all that derive from them, to be asked about for every node.
pub struct Classes(Vec<bool>);

impl Classes {
    pub fn has(&self, node: NodeRef) -> bool {
        node.class.is_some_and(|class| self.0[class.position()])
    }
}

impl<'e> Context<'e> {
    pub fn new(
        CompilationRef { evidence, thread, compilation }: CompilationRef<'e>,
        flow: &'e ControlFlow,
        dominators: &'e Dominators,
        placements: &'e Placements,
    ) -> Self {
        let graph = &compilation.graph;
        let mut by_index: Vec<NodeId> = graph.all().map(|node| node.id).collect();
        by_index.sort_by_cached_key(|&id| graph.node(id).idx);
        let mut live = vec![Vec::new(); graph.classes.len()];
        for (position, node) in by_index.iter().map(|&id| graph.node(id)).enumerate() {
            let class = node.class.filter(|_| node.presence == Presence::Live && node.damage.is_none());
            class.iter().for_each(|class| live[class.position()].push(position));
        }
        let crash = evidence.crash.as_ref().filter(|crash| thread.crashed && !crash.sent_by_kill);
        let crash = crash.filter(|crash| matches!(crash.failure, Failure::Check { .. } | Failure::Signal { .. }));
        let held = crash.map(|crash| in_hand(compilation, &crash.frames)).unwrap_or_default();
        let innermost_loop = held.iter().find(|held| matches!(held.subject, Subject::Loop(_)));
        // The stack of a function further out is full of what its earlier calls have left.
        let nodes = held.iter().filter(|held| held.holder != Holder::Stack || held.depth < 2);
        let nodes = nodes.filter_map(|held| held.subject.node()).take(NODES_IN_HAND);
        let in_hand: Vec<NodeId> =
            nodes.chain(innermost_loop.and_then(|it| node_of(compilation, it.subject))).collect();
        let mut context = Context {
            failure: crash.map(|crash| (&crash.failure, &crash.frames[..])),
            distances: if in_hand.is_empty() { Vec::new() } else { distances(graph, in_hand.iter().copied()) },
            in_hand,
            compilation,
            graph,
            flow,
            dominators,
            placements,
            state: CompilerState::of(evidence, thread, compilation),
            gap: None,
            bad_graph: evidence.diagnostics.bad_graph.filter(|_| graph.is_partial()),
            is_text: evidence.origin == Origin::Report,
            may_lack_memory: evidence.may_lack_memory(),
            by_index,
            live,
            on_worklist: vec![false; graph.nodes.len()],
        };

        graph.worklist.iter().flatten().for_each(|id| context.on_worklist[id.position()] = true);
        if graph.is_partial() || (context.may_lack_memory && graph.all().any(|node| context.lacks_part_of(node))) {
            context.gap = Some("only a part of the graph is known, and nothing is wrong in that part".to_owned());
        }
        context
    }

    pub fn require_graph(&self) -> Result<(), String> {
        match (self.live().next(), &self.graph.root) {
            (Some(_), _) => Ok(()),
            (None, Err(why)) => Err(format!("there is no graph: {why}")),
            (None, Ok(_)) => Err("there is no graph".to_owned()),
        }
    }

    /// The matcher leaves it as it is, until it has a new Root.
    pub fn require_ideal_graph(&self) -> Result<(), String> {
        let has_mach_nodes = self.graph.classes.iter().any(|class| class.is("Mach"));
        let is_replaced = has_mach_nodes && self.graph.root().is_none_or(|root| !root.old);
        if is_replaced { Err("matching has replaced the ideal graph".to_owned()) } else { Ok(()) }
    }

    /// The ideal graph, or the matched one for as long as its edges say how control flows.
    pub fn require_control_edges(&self) -> Result<(), String> {
        match self.compilation.phase {
            Ok(Phase::Scheduling | Phase::RegisterAllocation) => Ok(()),
            // Between matching and the making of the blocks.
            Ok(Phase::CodeGen) if matches!(self.compilation.schedule, Err(Absence::Null(_) | Absence::NotInPhase)) => {
                Ok(())
            }
            Ok(Phase::Matching) | Err(_) => self.require_ideal_graph(),
            _ => self.require_ideal_graph().map_err(|_| "the blocks' layout has replaced the control edges".to_owned()),
        }
    }

    pub fn phase_is(&self, wanted: impl Fn(Phase) -> bool) -> bool {
        self.compilation.phase.as_ref().is_ok_and(|&phase| wanted(phase))
    }

    /// Innermost first. Empty unless this compilation has crashed.
    pub fn failing_frames(&self) -> &'e [Frame] {
        self.failure.map_or(&[], |(_, frames)| frames)
    }

    /// The same, if an assert or its like has failed.
    pub fn failed_check(&self) -> Option<&'e [Frame]> {
        self.failure.filter(|(failure, _)| matches!(failure, Failure::Check { .. })).map(|(_, frames)| frames)
    }

    /// Whether the failing instruction went through a null pointer.
    pub fn has_followed_null(&self) -> bool {
        let mut accesses = self.failing_frames().iter().filter_map(|frame| frame.instruction.as_ref()?.access.as_ref());
        accesses.any(|access| access.pointer == 0 && access.kind != AccessKind::Call)
    }

    /// The nodes that C2 has failed at, the nearest first.
    pub fn in_hand(&self) -> impl Iterator<Item = NodeRef<'e>> + use<'_, 'e> {
        self.in_hand.iter().map(|&id| self.graph.node(id))
    }

    /// In edges from a node in hand; `u32::MAX` without a crash.
    pub fn distance_from_failure(&self, id: NodeId) -> u32 {
        self.distances.get(id.position()).copied().unwrap_or(u32::MAX)
    }

    pub fn is_in_hand(&self, node: NodeRef) -> bool {
        self.distance_from_failure(node.id) == 0
    }

    pub fn is_near_failure(&self, node: NodeRef) -> bool {
        self.distance_from_failure(node.id) <= 1
    }

    pub fn require_types(&self) -> Result<(), String> {
        self.require_ideal_graph()?;
        // A text gives the types of its constants at most.
        if self.graph.types.is_empty() || self.is_text {
            Err("the nodes' types are not known".to_owned())
        } else {
            Ok(())
        }
    }

    /// The tree that the loop optimiser holds.
    pub fn require_stored_loops(&self) -> Result<&'e LoopTree, String> {
        match &self.compilation.loops {
            // Up to JDK 11 a round ends with IGVN, and keeps its tree meanwhile.
            Ok(_) if self.compilation.step.as_ref().is_some_and(|step| step.work == Work::Phase(Phase::Igvn)) => {
                Err("IGVN has changed the graph since C2 built its loop tree".to_owned())
            }
            Ok(tree) if tree.provenance == Provenance::Stored && !self.is_text => Ok(tree),
            Ok(_) => Err("C2's own loop tree is not at hand".to_owned()),
            Err(Absence::NotInPhase) => Err("C2 holds no loop tree in this phase".to_owned()),
            Err(why) => Err(format!("the loop tree is not available: {why}")),
        }
    }

    /// C2 works out dominators when the round's tree is complete and has its Loop nodes.
    pub fn require_stored_dominators(&self) -> Result<(), String> {
        self.require_stored_loops()?;
        let has_any = self.live().any(|node| node.placement.idom.is_some() && node.placement.dom_depth > Some(1));
        if has_any { Ok(()) } else { Err("C2 has not worked out dominators in this round".to_owned()) }
    }

    pub fn classes(&self, names: &[&str]) -> Classes {
        Classes(self.graph.classes.iter().map(|class| names.iter().any(|name| class.is(name))).collect())
    }

    /// By index.
    pub fn all(&self) -> impl Iterator<Item = NodeRef<'e>> + use<'_, 'e> {
        self.by_index.iter().map(|&id| self.graph.node(id))
    }

    /// The nodes that the compiled code depends on.
    pub fn live(&self) -> impl Iterator<Item = NodeRef<'e>> + use<'_, 'e> {
        self.all().filter(|node| node.presence == Presence::Live)
    }

    /// The live nodes of these classes whose edges are all known.
    pub fn each(&self, names: &[&str]) -> impl Iterator<Item = NodeRef<'e>> + use<'_, 'e> {
        let wanted = self.live.iter().zip(self.classes(names).0).filter(|&(_, is_wanted)| is_wanted);
        let mut positions: Vec<usize> = wanted.flat_map(|(positions, _)| positions).copied().collect();
        positions.sort();
        positions.into_iter().map(|position| self.graph.node(self.by_index[position]))
    }

    /// Whether Root leads to this control node, or may as far as is known.
    pub fn is_reachable(&self, control: NodeRef) -> bool {
        self.dominators.contains(control.id)
    }

    /// Whether the node is reachable control, or such control may need its value.
    pub fn is_needed(&self, node: NodeRef) -> bool {
        self.is_reachable(node) || self.placements.lca(node.id) != Ctrl::Nowhere
    }

    /// Whether it is certain that `upper` doesn't dominate `lower`.
    pub fn fails_to_dominate(&self, upper: NodeId, lower: NodeId) -> bool {
        self.dominators.contains(upper) && self.dominators.dominates(upper, lower) == Some(false)
    }

    /// Why a violation may be transient, if C2 has changed one of `nodes` and left the rest to IGVN.
    pub fn awaiting_igvn<'g>(&self, nodes: impl IntoIterator<Item = NodeRef<'g>>) -> Option<String> {
        if self.phase_is(|phase| phase == Phase::FinalReshape || phase.is_after_matching_began()) {
            return None;
        }
        if self.graph.worklist.is_err() && !self.is_text && self.compilation.major_progress != Ok(false) {
            return Some("IGVN may have yet to visit it".to_owned());
        }
        let waiting = nodes.into_iter().find(|node| self.on_worklist[node.id.position()])?;
        Some(format!("IGVN has yet to visit {waiting}"))
    }

    /// Whether memory may be missing from the target, as from a truncated core.
    pub fn may_lack_memory(&self) -> bool {
        self.may_lack_memory
    }

    /// Whether memory that doesn't read may just be missing from the target.
    pub fn may_be_omitted(&self, address: u64) -> bool {
        self.may_lack_memory && PLAUSIBLE_ADDRESSES.contains(&address) && address.is_multiple_of(8)
    }

    /// Whether `why` tells of the target's limits, and not of the JVM's state.
    pub fn is_omission(&self, why: &Absence) -> bool {
        match why {
            Absence::Unreadable(address) => self.may_be_omitted(*address),
            other => !other.is_damage(),
        }
    }

    fn lacks_part_of(&self, node: NodeRef) -> bool {
        let is_lacking = |edge: &Edge| matches!(*edge, Edge::Unreadable(address) if self.may_be_omitted(address));
        node.damage.as_ref().is_some_and(|why| self.is_omission(why))
            || node.inputs.iter().chain(&node.outputs).any(is_lacking)
    }

    pub fn to_finding(&self, check: &Check, violation: Violation) -> Finding {
        let Violation { message, nodes, exhibits, command, transient_reason } = violation;
        let usually = (check.holds == Holds::Usually).then(|| "a healthy compilation may have it too".to_owned());
        let transient_reason = transient_reason.or(usually);
        let severity =
            self.state.transient_reason(check.holds).or(transient_reason).map_or(Severity::Error, Severity::InFlux);
        let (check, expected) = (check.name, check.expects);
        Finding {
            check,
            severity,
            is_likely_cause: false,
            message,
            expected,
            nodes,
            exhibits,
            command,
            follow_ons: Vec::new(),
        }
    }
}

/// Whether all that a node's own line tells is known: its class, its inputs and its outputs.
pub fn is_known(node: NodeRef) -> bool {
    node.presence != Presence::Mentioned && node.damage.is_none()
}

/// Whether its outputs are all known nodes.
pub fn has_known_uses(node: NodeRef) -> bool {
    is_known(node) && node.outputs.iter().all(|&edge| node.graph.follow(edge).is_some_and(is_known))
}
