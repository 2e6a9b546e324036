//! Nodes and their edges.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{AbsenceKind, AbsenceView, Address, FactView, Int64, MethodView, PositionView, TypeView};
use crate::model::{Compilation, Edge, Graph, JvmsOffsets, NodeRef, Presence};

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
    pub label: NodeName,
    /// The same as `class`, under the Python API's name.
    pub name: Option<String>,
    /// Its C++ class and the bases, each without `Node`.
    pub classes: Vec<String>,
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
    #[serde(flatten)]
    pub attributes: AttributesView,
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
            label: node.into(),
            name: node.class().map(|class| class.name.clone()),
            classes: node.class().map(|class| class.base_classes.clone()).unwrap_or_default(),
            attributes: node.into(),
            presence: node.presence.name(),
            address: node.address.map(Address::from),
            igv_idx: node.igv_idx.map(Int64::from),
            is_cfg: is_known.then_some(node.is_cfg),
            inputs: edges(node.data().required()),
            precedence: edges(node.data().precedence()),
            outputs: edges(&node.data().outputs),
            damage: node.damage.as_deref().map(AbsenceView::from),
            spec: node.spec.as_str().trim().to_owned(),
            ty: FactView::of(&node.ty, |&id| TypeView::new(graph, id)),
            gvn_type: node.gvn_type.map(|id| TypeView::new(graph, id)),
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

/// What only some classes of node have. A key is missing where the class has no such thing, or the target doesn't tell.
#[derive(Serialize, JsonSchema)]
pub struct AttributesView {
    /// A projection's `_con`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub projection: Option<u32>,
    /// Of a CountedLoop: normal, pre, main or post.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<&'static str>,
    /// The index that a pre, main or post loop has noted for its main loop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main_idx: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strip_mined: Option<bool>,
    /// Of a Bool: eq, ne, lt, le, gt, ge, of, nof or never.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<&'static str>,
    /// Of a cast: regular, strong or unconditional.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dependency: Option<&'static str>,
    /// The memory slice of a load, a store or a memory Phi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias_index: Option<u32>,
    /// The Java method that a call goes to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<MethodView>,
    /// The routine of the VM that a call goes to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stub: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trap_reason: Option<String>,
    /// For each frame of its JVM state, innermost first: where among its inputs the locals, stack, monitors and
    /// scalars begin, their end, and sp, the number of the stack's slots in use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jvms_offsets: Option<Vec<BTreeMap<&'static str, u32>>>,
    /// The address of the node that its JVM state names as its map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jvms_map: Option<Address>,
    /// In register allocation, after any coalescing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live_range: Option<u32>,
    /// From the end of colouring on: its name, or `stack`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub register: Option<String>,
    /// The keys whose values are missing or incomplete because they couldn't be read, each with the reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unread: BTreeMap<&'static str, String>,
}

impl From<NodeRef<'_>> for AttributesView {
    fn from(node: NodeRef) -> Self {
        let own = node.attributes();
        let offsets = |&JvmsOffsets { locals, stack, monitors, scalars, end, sp }| {
            [
                ("locals", locals),
                ("stack", stack),
                ("monitors", monitors),
                ("scalars", scalars),
                ("end", end),
                ("sp", sp),
            ]
            .into()
        };
        AttributesView {
            projection: node.projection,
            role: own.role.map(|role| role.name()),
            main_idx: own.main_idx,
            strip_mined: own.strip_mined,
            test: own.test.map(|test| test.name()),
            dependency: own.dependency.map(|dependency| dependency.name()),
            alias_index: own.alias_index,
            target: own.target.as_deref().map(MethodView::from),
            stub: own.stub.as_deref().map(str::to_owned),
            trap_reason: own.trap_reason.as_deref().map(str::to_owned),
            jvms_offsets: (!own.jvms_offsets.is_empty()).then(|| own.jvms_offsets.iter().map(offsets).collect()),
            jvms_map: own.jvms_map.map(Address::from),
            live_range: own.live_range,
            register: own.register.as_deref().map(str::to_owned),
            unread: own.unread.iter().map(|(part, why)| (part.name(), why.to_string())).collect(),
        }
    }
}
