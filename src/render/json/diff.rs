//! What `diff` found.

use schemars::JsonSchema;
use serde::Serialize;

use super::{AboutView, EdgeView, FactView, LoopView, NodeName, NodeView, TypeView};
use crate::analysis::diff::{Basis, Change, Diff, NodeChange};
use crate::model::{CompilationRef, LoopId, NodeId, Provenance};

#[derive(Serialize, JsonSchema)]
pub struct DiffView {
    pub before: AboutView,
    pub after: AboutView,
    pub matched_by: Basis,
    /// Whether it is known which node is which, or only inferred.
    pub provenance: Provenance,
    /// One side shows only a part of its graph, so an added or removed node may exist on both.
    pub partial: bool,
    pub added: Vec<NodeView>,
    pub removed: Vec<NodeView>,
    pub changed: Vec<NodeChangeView>,
    /// Nodes that were useless before and are gone now.
    pub swept: Vec<NodeName>,
    /// How many nodes have another index now.
    pub renumbered: usize,
    pub loops: FactView<Vec<LoopChangeView>>,
}

#[derive(Serialize, JsonSchema)]
pub struct NodeChangeView {
    pub before: NodeName,
    pub after: NodeName,
    pub changes: Vec<ChangeView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ChangeView {
    /// Each edge is in its own side's indices. A key is missing where the node has no such input.
    Input {
        position: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        before: Option<EdgeView>,
        #[serde(skip_serializing_if = "Option::is_none")]
        after: Option<EdgeView>,
    },
    Type {
        before: TypeView,
        after: TypeView,
    },
    GvnType {
        before: TypeView,
        after: TypeView,
    },
    Spec {
        before: String,
        after: String,
    },
    /// Root no longer leads to it.
    Detached,
    /// Root now leads to it.
    Attached,
}

/// Null on the side that has no such loop.
#[derive(Serialize, JsonSchema)]
pub struct LoopChangeView {
    pub before: Option<LoopView>,
    pub after: Option<LoopView>,
}

impl DiffView {
    pub fn new(before: CompilationRef, after: CompilationRef, diff: &Diff) -> Self {
        let nodes = |side: CompilationRef, ids: &[NodeId]| {
            ids.iter().map(|&id| NodeView::new(side.compilation, side.graph().node(id))).collect()
        };
        let a_loop = |side: CompilationRef, id: Option<LoopId>| {
            let tree = side.compilation.loops.as_ref().ok()?;
            Some(LoopView::new(side.graph(), tree, tree.get(id?), false))
        };
        DiffView {
            before: AboutView::new(before.evidence, before.thread),
            after: AboutView::new(after.evidence, after.thread),
            matched_by: diff.pairing.basis,
            provenance: diff.pairing.basis.provenance(),
            partial: diff.is_partial,
            added: nodes(after, &diff.added),
            removed: nodes(before, &diff.removed),
            changed: diff.changed.iter().map(|change| NodeChangeView::new(before, after, change)).collect(),
            swept: diff.swept.iter().map(|&id| before.graph().node(id).into()).collect(),
            renumbered: diff.renumbered,
            loops: FactView::of(&diff.loops, |changes| {
                let views = changes.iter().map(|each| LoopChangeView {
                    before: a_loop(before, each.before),
                    after: a_loop(after, each.after),
                });
                views.collect()
            }),
        }
    }
}

impl NodeChangeView {
    pub fn new(before: CompilationRef, after: CompilationRef, change: &NodeChange) -> Self {
        let (old, new) = (before.graph(), after.graph());
        let spec = |side: CompilationRef, id| side.graph().node(id).spec.as_str().trim().to_owned();
        let view = |each: &Change| match *each {
            Change::Input(position, was, is) => ChangeView::Input {
                position,
                before: was.map(|edge| EdgeView::new(old, edge)),
                after: is.map(|edge| EdgeView::new(new, edge)),
            },
            Change::Type(was, is) => {
                ChangeView::Type { before: TypeView::new(old, was), after: TypeView::new(new, is) }
            }
            Change::GvnType(was, is) => {
                ChangeView::GvnType { before: TypeView::new(old, was), after: TypeView::new(new, is) }
            }
            Change::Spec => ChangeView::Spec { before: spec(before, change.before), after: spec(after, change.after) },
            Change::Detached => ChangeView::Detached,
            Change::Attached => ChangeView::Attached,
        };
        NodeChangeView {
            before: old.node(change.before).into(),
            after: new.node(change.after).into(),
            changes: change.changes.iter().map(view).collect(),
        }
    }
}
