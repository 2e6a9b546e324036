//! Lists of nodes, each with its line.

use std::borrow::Cow;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{EdgeView, NodeView, PositionView};
use crate::analysis::search::{Outcome, Reached, Search};
use crate::model::{Compilation, NodeId, NodeRef, Presence};
use crate::render::node;

#[derive(Serialize, JsonSchema)]
pub struct ListingView {
    /// In the order of the text.
    pub nodes: Vec<ListedNode>,
}

impl ListingView {
    pub fn new(compilation: &SharedCompilation, nodes: &[NodeId]) -> Self {
        ListingView { nodes: nodes.iter().map(|&id| ListedNode::new(compilation, id, None)).collect() }
    }
}

pub type SharedCompilation = Rc<dyn AsRef<Compilation>>;

/// Becomes a view only while it is written. The views of a whole graph would take twice the graph's memory.
pub struct ListedNode {
    compilation: SharedCompilation,
    id: NodeId,
    safepoint: Option<NodeId>,
}

impl ListedNode {
    pub fn new(compilation: &SharedCompilation, id: NodeId, safepoint: Option<NodeRef>) -> Self {
        ListedNode { compilation: compilation.clone(), id, safepoint: safepoint.map(|node| node.id) }
    }
}

impl Serialize for ListedNode {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let compilation = (*self.compilation).as_ref();
        let safepoint = self.safepoint.map(|id| compilation.graph.node(id));
        ListedNodeView::new(compilation, self.id, safepoint).serialize(serializer)
    }
}

impl JsonSchema for ListedNode {
    fn schema_name() -> Cow<'static, str> {
        "ListedNode".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        ListedNodeView::json_schema(generator)
    }
}

#[derive(Serialize, JsonSchema)]
struct ListedNodeView {
    #[serde(flatten)]
    pub node: NodeView,
    /// HotSpot's line for it; null for a node that is only mentioned.
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred_source: Option<InferredSource>,
}

/// The JVM state of the nearest safepoint or call, for a node that has no position of its own.
#[derive(Serialize, JsonSchema)]
pub struct InferredSource {
    pub from: EdgeView,
    pub positions: Vec<PositionView>,
}

impl ListedNodeView {
    fn new(compilation: &Compilation, id: NodeId, safepoint: Option<NodeRef>) -> Self {
        let node = compilation.graph.node(id);
        let infer = |safepoint: NodeRef| {
            let positions = PositionView::chain(node.graph.jvm_state(safepoint.jvms?));
            Some(InferredSource { from: safepoint.into(), positions })
        };
        ListedNodeView {
            node: NodeView::new(compilation, node),
            text: (node.presence != Presence::Mentioned).then(|| node::line(node).trim().to_owned()),
            inferred_source: safepoint.and_then(infer),
        }
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct SearchView {
    /// In the order of the text. Empty if no path leads to the target.
    pub nodes: Vec<ReachedView>,
    /// How many nodes were left out because their types are not known.
    pub untyped: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct ReachedView {
    /// The edges from the start to here.
    pub distance: u32,
    /// With the option `A`, the length of the shortest path from start to target that passes here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_length: Option<u32>,
    #[serde(flatten)]
    pub node: ListedNode,
}

impl SearchView {
    pub fn new(compilation: &SharedCompilation, search: &Search, outcome: &Outcome) -> Self {
        let view = |reached: &Reached| ReachedView {
            distance: reached.distance,
            path_length: search.all_paths.then_some(reached.distance + reached.remaining),
            node: ListedNode::new(compilation, reached.id, None),
        };
        SearchView { nodes: outcome.nodes.iter().map(view).collect(), untyped: outcome.untyped }
    }
}
