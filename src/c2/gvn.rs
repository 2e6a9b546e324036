//! Finds the worklist and the table of types that value numbering is using now.

use super::locals::{phases_in, retain_in_use};
use super::{LoopPhase, node::list_entries};
use crate::hotspot::{Object, Stack};
use crate::model::{Absence, Fact, Graph, NodeRef, Phase, TypeKind};

pub struct Gvn<'v> {
    /// The object whose `_types` is current.
    pub holder: Object<'v>,
    worklist: Fact<Object<'v>>,
}

impl<'v> Gvn<'v> {
    pub fn find(compile: Object<'v>, phase: Phase, stack: &Stack, loops: Option<LoopPhase<'v>>) -> Fact<Self> {
        if matches!(phase, Phase::Setup | Phase::Renumber | Phase::FinalReshape) || phase.is_after_matching_began() {
            return Err(Absence::NotInPhase);
        }
        // Newer JDKs keep one of each. In older ones every PhaseIterGVN works on copies of its own.
        if compile.has("_igvn_worklist") {
            return Ok(Gvn { holder: compile, worklist: compile.get("_igvn_worklist") });
        }
        let runs = |function| stack.frames.iter().any(|frame| frame.function().starts_with(function));
        let parses = matches!(phase, Phase::IncrementalInline | Phase::VectorBoxes);
        let igvn = match loops {
            Some(loops) => loops.0.get("_igvn")?,
            None if !runs("Compile::Optimize") || (parses && !runs("PhaseIterGVN::optimize")) => {
                return Ok(Gvn { holder: compile.get("_initial_gvn")?, worklist: compile.get("_for_igvn") });
            }
            None => find_igvn(compile, if phase == Phase::Ccp { "PhaseCCP" } else { "PhaseIterGVN" }, stack)?,
        };
        Ok(Gvn { holder: igvn, worklist: igvn.get("_worklist") })
    }

    pub fn worklist(&self) -> Fact<Vec<u64>> {
        list_entries(self.worklist.clone()?)
    }
}

/// It is a local of `Compile::Optimize`, where the temporary that was last assigned to it may lie as well.
fn find_igvn<'v>(compile: Object<'v>, class: &str, stack: &Stack) -> Fact<Object<'v>> {
    let owner = stack.frames.iter().rposition(|frame| frame.function() == "Compile::Optimize");
    let owner = &stack.frames[owner.ok_or(Absence::NotInPhase)?].native;
    let (start, end) = owner.registers.sp().zip(owner.cfa).ok_or(Absence::NotInPhase)?;
    let mut candidates = phases_in(compile, class, start..end)?;
    let mut callees = stack.frames.iter().map(|frame| &frame.native).take_while(|frame| frame.cfa <= Some(start));
    let held = callees.find_map(|frame| {
        candidates.iter().copied().find(|each| frame.registers.values().any(|value| value == each.address))
    });
    retain_in_use(&mut candidates, stack, start)?;
    match candidates[..] {
        [only] => Ok(only),
        _ => held.ok_or(Absence::not_in_build("pointer that tells which PhaseIterGVN is the live one")),
    }
}

/// Just after renumbering, the IGVN of an older JDK still has its types under the old indices. That shows in control
/// nodes with the types of values; a single one may only have inherited a reused index.
pub fn drop_if_outdated(graph: &mut Graph) {
    let is_control =
        |kind: &TypeKind| matches!(kind, TypeKind::Control | TypeKind::Tuple(_) | TypeKind::Top | TypeKind::Bottom);
    let is_misfit = |node: &NodeRef| node.is_cfg && node.gvn_type.is_some_and(|id| !is_control(&graph.ty(id).kind));
    if graph.all().filter(is_misfit).nth(1).is_some() {
        graph.nodes.iter_mut().for_each(|node| node.gvn_type = None);
        (graph.worklist, graph.side_tables.gvn_types) = (Err(Absence::NotInPhase), Err(Absence::NotInPhase));
    }
}
