//! The graph, or a part of it, for IGV, Graphviz and a browser.

mod category;
mod dot;
mod html;
mod igv;
mod igv_blocks;

pub use dot::dot;
pub use html::{html, html_of_steps};
pub use igv::{igv, igv_appended, igv_of_steps};

use std::borrow::Cow;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::node::Labels;
use super::{context, node, printable};
use crate::analysis::checks::{self, Finding, Verdict};
use crate::analysis::node_locations::NodeLocations;
use crate::model::{CompilationRef, Edge, Graph, LoopId, NodeId, NodeRef, Presence};
use category::{Category, CategoryTable};

/// Which nodes are wanted.
pub enum Part {
    Whole,
    /// Of the tree in the picture's [`NodeLocations`].
    Loop(LoopId),
    /// The first is the one that the others were chosen for.
    Nodes(Vec<NodeId>),
}

pub struct Picture<'a> {
    subject: CompilationRef<'a>,
    places: &'a NodeLocations,
    verdict: OnceLock<Verdict>,
    categories: OnceLock<CategoryTable>,
    part: Part,
}

/// An edge, from a definition to its user.
struct Wire<'g> {
    from: NodeRef<'g>,
    to: NodeRef<'g>,
    /// Unknown where a report names the user among a node's outputs, and doesn't print it.
    position: Option<usize>,
}

impl Part {
    /// `centres`, and what lies within `depth` edges of them. Root and the constants, which touch all, lead no further.
    pub fn around(graph: &Graph, centres: Vec<NodeId>, depth: u32) -> Part {
        let mut seen = FxHashSet::default();
        let mut nodes: Vec<NodeId> = centres.into_iter().filter(|&id| seen.insert(id)).collect();
        let mut done = 0;
        for step in 0..depth.min(graph.nodes.len() as u32) {
            let ring = nodes[done..].iter().map(|&id| graph.node(id));
            let ring = ring.filter(|&node| step == 0 || !(node.is("Root") || is_constant(node)));
            let next = ring.flat_map(|node| node.defs().chain(node.uses())).map(|node| node.id);
            let next: Vec<NodeId> = next.filter(|&id| seen.insert(id)).collect();
            done = nodes.len();
            nodes.extend(next);
        }
        Part::Nodes(nodes)
    }
}

impl<'a> Picture<'a> {
    pub fn new(subject: CompilationRef<'a>, places: &'a NodeLocations, part: Part) -> Self {
        Picture { subject, places, verdict: OnceLock::new(), categories: OnceLock::new(), part }
    }

    fn verdict(&self) -> &Verdict {
        self.verdict.get_or_init(|| checks::verify(self.subject))
    }

    fn categories(&self) -> &CategoryTable {
        self.categories.get_or_init(|| CategoryTable::new(self.graph()))
    }

    /// Does work that needs no verdict, while the checks run on another thread.
    fn while_verifying<T>(&self, work: impl FnOnce() -> T) -> T {
        crate::parallel::both(|| self.verdict(), work).1
    }

    fn graph(&self) -> &'a Graph {
        self.subject.graph()
    }

    /// The nodes of the part, by index.
    fn nodes(&self) -> Vec<NodeRef<'a>> {
        let graph = self.graph();
        let mut nodes: Vec<_> = match &self.part {
            Part::Whole => graph.all().collect(),
            Part::Loop(id) => self.places.nodes_in(*id).into_iter().map(|id| graph.node(id)).collect(),
            Part::Nodes(nodes) => nodes.iter().map(|&id| graph.node(id)).collect(),
        };
        nodes.sort_by_cached_key(|node| (node.old, node.idx, node.presence));
        nodes
    }

    fn title(&self) -> String {
        self.subject.thread.task().map_or("an unknown method".to_owned(), ToString::to_string)
    }

    /// The `# ` lines of the text commands, without that mark.
    fn context(&self) -> Vec<String> {
        let mut page = super::Page::default();
        context::compilation(&mut page, self.subject);
        page.take().lines().map(|line| line.trim_start_matches("# ").to_owned()).collect()
    }

    /// For each node, the findings that name it first, and so put it at fault.
    fn faults(&self) -> Vec<Vec<&Finding>> {
        let mut faults = vec![Vec::new(); self.graph().nodes.len()];
        for finding in self.verdict().findings.iter().flat_map(Finding::with_follow_ons) {
            finding.nodes.first().into_iter().for_each(|id| faults[id.position()].push(finding));
        }
        faults
    }
}

impl Wire<'_> {
    /// Whether it closes a loop, and so runs against the flow of the picture.
    fn is_back(&self) -> bool {
        let merge = if self.to.is("Phi") { self.to.input(0) } else { Some(self.to) };
        merge.is_some_and(|merge| merge.is("Root") || (merge.is("Loop") && self.position == Some(2)))
    }
}

/// The edges to `node` that its own line shows.
fn input_wires(node: NodeRef) -> impl Iterator<Item = Wire> {
    let wire = move |position| Some(Wire { from: node.input(position)?, to: node, position: Some(position) });
    (0..node.inputs.len()).filter_map(wire)
}

/// The edges to users that have no line, which only a report has.
fn unprinted_wires(graph: &Graph) -> impl Iterator<Item = Wire<'_>> {
    let is_partial = graph.is_partial();
    let all = graph.all().take_while(move |_| is_partial);
    let wires = all.flat_map(|from| from.uses().map(move |to| Wire { from, to, position: None }));
    wires.filter(|wire| wire.to.presence == Presence::Mentioned)
}

/// The edges that have both ends among `nodes`.
fn wires<'g>(graph: &'g Graph, nodes: &[NodeRef<'g>]) -> impl Iterator<Item = Wire<'g>> {
    let shown: FixedBitSet = nodes.iter().map(|node| node.id.position()).collect();
    let all = nodes.iter().flat_map(|&node| input_wires(node)).chain(unprinted_wires(graph));
    all.filter(move |wire| shown.contains(wire.from.id.position()) && shown.contains(wire.to.id.position()))
}

fn is_constant(node: NodeRef) -> bool {
    node.is("Con") || node.is_top()
}

/// `591` or `o591`
fn index(node: NodeRef) -> String {
    node::edge(node.graph, Edge::To(node.id))
}

/// HotSpot's line for a node, unless that would claim edges that are not known.
pub fn line(node: NodeRef, labels: &Labels) -> String {
    if node.presence == Presence::Mentioned {
        return format!("{node} (only mentioned)");
    }
    let mut line = String::with_capacity(128);
    node::write_line(&mut line, node, labels);
    line.trim().to_owned()
}

/// Text that means the same in XML, DOT and HTML once their own marks are escaped.
fn plain(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    // XML has no way to write these two.
    if text.is_ascii() { text } else { text.replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff").into() }
}
