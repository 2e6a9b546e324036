use std::collections::BTreeMap;

use super::{Command, Context};
use crate::analysis::dump_order::dump_order;
use crate::analysis::source::NearestSafepoints;
use crate::error::{Error, Result};
use crate::live::{FieldValue, fields_at};
use crate::model::{Graph, NodeId};
use crate::render::json::{EventView, ListedNode, ListingView};
use crate::render::{self, Page, listing};
use crate::session::{Reference, Session};

const WORKLIST: &str = "worklist";
/// More nodes than this are a list, and get a line each.
const MAX_DETAILED: usize = 8;

/// Print nodes and what surrounds them, as Node::dump does
#[derive(clap::Args)]
pub struct Node {
    /// An index, an address, an expression (also of a Node_List), or `worklist` for IGVN's
    #[arg(value_name = "NODE", required = true)]
    nodes: Vec<String>,
    /// Also their inputs up to N edges away, or with -N their outputs
    #[arg(long, value_name = "±N", allow_negative_numbers = true)]
    depth: Option<i64>,
    /// Follow control nodes only, as dump_ctrl does (one edge up, unless --depth says otherwise)
    #[arg(long)]
    ctrl: bool,
    /// Show every C++ field of the node's real class
    #[arg(long)]
    fields: bool,
    /// In a recording, tell where the node was made, each change, and where it was removed
    #[arg(long, conflicts_with_all = ["depth", "ctrl", "fields"])]
    history: bool,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct NodeJson {
    #[serde(flatten)]
    listing: ListingView,
    /// With `--fields`, one entry for each node that was named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<NodeFields>,
    /// With `--history`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    history: Vec<EventView>,
}

#[derive(Clone, serde::Serialize, schemars::JsonSchema)]
struct NodeFields {
    idx: u32,
    class: String,
    fields: Vec<FieldValue>,
}

impl Command for Node {
    const NAME: &'static str = "node";
    const EXAMPLE: &'static str = "591 --depth 2";
    type Json = NodeJson;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let named = self.nodes.iter().filter(|&text| text != WORKLIST);
        let references = named.map(|text| context.references(text)).collect::<Result<Vec<_>>>()?.concat();
        if self.history {
            return history(&references, context);
        }
        let focus = context.focus_on(&references)?;
        let graph = focus.graph();
        let mut subjects = Reference::nodes(&references, graph)?;
        if self.nodes.iter().any(|text| text == WORKLIST) {
            subjects.extend(graph.worklist.as_ref().map_err(|why| why.blocks("the IGVN worklist"))?);
        }
        let (listed, safepoints) = (self.list(graph, &subjects), NearestSafepoints::find(graph));
        let fields = if self.fields { read_fields(&*context.session()?, graph, &subjects)? } else { BTreeMap::new() };
        let text = |page: &mut Page| {
            for node in listed.iter().map(|&id| graph.node(id)) {
                listing::line(page, "", node);
                if subjects.len() <= MAX_DETAILED && subjects.contains(&node.id) {
                    listing::details(page, node, safepoints.of(node));
                }
                for field in fields.get(&node.id).iter().flat_map(|node| &node.fields) {
                    let value = field.value.as_deref().unwrap_or("<unreadable>");
                    page.context(format_args!("  {}::{} = {value}", field.owner, field.name));
                }
            }
            if listed.is_empty() {
                page.context("the list is empty");
            }
        };
        let shared = focus.shared();
        let view = |&id| ListedNode::new(&shared, id, safepoints.of(graph.node(id)));
        context.answer_about(&focus, text, || NodeJson {
            listing: ListingView { nodes: listed.iter().map(view).collect() },
            fields: fields.values().cloned().collect(),
            history: Vec::new(),
        })
    }
}

fn history(references: &[Reference], context: &mut Context<Node>) -> Result<()> {
    let &[reference] = references else { return Err(Error::usage("--history takes one node")) };
    let session = context.session()?;
    let file = session.require_recording()?;
    let events = file.history(reference)?;
    context.answer_about(
        &file.focus()?,
        |page| render::recording::history(page, &events),
        || NodeJson {
            listing: ListingView { nodes: Vec::new() },
            fields: Vec::new(),
            history: events.iter().map(Into::into).collect(),
        },
    )
}

fn read_fields(session: &Session, graph: &Graph, subjects: &[NodeId]) -> Result<BTreeMap<NodeId, NodeFields>> {
    let vm = session.vm()?;
    let read = |&id| {
        let node = graph.node(id);
        let (class, fields) = fields_at(&vm, node)?;
        Ok((id, NodeFields { idx: node.idx, class, fields }))
    };
    subjects.iter().map(read).collect()
}

impl Node {
    /// Where the surroundings of two nodes overlap, a node is listed once.
    fn list(&self, graph: &Graph, subjects: &[NodeId]) -> Vec<NodeId> {
        let depth = self.depth.unwrap_or(self.ctrl.into());
        let mut seen = rustc_hash::FxHashSet::default();
        let all = subjects.iter().flat_map(|&id| dump_order(graph.node(id), depth, self.ctrl));
        all.filter(|&id| seen.insert(id)).collect()
    }
}
