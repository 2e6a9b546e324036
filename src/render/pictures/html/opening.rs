//! What the page shows first.

use serde::Serialize;

use super::findings::FindingData;
use super::tables::{Identities, Identity};
use crate::analysis::explain::Suspect;
use crate::analysis::recording::Traced;
use crate::model::{CompilationRef, LoopId, NodeId, Presence, Subject};
use crate::render::pictures::{Part, Picture};

#[derive(Default, Serialize)]
pub struct Opening {
    /// A position among the page's steps.
    step: usize,
    /// `all`, `chosen`, `loop`, `node` or `finding`
    part: &'static str,
    /// Of the loop or the finding.
    position: usize,
    node: Option<Identity>,
    chosen: Vec<Identity>,
}

impl Opening {
    /// What was asked for, or else the first error, what C2 was working on, or the deepest loop.
    pub fn of(picture: &Picture, step: usize, identities: &Identities, suspects: &[Suspect]) -> Self {
        let Picture { subject: CompilationRef { evidence, thread, compilation }, places, part, .. } = picture;
        let on = |part, position, node: Option<NodeId>| Opening {
            step,
            part,
            position,
            node: node.map(|id| identities.of(id)),
            chosen: Vec::new(),
        };
        let tree = places.tree.as_ref().ok();
        let on_loop = |id: LoopId| on("loop", id.position(), tree.and_then(|tree| tree.get(id).head.node()));
        let has_members = |id: &LoopId| id.position() > 0 && !places.nodes_in(*id).is_empty();
        let is_place = |subject: &Subject| match subject {
            Subject::Node(id) => picture.graph().node(*id).presence != Presence::Dead,
            Subject::Loop(id) => compilation.loops.is_ok() && has_members(id),
            _ => false,
        };
        let crash = evidence.crash.as_ref().filter(|_| thread.crashed);
        let frames = crash.iter().flat_map(|crash| &crash.frames).chain(&thread.frames);
        let variables = frames.flat_map(|frame| &frame.variables).map(|each| each.value);
        let subject = variables.chain(suspects.iter().map(|each| each.subject)).find(is_place);
        let deepest = tree
            .and_then(|tree| (0..tree.loops.len()).rev().map(LoopId::at).max_by_key(|&id| tree.enclosing(id).count()));
        match (part, picture.verdict().errors().next(), subject, deepest.filter(has_members)) {
            (Part::Loop(id), ..) => on_loop(*id),
            (Part::Nodes(nodes), ..) => {
                Opening { chosen: identities.all(nodes), ..on("chosen", 0, nodes.first().copied()) }
            }
            (_, Some(error), ..) if !error.nodes.is_empty() => on("finding", 0, Some(error.nodes[0])),
            (.., Some(Subject::Node(id)), _) => on("node", 0, Some(id)),
            (.., Some(Subject::Loop(id)), _) | (.., Some(id)) => on_loop(id),
            _ => on("all", 0, None),
        }
    }

    /// The traced finding, among the `findings` of the step that brought it.
    pub fn of_breaking_step(traced: &Traced, findings: &[FindingData]) -> Option<Self> {
        let position = findings.iter().position(|finding| finding.includes(&traced.message))?;
        let node = findings[position].nodes.first().copied();
        Some(Opening { step: traced.number as usize - 1, part: "finding", position, node, chosen: Vec::new() })
    }
}
