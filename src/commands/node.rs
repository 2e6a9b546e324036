use super::{Command, Context};
use crate::analysis::search::surroundings;
use crate::analysis::source::Witnesses;
use crate::error::Result;
use crate::model::{Graph, NodeId};
use crate::render::json::{ListedNode, ListingView};
use crate::render::{Page, listing};
use crate::session::Reference;

const WORKLIST: &str = "worklist";
/// More nodes than this are a list, and get a line each.
const MAX_DETAILED: usize = 8;

/// Print nodes and what surrounds them, as Node::dump does
#[derive(clap::Args)]
pub struct Node {
    /// An index, an address, an expression, or `worklist` for IGVN's
    #[arg(value_name = "NODE", required = true)]
    nodes: Vec<String>,
    /// Also their inputs up to N edges away, or with -N their outputs
    #[arg(long, value_name = "±N", allow_negative_numbers = true)]
    depth: Option<i64>,
    /// Follow control nodes only, as dump_ctrl does (one edge up, unless --depth says otherwise)
    #[arg(long)]
    ctrl: bool,
}

impl Command for Node {
    const NAME: &'static str = "node";
    const EXAMPLE: &'static str = "591 --depth 2";
    type Json = ListingView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let named = self.nodes.iter().filter(|&text| text != WORKLIST);
        let references = named.map(|text| context.reference(text)).collect::<Result<Vec<_>>>()?;
        let focus = context.focus_on(&references)?;
        let graph = focus.graph();
        let mut subjects = Reference::nodes(&references, graph)?;
        if self.nodes.iter().any(|text| text == WORKLIST) {
            subjects.extend(graph.worklist.as_ref().map_err(|why| why.blocks("the IGVN worklist"))?);
        }
        let (listed, witnesses) = (self.list(graph, &subjects), Witnesses::find(graph));
        let text = |page: &mut Page| {
            for node in listed.iter().map(|&id| graph.node(id)) {
                listing::line(page, "", node);
                if subjects.len() <= MAX_DETAILED && subjects.contains(&node.id) {
                    listing::details(page, node, witnesses.of(node));
                }
            }
            if listed.is_empty() {
                page.context("the list is empty");
            }
        };
        let view = |&id| ListedNode::new(focus.compilation(), id, witnesses.of(graph.node(id)));
        context.answer_about(&focus, text, || ListingView { nodes: listed.iter().map(view).collect() })
    }
}

impl Node {
    /// Where the surroundings of two nodes overlap, a node is listed once.
    fn list(&self, graph: &Graph, subjects: &[NodeId]) -> Vec<NodeId> {
        let depth = self.depth.unwrap_or(self.ctrl.into());
        let mut seen = rustc_hash::FxHashSet::default();
        let all = subjects.iter().flat_map(|&id| surroundings(graph.node(id), depth, self.ctrl));
        all.filter(|&id| seen.insert(id)).collect()
    }
}
