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
use crate::analysis::checks;
use crate::analysis::explain::{Explanation, explain_with};
use crate::analysis::node_locations::NodeLocations;
use crate::analysis::recording::{BreakingStep, Certainty, RecordedStep, summarise, trace};
use crate::analysis::structure::Structure;
use crate::error::Result;
use crate::model::{CompilationRef, Provenance, ThreadChoice};
use crate::render::{Document, Page, explanation, json};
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
/// The browser itself keeps the page off the network.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

pub fn html(out: &mut Document, picture: &Picture) {
    let (mut writer, identities) = (Writer::new(out, false), Identities::of_one(picture.graph()));
    writer.add(picture, &identities);
    writer.finish(picture, &identities, None, None);
}

/// All steps of a recording. `last` shows the last of them, and the part that was asked for.
pub fn html_of_steps(
    out: &mut Document,
    steps: impl Iterator<Item = Result<RecordedStep>>,
    last: &Picture,
    breaking_step: impl FnOnce() -> Result<Option<BreakingStep>>,
) -> Result<()> {
    let (mut writer, mut identities) = (Writer::new(out, true), Identities::default());
    let summaries = summarise(steps.inspect(|recorded| {
        let Ok(recorded) = recorded else { return };
        writer.changes.push(ChangeData::new(recorded, &mut writer.texts));
        let subject = recorded.after.subject();
        let places = NodeLocations::of(subject.compilation);
        identities = Identities::of_step(&recorded.after);
        writer.add(&Picture::new(subject, &places, Part::Whole), &identities);
    }))?;
    let traced = trace(&summaries);
    writer.changes.iter_mut().zip(&summaries).for_each(|(change, summary)| change.complete(summary, traced.as_ref()));
    let breaking_step = if traced.is_some() { breaking_step()? } else { None };
    let traced = traced.filter(|traced| traced.certainty != Certainty::LastChanged && matches!(last.part, Part::Whole));
    let opening = traced.and_then(|it| Opening::of_breaking_step(&it, &writer.findings[it.number as usize - 1]));
    writer.finish(last, &identities, opening, breaking_step);
    Ok(())
}

/// The page's data is a list of each step's [`StepData`], and then this. A single graph is one step.
#[derive(Serialize)]
struct Data {
    title: String,
    explanation: String,
    /// Of a recording, beside its steps.
    changes: Vec<ChangeData>,
    texts: Vec<String>,
    opens_on: Opening,
}

#[derive(Serialize)]
struct StepData<'a> {
    context: Vec<String>,
    is_partial: bool,
    nodes: Changes<'a, NodeData>,
    /// The one that the commands go by.
    structure: StructureData<'a>,
    /// What `--recompute` gives, if the other is stored.
    recomputed: Option<StructureData<'a>>,
    blocks: Vec<BlockData>,
    findings: &'a [FindingData],
    verdict: String,
}

struct Writer<'o, 't> {
    out: &'o mut Document<'t>,
    /// Beside the steps so far.
    changes: Vec<ChangeData>,
    findings: Vec<Vec<FindingData>>,
    texts: Texts,
    nodes: Table<NodeData>,
    places: Table<Place>,
    recomputed_places: Table<Place>,
}

fn write_data(out: &mut Document, data: &impl Serialize) {
    // Without a `<` nothing can end the element, or begin a comment in it.
    json::append_line(data, |piece| out.push(&piece.replace('<', "\\u003c")));
}

impl<'o, 't> Writer<'o, 't> {
    fn new(out: &'o mut Document<'t>, has_steps: bool) -> Self {
        out.push(&format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"data:,\">\n\
             <title>c2scope</title>\n<style>\n{STYLE}</style>\n{BODY}\
             <script id=\"data\" type=\"application/json\">["
        ));
        Writer {
            out,
            changes: Vec::new(),
            findings: Vec::new(),
            texts: Texts::default(),
            nodes: Table::new(has_steps),
            places: Table::new(has_steps),
            recomputed_places: Table::new(has_steps),
        }
    }

    fn add(&mut self, picture: &Picture, identities: &Identities) {
        let compilation = picture.subject.compilation;
        let (structure, recomputed) = picture.while_verifying(|| {
            let structure = match picture.places.provenance {
                Provenance::Stored => Structure::stored(compilation),
                _ => Structure::recomputed(compilation),
            };
            let recomputed = structure.can_be_recomputed().then(|| Structure::recomputed(compilation));
            (structure, recomputed)
        });
        let verdict = picture.verdict();
        let findings: Vec<_> = verdict.findings.iter().map(|it| FindingData::new(it, &structure, identities)).collect();
        let step = StepData {
            context: picture.context(),
            is_partial: picture.graph().is_partial(),
            nodes: self.nodes.replace(nodes::describe(
                &structure.flow,
                picture.categories(),
                identities,
                &mut self.texts,
            )),
            structure: StructureData::new(&structure, identities, &mut self.places),
            recomputed: recomputed.as_ref().map(|it| StructureData::new(it, identities, &mut self.recomputed_places)),
            blocks: places::blocks(compilation, identities),
            findings: &findings,
            verdict: crate::render::findings::tally(verdict),
        };
        write_data(self.out, &{ step });
        self.out.push(",");
        self.findings.push(findings);
    }

    /// `picture` and `identities` are those of the last step.
    fn finish(
        self,
        picture: &Picture,
        identities: &Identities,
        opening: Option<Opening>,
        breaking_step: Option<BreakingStep>,
    ) {
        let CompilationRef { evidence, thread, .. } = picture.subject;
        let choice = ThreadChoice { given: thread.id.filter(|_| !thread.crashed), selected: None };
        let verify = |subject: CompilationRef| {
            if std::ptr::eq(subject.thread, thread) { picture.verdict().clone() } else { checks::verify(subject) }
        };
        let (explained, mut screen) =
            (explain_with(evidence, choice, verify).map(|it| Explanation { breaking_step, ..it }), Page::default());
        match &explained {
            Ok(explained) => explanation::screen(&mut screen, explained),
            Err(error) => screen.context(error),
        }
        // After a crash in another thread, `explain` is about that one's nodes.
        let is_own = |it: &&Explanation| it.thread.is_some_and(|own| std::ptr::eq(own, thread));
        let suspects = explained.as_ref().ok().filter(is_own).map_or(&[][..], |it| &it.suspects);
        let data = Data {
            title: plain(&picture.title()).into(),
            explanation: screen.take(),
            opens_on: opening.unwrap_or_else(|| Opening::of(picture, self.findings.len() - 1, identities, suspects)),
            changes: self.changes,
            texts: self.texts.into_list(),
        };
        write_data(self.out, &data);
        self.out.push(&format!("]</script>\n<script>\n\"use strict\";\n{SCRIPT}</script>\n</html>\n"));
    }
}
