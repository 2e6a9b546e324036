//! Nodes, their edges and their types.

use schemars::JsonSchema;
use serde::Serialize;

use super::{AbsenceKind, AbsenceView, Address, FactView, Int64, PositionView};
use crate::model::{Compilation, Edge, Graph, NodeRef, Presence, Type};

/// What a `Node*` holds: an index, "o12" for a node that matching has left behind, null, or a bad pointer.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum EdgeView {
    Null,
    Node(u32),
    Old(#[schemars(regex(pattern = "^o[0-9]+$"))] String),
    Bad(AbsenceView),
}

impl EdgeView {
    pub fn new(graph: &Graph, edge: Edge) -> Self {
        let bad = |absent, reason: &str, address: u64| {
            EdgeView::Bad(AbsenceView { absent, reason: reason.to_owned(), address: Some(address.into()) })
        };
        match edge {
            Edge::Null => EdgeView::Null,
            Edge::To(id) => graph.node(id).into(),
            Edge::Wild(address) => bad(AbsenceKind::Invalid, "not a node", address),
            Edge::Unreadable(address) => bad(AbsenceKind::Unreadable, "unreadable memory", address),
        }
    }

    pub fn list(graph: &Graph, edges: &[Edge]) -> Vec<Self> {
        edges.iter().map(|&edge| EdgeView::new(graph, edge)).collect()
    }
}

impl From<NodeRef<'_>> for EdgeView {
    fn from(node: NodeRef) -> Self {
        if node.old { EdgeView::Old(format!("o{}", node.idx)) } else { EdgeView::Node(node.idx) }
    }
}

/// A node in short.
#[derive(Serialize, JsonSchema)]
pub struct NodeName {
    pub idx: u32,
    /// `CountedLoop`; null if the target doesn't say.
    pub class: Option<String>,
    /// Present for an ideal node that matching has left behind.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub old: bool,
}

impl From<NodeRef<'_>> for NodeName {
    fn from(node: NodeRef) -> Self {
        NodeName { idx: node.idx, class: node.class().map(|class| class.name.clone()), old: node.old }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct NodeView {
    #[serde(flatten)]
    pub name: NodeName,
    /// Root leads to a live node. Of a mentioned one only the index is known.
    #[schemars(extend("enum" = ["live", "detached", "dead", "foreign", "mentioned"]))]
    pub presence: &'static str,
    pub address: Option<Address>,
    /// A debug build's `_igv_idx`, which survives renumbering.
    pub igv_idx: Option<Int64>,
    /// Null, like the edges, for a node that is only mentioned.
    pub is_cfg: Option<bool>,
    /// The required inputs, by position.
    pub inputs: Option<Vec<EdgeView>>,
    pub precedence: Option<Vec<EdgeView>>,
    pub outputs: Option<Vec<EdgeView>>,
    /// Why the lists of edges are incomplete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<AbsenceView>,
    /// The class's own text, as HotSpot prints it after the outputs.
    pub spec: String,
    /// `bottom_type()`
    #[serde(rename = "type")]
    pub ty: FactView<TypeView>,
    /// The type that the running (I)GVN holds for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gvn_type: Option<TypeView>,
    /// A safepoint's or call's own JVM state, the innermost inlined method first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jvms: Option<Vec<PositionView>>,
    /// Where its node notes say that it comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<Vec<PositionView>>,
    pub stored: StoredPlacement,
}

/// What C2's `PhaseIdealLoop` holds for a node, never a recomputed value. A key is missing where it holds nothing.
#[derive(Serialize, JsonSchema)]
pub struct StoredPlacement {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ctrl: Option<EdgeView>,
    /// The head of a control node's loop.
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    pub in_loop: Option<EdgeView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idom: Option<EdgeView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dom_depth: Option<u32>,
}

impl NodeView {
    pub fn new(compilation: &Compilation, node: NodeRef) -> Self {
        let graph = node.graph;
        let is_known = node.presence != Presence::Mentioned;
        let edge = |edge| EdgeView::new(graph, edge);
        let edges = |edges| is_known.then(|| EdgeView::list(graph, edges));
        let chain = |state| PositionView::chain(graph.jvm_state(state));
        let placement = &node.placement;
        NodeView {
            name: node.into(),
            presence: node.presence.name(),
            address: node.address.map(Address::from),
            igv_idx: node.igv_idx.map(Int64::from),
            is_cfg: is_known.then_some(node.is_cfg),
            inputs: edges(node.data().required()),
            precedence: edges(node.data().precedence()),
            outputs: edges(&node.data().outputs),
            damage: node.damage.as_ref().map(AbsenceView::from),
            spec: node.spec.as_str().trim().to_owned(),
            ty: FactView::of(&node.ty, |&id| graph.ty(id).into()),
            gvn_type: node.gvn_type.map(|id| graph.ty(id).into()),
            jvms: node.jvms.map(chain),
            notes: node.notes.map(chain),
            stored: StoredPlacement {
                ctrl: placement.ctrl.map(edge),
                in_loop: placement
                    .in_loop
                    .zip(compilation.loops.as_ref().ok())
                    .map(|(id, tree)| edge(tree.get(id).head)),
                idom: placement.idom.map(edge),
                dom_depth: placement.dom_depth,
            },
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct TypeView {
    /// As HotSpot prints it.
    pub text: String,
    /// top, bottom, control, abio, memory, int, long, float, double, pointer, narrow_pointer, vector, tuple or other
    pub kind: &'static str,
    /// The bounds of an int or a long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lo: Option<Int64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hi: Option<Int64>,
}

impl From<&Type> for TypeView {
    fn from(ty: &Type) -> Self {
        let (lo, hi) = ty.kind.range().map(|(lo, hi)| (lo.into(), hi.into())).unzip();
        TypeView { text: ty.text.to_string(), kind: ty.kind.name(), lo, hi }
    }
}
