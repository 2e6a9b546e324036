//! Says how a watched fact has changed.

use std::sync::Arc;

use super::property::{Property, Reading};
use crate::c2::type_text;
use crate::error::Result;
use crate::hotspot::Stack;
use crate::live::LiveCompilation;
use crate::live::tracking::HitReport;
use crate::model::{Edge, Graph, NodeRef};
use crate::render::node::line;
use crate::session::Breakpoint;

/// The code that made a change.
pub struct Writer {
    pub stack: Stack,
    /// The watchpoint that has fired, and all that were set. `None` for a call that was seen from entry to return.
    pub write: Option<(Breakpoint, Vec<Breakpoint>)>,
}

pub struct Change<'r> {
    pub property: Property,
    pub node: u64,
    pub before: &'r Reading,
    pub now: &'r Reading,
}

fn name(graph: &Graph, address: u64) -> String {
    match graph.by_address(address) {
        Some(node) => node.to_string(),
        None if address == 0 => "null".to_owned(),
        None => format!("{address:#x}, which is no node now,"),
    }
}

impl Change<'_> {
    fn is_watched(&self, position: usize) -> bool {
        self.property == Property::Inputs || self.property == Property::Input(position)
    }

    fn changed_inputs(&self) -> impl Iterator<Item = usize> {
        let positions = 0..self.before.values.len().max(self.now.values.len());
        positions.filter(|&at| self.is_watched(at) && self.before.value(at) != self.now.value(at))
    }

    pub fn cuts_an_input(&self) -> bool {
        self.changed_inputs().any(|position| position < self.now.req && self.now.value(position) == 0)
    }

    /// With too few watchpoints, one that fires may bring an older change to light.
    fn has_seen(&self, writer: &Writer, position: usize) -> bool {
        let is_watched =
            |watched: &[Breakpoint]| position >= self.before.req || watched.contains(&self.before.slot(position));
        writer.write.as_ref().is_none_or(|(_, watched)| is_watched(watched))
    }

    pub fn is_explained_by(&self, writer: &Writer) -> bool {
        let is_own = |word| self.before.watchpoints.contains(word) || self.before.optional_watchpoints.contains(word);
        let has_seen_some = !self.property.is_of_inputs()
            || self.before.req != self.now.req
            || self.changed_inputs().any(|position| self.has_seen(writer, position));
        has_seen_some && writer.write.as_ref().is_none_or(|(word, _)| is_own(word))
    }

    pub fn report(&self, live: &LiveCompilation, writer: Option<&Writer>, report: &mut HitReport) -> Result<()> {
        let others = [self.before, self.now].into_iter().flat_map(|reading| &reading.values);
        let nodes: Vec<u64> = others.copied().filter(|_| self.property != Property::Type).chain([self.node]).collect();
        let focus = live.model(&nodes)?;
        report.open(&focus);
        let position = focus.position;
        let compilation = Arc::unwrap_or_clone(focus.evidence).threads.swap_remove(position).compilation;
        let mut graph = compilation.map(|compilation| compilation.graph).unwrap_or_default();
        match self.property {
            Property::Input(_) | Property::Inputs => self.of_inputs(&mut graph, writer, report),
            Property::Ctrl | Property::Idom => {
                self.headline(&graph, &self.property.to_string(), 0, "", report);
                for (label, reading) in [("old", self.before), ("new", self.now)] {
                    labelled(label, graph.by_address(reading.value(0)), report);
                }
            }
            Property::Type => self.of_type(live, &graph, report),
        }
        Ok(())
    }

    fn headline(&self, graph: &Graph, what: &str, position: usize, when: &str, report: &mut HitReport) {
        let [node, old, new] =
            [self.node, self.before.value(position), self.now.value(position)].map(|at| name(graph, at));
        report.say(format_args!("{what} of {node} has changed from {old} to {new}{when}"));
    }

    fn of_inputs(&self, graph: &mut Graph, writer: Option<&Writer>, report: &mut HitReport) {
        let (before, now) = (self.before, self.now);
        let is_watched = |position| self.is_watched(position);
        if self.property == Property::Inputs && before.req != now.req {
            report.say(format_args!(
                "req() of {} has changed from {} to {}",
                name(graph, self.node),
                before.req,
                now.req
            ));
        }
        for position in self.changed_inputs() {
            let is_older = writer.is_some_and(|writer| !self.has_seen(writer, position));
            let when = if is_older { ", unseen and shortly before these frames" } else { "" };
            self.headline(graph, &format!("in({position})"), position, when, report);
        }
        let Some(id) = graph.by_address(self.node).map(|node| node.id) else { return };
        let new_line = line(graph.node(id));
        // The inputs that are not watched may have changed long ago, unless they have just been shifted.
        let is_shifted = before.req != now.req && (0..before.req).any(is_watched);
        let old_input = |position: usize| {
            let address = if is_watched(position) || is_shifted { before } else { now }.value(position);
            graph
                .by_address(address)
                .map_or(if address == 0 { Edge::Null } else { Edge::Wild(address) }, |node| Edge::To(node.id))
        };
        let inputs = (0..before.values.len()).map(old_input).collect();
        let node = &mut graph.nodes[id.position()];
        (node.inputs, node.req) = (inputs, before.req as u32);
        labelled("old", Some(graph.node(id)), report);
        report.page.line(format_args!("new: {new_line}"));
    }

    fn of_type(&self, live: &LiveCompilation, graph: &Graph, report: &mut HitReport) {
        for (position, whose) in ["the type that GVN holds for", "the own type of"].into_iter().enumerate() {
            let [old, new] = [self.before, self.now].map(|reading| reading.value(position));
            let text = |address| match address {
                0 => "none".to_owned(),
                _ => type_text(live.vm, address).map_or_else(|why| format!("unknown ({why})"), |text| text.to_string()),
            };
            if old != new {
                report.say(format_args!("{whose} {} has changed", name(graph, self.node)));
                report.page.line(format_args!("old: {}", text(old)));
                report.page.line(format_args!("new: {}", text(new)));
            }
        }
        graph.by_address(self.node).into_iter().for_each(|node| report.page.line(line(node)));
    }
}

fn labelled(label: &str, node: Option<NodeRef>, report: &mut HitReport) {
    node.into_iter().for_each(|node| report.page.line(format_args!("{label}: {}", line(node))));
}
