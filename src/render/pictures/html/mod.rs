//! One page that holds the whole graph, and the scripts in `page/` that lay out and show a part at a time.
//!
//! Every fact is worked out here, by the code that the commands use. The scripts only choose and arrange.

mod findings;
mod nodes;
mod opening;
mod places;
mod steps;
mod tables;

use serde::Serialize;

use super::{Part, Picture, plain};
use crate::analysis::explain::{Explanation, explain};
use crate::analysis::node_locations::NodeLocations;
use crate::analysis::recording::{BreakingStep, Certainty, RecordedStep, summarise, trace};
use crate::analysis::structure::Structure;
use crate::error::Result;
use crate::model::{CompilationRef, Provenance, ThreadChoice};
use crate::render::{Page, explanation};
use findings::FindingData;
use nodes::NodeData;
use opening::Opening;
use places::{BlockData, Place, StructureData};
use steps::ChangeData;
use tables::{Changes, Identities, Table, Texts};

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
const AMPLE_BYTES_A_NODE: usize = 1024;
/// The browser itself keeps the page off the network.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

pub fn html(picture: &Picture) -> String {
    let (mut writer, identities) = (Writer::default(), Identities::of_one(picture.graph()));
    writer.add(picture, &identities, None);
    writer.finish(picture, &identities, None, None)
}

/// All steps of a recording. `last` shows the last of them, and the part that was asked for.
pub fn html_of_steps(
    steps: impl Iterator<Item = Result<RecordedStep>>,
    last: &Picture,
    breaking_step: impl FnOnce() -> Result<Option<BreakingStep>>,
) -> Result<String> {
    let (mut writer, mut identities) = (Writer::default(), Identities::default());
    let summaries = summarise(steps.inspect(|recorded| {
        let Ok(recorded) = recorded else { return };
        let (subject, change) = (recorded.after.subject(), ChangeData::new(recorded, &mut writer.texts));
        let places = NodeLocations::of(subject.compilation);
        identities = Identities::of_step(&recorded.after);
        writer.add(&Picture::new(subject, &places, Part::Whole), &identities, Some(change));
    }))?;
    let traced = trace(&summaries);
    let changes = writer.steps.iter_mut().filter_map(|step| step.change.as_mut());
    changes.zip(&summaries).for_each(|(change, summary)| change.complete(summary, traced.as_ref()));
    let breaking_step = if traced.is_some() { breaking_step()? } else { None };
    let traced = traced.filter(|traced| traced.certainty != Certainty::LastChanged && matches!(last.part, Part::Whole));
    let opening = traced.and_then(|it| Opening::of_breaking_step(&it, &writer.steps[it.number as usize - 1].findings));
    Ok(writer.finish(last, &identities, opening, breaking_step))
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
    change: Option<ChangeData>,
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

#[derive(Default)]
struct Writer {
    steps: Vec<StepData>,
    texts: Texts,
    nodes: Table<NodeData>,
    places: Table<Place>,
    recomputed_places: Table<Place>,
}

impl Writer {
    fn add(&mut self, picture: &Picture, identities: &Identities, change: Option<ChangeData>) {
        let (compilation, verdict) = (picture.subject.compilation, &picture.verdict);
        let structure = match picture.places.provenance {
            Provenance::Stored => Structure::stored(compilation),
            _ => Structure::recomputed(compilation),
        };
        let recomputed = structure.can_be_recomputed().then(|| Structure::recomputed(compilation));
        let finding = |finding| FindingData::new(finding, &structure, identities);
        self.steps.push(StepData {
            change,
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

    /// `picture` and `identities` are those of the last step.
    fn finish(
        self,
        picture: &Picture,
        identities: &Identities,
        opening: Option<Opening>,
        breaking_step: Option<BreakingStep>,
    ) -> String {
        let CompilationRef { evidence, thread, .. } = picture.subject;
        let choice = ThreadChoice { given: thread.id.filter(|_| !thread.crashed), selected: None };
        let (explained, mut screen) =
            (explain(evidence, choice).map(|it| Explanation { breaking_step, ..it }), Page::default());
        match &explained {
            Ok(explained) => explanation::screen(&mut screen, explained),
            Err(error) => screen.context(error),
        }
        // After a crash in another thread, `explain` is about that one's nodes.
        let is_own = |it: &&Explanation| it.thread.is_some_and(|own| std::ptr::eq(own, thread));
        let suspects = explained.as_ref().ok().filter(is_own).map_or(&[][..], |it| &it.suspects);
        let data = Data {
            title: plain(&picture.title()),
            explanation: screen.take(),
            opens_on: opening.unwrap_or_else(|| Opening::of(picture, self.steps.len() - 1, identities, suspects)),
            steps: self.steps,
            texts: self.texts.into_list(),
        };
        let mut html = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"data:,\">\n\
             <title>c2scope</title>\n<style>\n{STYLE}</style>\n{BODY}\
             <script id=\"data\" type=\"application/json\">"
        );
        // Growing would hold it twice, and what stays unused takes no memory.
        html.reserve(AMPLE_BYTES_A_NODE * picture.graph().nodes.len());
        // Without a `<` nothing can end the element, or begin a comment in it.
        let append = |piece: &str| {
            html.push_str(&piece.replace('<', "\\u003c"));
            Ok(())
        };
        crate::render::json::write_line(&data, append).expect("it is plain data");
        html + &format!("</script>\n<script>\n\"use strict\";\n{SCRIPT}</script>\n</html>\n")
    }
}
