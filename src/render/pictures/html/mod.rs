//! One page that holds the whole graph, and the scripts in `page/` that lay out and show a part at a time.
//!
//! Every fact is worked out here, by the code that the commands use. The scripts only choose and arrange.

mod findings;
mod nodes;
mod places;
mod tables;

use serde::Serialize;

use super::{Part, Picture, plain};
use crate::analysis::explain::explain;
use crate::analysis::structure::Structure;
use crate::model::{CompilationRef, LoopId, NodeId, Provenance, Subject, ThreadChoice};
use crate::render::{Page, explanation};
use findings::FindingData;
use nodes::NodeData;
use places::{BlockData, Place, StructureData};
use tables::{Changes, Identities, Identity, Table, Texts};

const SCRIPT: &str = concat!(
    include_str!("../page/graph.js"),
    include_str!("../page/order.js"),
    include_str!("../page/search.js"),
    include_str!("../page/parts.js"),
    include_str!("../page/folding.js"),
    include_str!("../page/scene.js"),
    include_str!("../page/layout.js"),
    include_str!("../page/routing.js"),
    include_str!("../page/drawing.js"),
    include_str!("../page/camera.js"),
    include_str!("../page/elements.js"),
    include_str!("../page/lists.js"),
    include_str!("../page/details.js"),
    include_str!("../page/view.js"),
    include_str!("../page/address.js"),
    include_str!("../page/pointer.js"),
    include_str!("../page/keyboard.js"),
    include_str!("../page/main.js"),
);
const STYLE: &str = concat!(include_str!("../page/panels.css"), include_str!("../page/picture.css"));
const BODY: &str = include_str!("../page/body.html");
/// The browser itself keeps the page off the network.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

pub fn html(picture: &Picture) -> String {
    let mut writer = Writer::default();
    let identities = Identities::of_one(picture.graph());
    writer.add(picture, &identities);
    writer.open_on(picture, &identities);
    writer.finish(picture.subject)
}

#[derive(Serialize)]
struct Data {
    title: String,
    explanation: String,
    /// A single graph is one step.
    steps: Vec<StepData>,
    texts: Vec<String>,
    opens_on: Opening,
}

#[derive(Serialize)]
struct StepData {
    context: Vec<String>,
    is_partial: bool,
    nodes: Changes<NodeData>,
    /// The one that the commands go by.
    structure: StructureData,
    /// What `--recompute` gives, if the other is stored.
    recomputed: Option<StructureData>,
    blocks: Vec<BlockData>,
    findings: Vec<FindingData>,
    verdict: String,
}

#[derive(Default, Serialize)]
struct Opening {
    step: usize,
    /// `all`, `chosen`, `loop`, `node` or `finding`
    part: &'static str,
    /// The position of the loop or the finding.
    position: usize,
    node: Option<Identity>,
    chosen: Vec<Identity>,
}

#[derive(Default)]
struct Writer {
    steps: Vec<StepData>,
    opening: Opening,
    texts: Texts,
    nodes: Table<NodeData>,
    places: Table<Place>,
    recomputed_places: Table<Place>,
}

impl Writer {
    fn add(&mut self, picture: &Picture, identities: &Identities) {
        let (compilation, verdict) = (picture.subject.compilation, &picture.verdict);
        let structure = match picture.places.provenance {
            Provenance::Stored => Structure::stored(compilation),
            _ => Structure::recomputed(compilation),
        };
        let recomputed = structure.can_be_recomputed().then(|| Structure::recomputed(compilation));
        let finding = |finding| FindingData::new(finding, &structure, identities);
        self.steps.push(StepData {
            context: picture.context(),
            is_partial: picture.graph().is_partial(),
            nodes: self.nodes.replace(nodes::describe(&structure.flow, identities, &mut self.texts)),
            structure: StructureData::new(&structure, identities, &mut self.places),
            recomputed: recomputed.map(|it| StructureData::new(&it, identities, &mut self.recomputed_places)),
            blocks: places::blocks(compilation, identities),
            findings: verdict.findings.iter().map(finding).collect(),
            verdict: crate::render::findings::tally(verdict),
        });
    }

    /// Makes the page open on the step that was added last: on what was asked for, or else the first error, what the
    /// innermost frame works on, or the deepest loop.
    fn open_on(&mut self, picture: &Picture, identities: &Identities) {
        let Picture { subject: CompilationRef { evidence, thread, compilation }, places, verdict, part } = picture;
        let step = self.steps.len() - 1;
        let on = |part, position, node: Option<NodeId>| Opening {
            step,
            part,
            position,
            node: node.map(|id| identities.of(id)),
            chosen: Vec::new(),
        };
        let tree = places.tree.as_ref().ok();
        let on_loop = |id: LoopId| on("loop", id.position(), tree.and_then(|tree| tree.get(id).head.node()));
        let crash = evidence.crash.as_ref().filter(|_| thread.crashed);
        let frames = crash.iter().flat_map(|crash| &crash.frames).chain(&thread.frames);
        let is_place = |each: &Subject| each.node().is_some() || matches!(each, Subject::Loop(id) if id.position() > 0);
        let subject = frames.flat_map(|frame| &frame.variables).map(|each| each.value).find(is_place);
        let deepest = tree
            .and_then(|tree| (0..tree.loops.len()).rev().map(LoopId::at).max_by_key(|&id| tree.enclosing(id).count()));
        let has_members = |id: &LoopId| id.position() > 0 && !places.nodes_in(*id).is_empty();
        self.opening = match (part, verdict.errors().next(), subject, deepest.filter(has_members)) {
            (Part::Loop(id), ..) => on_loop(*id),
            (Part::Nodes(nodes), ..) => {
                Opening { chosen: identities.all(nodes), ..on("chosen", 0, nodes.first().copied()) }
            }
            (_, Some(error), ..) if !error.nodes.is_empty() => on("finding", 0, Some(error.nodes[0])),
            (.., Some(Subject::Node(id)), _) => on("node", 0, Some(id)),
            (.., Some(Subject::Loop(id)), _) if compilation.loops.is_ok() && has_members(&id) => on_loop(id),
            (.., Some(id)) => on_loop(id),
            _ => on("all", 0, None),
        };
    }

    fn finish(self, subject: CompilationRef) -> String {
        let data = Data {
            title: plain(&super::title(subject)),
            explanation: explain_screen(subject),
            steps: self.steps,
            texts: self.texts.into_list(),
            opens_on: self.opening,
        };
        // Without a `<` nothing can end the element, or begin a comment in it.
        let data = serde_json::to_string(&data).expect("it is plain data").replace('<', "\\u003c");
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"data:,\">\n\
             <title>c2scope</title>\n<style>\n{STYLE}</style>\n{BODY}\
             <script id=\"data\" type=\"application/json\">{data}</script>\n\
             <script>\n\"use strict\";\n{SCRIPT}</script>\n</html>\n"
        )
    }
}

fn explain_screen(CompilationRef { evidence, thread, .. }: CompilationRef) -> String {
    let mut page = Page::default();
    match explain(evidence, ThreadChoice { given: thread.id.filter(|_| !thread.crashed), selected: None }) {
        Ok(explained) => explanation::screen(&mut page, &explained),
        Err(error) => page.context(error),
    }
    page.take()
}
