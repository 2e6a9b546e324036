//! Dominators and placement.

use schemars::JsonSchema;
use serde::Serialize;

use super::{EdgeView, LoopView, NodeName};
use crate::analysis::dominance_info::{DominanceInfo, PlacementRange, Relation};
use crate::analysis::placement::Ctrl;
use crate::analysis::structure::Structure;
use crate::model::{Graph, NodeId, Provenance};

#[derive(Serialize, JsonSchema)]
pub struct IdomView {
    /// Of the dominators and the loop.
    pub provenance: Provenance,
    #[serde(flatten)]
    pub info: DominanceView,
    /// Present when two nodes were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<RelationView>,
}

#[derive(Serialize, JsonSchema)]
pub struct DominanceView {
    pub node: NodeName,
    /// The node itself; for a data node its stored control, or else its early control.
    pub control: Option<NodeName>,
    /// The dominators of `control`, nearest first, up to Start.
    pub chain: Vec<DominatorView>,
    /// False if the chain breaks off before Start, or Root doesn't lead to `control`.
    pub chain_is_complete: bool,
    #[serde(rename = "loop")]
    pub in_loop: Option<LoopView>,
    /// Present for a data node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<WindowView>,
}

#[derive(Serialize, JsonSchema)]
pub struct DominatorView {
    #[serde(flatten)]
    pub node: NodeName,
    /// How it is known to be the idom of the entry before it.
    pub provenance: Option<Provenance>,
}

#[derive(Serialize, JsonSchema)]
pub struct WindowView {
    /// Stored; null where C2 holds none.
    pub ctrl: Option<EdgeView>,
    /// Recomputed from the inputs.
    pub early: SpotView,
    /// Recomputed from the uses.
    pub lca: SpotView,
    pub uses: Vec<UseView>,
    /// The controls at which the node is used, though its early control doesn't dominate them.
    pub undominated: Vec<EdgeView>,
}

/// A control node, "none" for a dead node, or "unknown".
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum SpotView {
    At(EdgeView),
    Missing(#[schemars(regex(pattern = "^(none|unknown)$"))] &'static str),
}

#[derive(Serialize, JsonSchema)]
pub struct UseView {
    pub user: EdgeView,
    pub input: usize,
    /// The control by which the value must be ready.
    pub at: SpotView,
}

/// Null means unknown.
#[derive(Serialize, JsonSchema)]
pub struct RelationView {
    pub other: DominanceView,
    pub dominates_other: Option<bool>,
    pub dominated_by_other: Option<bool>,
    pub common_dominator: Option<NodeName>,
}

impl DominanceView {
    pub fn new(structure: &Structure, info: &DominanceInfo) -> Self {
        let (graph, dominators) = (structure.flow.graph, &structure.dominators);
        let link = |(&below, &id): (&NodeId, &NodeId)| DominatorView {
            node: graph.node(id).into(),
            provenance: dominators.provenance(below),
        };
        let in_loop = structure.tree.as_ref().ok().zip(info.in_loop);
        DominanceView {
            node: graph.node(info.node).into(),
            control: info.control.map(|id| graph.node(id).into()),
            chain: info.control.iter().chain(&info.chain).zip(&info.chain).map(link).collect(),
            chain_is_complete: info.break_off.is_none() && info.control.is_some_and(|id| dominators.contains(id)),
            in_loop: in_loop.map(|(tree, id)| LoopView::new(graph, tree, tree.get(id), false)),
            placement: info.window.as_ref().map(|window| WindowView::new(graph, window)),
        }
    }
}

impl WindowView {
    fn new(graph: &Graph, window: &PlacementRange) -> Self {
        let spot = |spot| match spot {
            Ctrl::At(id) => SpotView::At(graph.node(id).into()),
            Ctrl::Nowhere => SpotView::Missing("none"),
            Ctrl::Unknown => SpotView::Missing("unknown"),
        };
        let uses = window.uses.iter();
        WindowView {
            ctrl: window.ctrl.map(|ctrl| EdgeView::new(graph, ctrl)),
            early: spot(window.early),
            lca: spot(window.lca),
            uses: uses
                .map(|each| UseView { user: graph.node(each.user).into(), input: each.input, at: spot(each.spot) })
                .collect(),
            undominated: window.undominated.iter().map(|&id| graph.node(id).into()).collect(),
        }
    }
}

impl RelationView {
    pub fn new(structure: &Structure, other: &DominanceInfo, relation: &Relation) -> Self {
        RelationView {
            other: DominanceView::new(structure, other),
            dominates_other: relation.first_dominates,
            dominated_by_other: relation.second_dominates,
            common_dominator: relation.common.map(|id| structure.flow.graph.node(id).into()),
        }
    }
}
