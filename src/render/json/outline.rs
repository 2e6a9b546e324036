//! The answer of `dump-loop`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{EdgeView, ListedNode, LoopTreeView, SharedCompilation};
use crate::analysis::outline::{Item, Row};
use crate::model::LoopTree;

#[derive(Serialize, JsonSchema)]
pub struct DumpLoopView {
    #[serde(flatten)]
    pub tree: LoopTreeView,
    /// With `--nodes`: the control nodes, in the order of the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<Vec<ControlView>>,
}

#[derive(Serialize, JsonSchema)]
pub struct ControlView {
    /// The head of its innermost loop.
    #[serde(rename = "loop")]
    pub in_loop: EdgeView,
    pub control: ListedNode,
    /// The data nodes that have it as their stored control or, in a recomputed tree, as their early control.
    pub data: Vec<ListedNode>,
}

impl DumpLoopView {
    pub fn new(view: LoopTreeView, compilation: &SharedCompilation, tree: &LoopTree, items: Option<&[Item]>) -> Self {
        let listed = |id| ListedNode::new(compilation, id, None);
        let add = |mut controls: Vec<ControlView>, item: &Item| {
            match (item.row, controls.last_mut()) {
                (Row::Control(id), _) => {
                    let in_loop = EdgeView::new(&(**compilation).as_ref().graph, tree.get(item.in_loop).head);
                    controls.push(ControlView { in_loop, control: listed(id), data: Vec::new() });
                }
                (Row::Data(id), Some(control)) => control.data.push(listed(id)),
                _ => {}
            }
            controls
        };
        DumpLoopView { tree: view, nodes: items.map(|items| items.iter().fold(Vec::new(), add)) }
    }
}
