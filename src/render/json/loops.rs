//! The loop tree.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Address, EdgeView};
use crate::model::{Graph, Loop, LoopId, LoopRole, LoopTree, Provenance};
use crate::render::loops;

#[derive(Serialize, JsonSchema)]
pub struct LoopTreeView {
    pub provenance: Provenance,
    /// Built by a `PhaseIdealLoop` that only verifies.
    pub verify_only: bool,
    /// In preorder. The outermost is the whole method, headed by Root.
    pub loops: Vec<LoopView>,
}

impl LoopTreeView {
    /// `top` and the loops in it, or else all. Their bodies are listed only `with_body`.
    pub fn new(graph: &Graph, tree: &LoopTree, top: Option<LoopId>, with_body: bool) -> Self {
        let view = |(_, each)| LoopView::new(graph, tree, each, with_body);
        let loops = match top {
            Some(top) => tree.subtree(top).map(view).collect(),
            None => tree.iter().map(view).collect(),
        };
        LoopTreeView { provenance: tree.provenance, verify_only: tree.verify_only, loops }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct LoopView {
    pub head: EdgeView,
    pub tail: EdgeView,
    /// The head of the loop around it.
    pub parent: Option<EdgeView>,
    pub nest: u32,
    pub address: Option<Address>,
    pub irreducible: bool,
    /// Its head is a CountedLoop.
    pub counted: bool,
    /// normal, pre, main or post, if it is counted.
    pub role: Option<&'static str>,
    pub strip_mined: bool,
    /// HotSpot's `Loop:` line.
    pub text: String,
    /// `_body`, which C2 fills for innermost loops. Present when it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Vec<EdgeView>>,
    /// What is wrong with the loop's own fields and links.
    pub faults: Vec<String>,
}

impl LoopView {
    pub fn new(graph: &Graph, tree: &LoopTree, each: &Loop, with_body: bool) -> Self {
        LoopView {
            head: EdgeView::new(graph, each.head),
            tail: EdgeView::new(graph, each.tail),
            parent: each.parent.map(|parent| EdgeView::new(graph, tree.get(parent).head)),
            nest: each.nest,
            address: each.address.map(Address::from),
            irreducible: each.irreducible,
            counted: each.counted,
            role: each.role.map(LoopRole::name),
            strip_mined: each.strip_mined,
            text: loops::line(graph, each, false).trim().to_owned(),
            body: with_body.then(|| EdgeView::list(graph, &each.body)),
            faults: loops::faults(graph, each),
        }
    }
}
