//! One page that holds the whole graph, a layout engine, and the scripts in `page/` that show a part at a time.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Category, Part, Picture, index, line, order, plain, wires};
use crate::analysis::checks::{Finding, Severity};
use crate::model::{CompilationRef, LoopId, NodeId, NodeRef, Presence, Subject};
use crate::render::{findings, loops};

const LAYOUT_ENGINE: &str = include_str!(concat!(env!("OUT_DIR"), "/layout.js"));
const SCRIPT: &str = concat!(
    include_str!("page/parts.js"),
    include_str!("page/drawing.js"),
    include_str!("page/panels.js"),
    include_str!("page/main.js"),
);
const STYLE: &str = include_str!("page/style.css");
const BODY: &str = include_str!("page/body.html");
/// The browser itself keeps the page off the network.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

pub fn html(picture: &Picture) -> String {
    // Without a `<` nothing can end the element, or begin a comment in it.
    let data = serde_json::to_string(&Writer::new(picture).data()).expect("it is plain data").replace('<', "\\u003c");
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>c2scope</title>\n<style>\n{STYLE}</style>\n{BODY}\
         <script id=\"data\" type=\"application/json\">{data}</script>\n\
         <script>\n{LAYOUT_ENGINE}</script>\n<script>\n\"use strict\";\n{SCRIPT}</script>\n</html>\n"
    )
}

/// A node is named by its position in `nodes`, a loop by its position in `loops`.
#[derive(Serialize)]
struct Data {
    title: String,
    context: Vec<String>,
    nodes: Vec<NodeData>,
    /// From, to, the input's position, what flows, and whether it closes a loop.
    edges: Vec<(usize, usize, Option<usize>, &'static str, bool)>,
    loops: Vec<LoopData>,
    loops_are: String,
    dominators_are: String,
    findings: Vec<FindingData>,
    verdict: String,
    chosen: Option<Vec<usize>>,
    opens_on: Opening,
}

#[derive(Serialize)]
struct NodeData {
    /// Its index, made unique, for links.
    key: String,
    class: String,
    category: &'static str,
    presence: &'static str,
    is_cfg: bool,
    is_constant: bool,
    spec: String,
    line: String,
    facts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ctrl: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idom: Option<usize>,
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    in_loop: Option<usize>,
}

#[derive(Serialize)]
struct LoopData {
    key: String,
    depth: usize,
    text: String,
}

#[derive(Serialize)]
struct FindingData {
    check: &'static str,
    severity: &'static str,
    message: String,
    nodes: Vec<usize>,
    exhibits: Vec<usize>,
}

#[derive(Serialize)]
struct Opening {
    part: String,
    node: Option<usize>,
}

struct Writer<'p> {
    picture: &'p Picture<'p>,
    nodes: Vec<NodeRef<'p>>,
    /// By node id: its position in `nodes`, and its key.
    positions: Vec<usize>,
    keys: Vec<String>,
    loops: Vec<LoopData>,
}

/// `name`, or for a second holder of it `name.1`.
fn unique_key(taken: &mut FxHashSet<String>, name: String) -> String {
    let key = if taken.contains(&name) { format!("{name}.{}", taken.len()) } else { name };
    taken.insert(key.clone());
    key
}

impl<'p> Writer<'p> {
    fn new(picture: &'p Picture<'p>) -> Self {
        let graph = picture.graph();
        let nodes = order::by_control_flow(graph, picture.places);
        let (mut positions, mut keys) = (vec![0; nodes.len()], vec![String::new(); nodes.len()]);
        nodes.iter().enumerate().for_each(|(position, node)| positions[node.id.position()] = position);
        let (mut most_current_first, mut taken) = (nodes.clone(), FxHashSet::default());
        most_current_first.sort_by_key(|node| node.presence);
        most_current_first.iter().for_each(|&node| keys[node.id.position()] = unique_key(&mut taken, index(node)));
        let (mut loops, mut taken) = (Vec::<LoopData>::new(), FxHashSet::default());
        for each in picture.places.tree.iter().flat_map(|tree| &tree.loops) {
            loops.push(LoopData {
                key: unique_key(&mut taken, graph.follow(each.head).map_or("unknown".to_owned(), index)),
                depth: each.parent.map_or(0, |parent| loops[parent.position()].depth + 1),
                text: plain(loops::line(graph, each, false).trim().trim_start_matches("Loop: ")),
            });
        }
        Writer { picture, nodes, positions, keys, loops }
    }

    fn at(&self, id: NodeId) -> usize {
        self.positions[id.position()]
    }

    fn data(self) -> Data {
        let Picture { places, verdict, part, .. } = self.picture;
        let edges = wires(&self.nodes).into_iter().map(|wire| {
            (self.at(wire.from.id), self.at(wire.to.id), wire.position, wire.category().name(), wire.is_back())
        });
        Data {
            title: plain(&self.picture.title()),
            context: self.picture.context(),
            nodes: self.nodes.iter().map(|&node| self.node(node)).collect(),
            edges: edges.collect(),
            loops_are: places.tree.as_ref().map_or_else(ToString::to_string, |_| places.provenance.name().to_owned()),
            dominators_are: places.provenance.name().to_owned(),
            findings: verdict.findings.iter().map(|finding| self.finding(finding)).collect(),
            verdict: findings::tally(verdict),
            chosen: match part {
                Part::Nodes(nodes) => Some(nodes.iter().map(|&id| self.at(id)).collect()),
                Part::Whole | Part::Loop(_) => None,
            },
            opens_on: self.opening(),
            loops: self.loops,
        }
    }

    fn node(&self, node: NodeRef) -> NodeData {
        let (graph, places) = (node.graph, self.picture.places);
        let control = places.control(node.id);
        let facts = [
            (node.presence != Presence::Live).then(|| format!("This node is {}.", node.presence.name())),
            node.damage.as_ref().map(|why| format!("Its edges are incomplete: {why}")),
            node.bottom_type().map(|ty| format!("Type: {}", ty.text)),
            node.gvn_type.filter(|&id| node.ty != Ok(id)).map(|id| format!("GVN's type: {}", graph.ty(id).text)),
            control
                .filter(|&id| id != node.id)
                .map(|id| format!("Control ({}): {}", places.provenance.name(), graph.node(id))),
            node.jvms.map(|id| format!("JVM state: {}", graph.jvm_state(id).text)),
        ];
        NodeData {
            key: self.keys[node.id.position()].clone(),
            class: plain(node.name()),
            category: Category::of(node).name(),
            presence: node.presence.name(),
            is_cfg: node.is_cfg,
            is_constant: order::is_constant(node),
            spec: plain(node.spec.as_str().trim()),
            line: plain(&line(node)),
            facts: facts.iter().flatten().map(|fact| plain(fact)).collect(),
            ctrl: control.map(|id| self.at(id)),
            idom: places.dominators.idom(node.id).map(|id| self.at(id)),
            in_loop: places.loop_of(node.id).map(LoopId::position),
        }
    }

    fn finding(&self, finding: &Finding) -> FindingData {
        let (severity, message) = match &finding.severity {
            Severity::Error => ("error", finding.message.clone()),
            Severity::InFlux(reason) => ("note", format!("{} (in flux: {reason})", finding.message)),
        };
        FindingData {
            check: finding.check,
            severity,
            message: plain(&message),
            nodes: finding.nodes.iter().map(|&id| self.at(id)).collect(),
            exhibits: finding.exhibits.iter().map(|exhibit| self.at(exhibit.node)).collect(),
        }
    }

    /// What was asked for, or else the first error, what the innermost frame works on, or the deepest loop.
    fn opening(&self) -> Opening {
        let Picture { subject: CompilationRef { evidence, thread, compilation }, places, verdict, part } = self.picture;
        let on = |part: String, node: Option<NodeId>| Opening { part, node: node.map(|id| self.at(id)) };
        let on_loop = |id: LoopId| {
            let head = places.tree.as_ref().ok().and_then(|tree| tree.get(id).head.node());
            on(format!("loop:{}", self.loops[id.position()].key), head)
        };
        let crash = evidence.crash.as_ref().filter(|_| thread.crashed);
        let frames = crash.iter().flat_map(|crash| &crash.frames).chain(&thread.frames);
        let is_place = |each: &Subject| each.node().is_some() || matches!(each, Subject::Loop(id) if id.position() > 0);
        let subject = frames.flat_map(|frame| &frame.variables).map(|each| each.value).find(is_place);
        let deepest = (0..self.loops.len()).rev().max_by_key(|&position| self.loops[position].depth);
        let has_members = |id: &LoopId| id.position() > 0 && !places.nodes_in(*id).is_empty();
        match (part, verdict.errors().next(), subject, deepest.map(LoopId::at).filter(has_members)) {
            (Part::Loop(id), ..) => on_loop(*id),
            (Part::Nodes(nodes), ..) => on("chosen".to_owned(), nodes.first().copied()),
            (_, Some(error), ..) if !error.nodes.is_empty() => on("finding:0".to_owned(), Some(error.nodes[0])),
            (.., Some(Subject::Node(id)), _) => on(format!("node:{}", self.keys[id.position()]), Some(id)),
            (.., Some(Subject::Loop(id)), _) if compilation.loops.is_ok() && has_members(&id) => on_loop(id),
            (.., Some(id)) => on_loop(id),
            _ => on("all".to_owned(), None),
        }
    }
}
