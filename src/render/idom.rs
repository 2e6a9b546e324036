//! Dominator chains as `dump_idom` prints them, and a data node's placement in the words of "Bad graph detected".

use std::fmt::Display;

use super::{Page, listing, loops};
use crate::analysis::dominance_info::{DominanceInfo, PlacementRange, Relation, disagreements};
use crate::analysis::dominators::Above;
use crate::analysis::placement::Ctrl;
use crate::analysis::structure::Structure;
use crate::model::{Compilation, Edge, Graph, NodeId, NodeRef};

/// A constant can have thousands of uses. `--json` lists them all.
const MAX_REMARKS: usize = 12;

pub struct IdomText<'a> {
    pub compilation: &'a Compilation,
    pub structure: &'a Structure<'a>,
}

impl IdomText<'_> {
    fn graph(&self) -> &Graph {
        &self.compilation.graph
    }

    fn node(&self, id: NodeId) -> NodeRef<'_> {
        self.graph().node(id)
    }

    fn provenance(&self, page: &mut Page) {
        page.context(match (self.structure.is_stored(), self.graph().is_partial()) {
            (true, false) => "dominators as stored by the loop optimiser",
            (true, true) => "dominators as stored where the report prints them, else recomputed from its node lines",
            (false, _) => "dominators recomputed from the control flow",
        });
    }

    pub fn info(&self, page: &mut Page, info: &DominanceInfo) {
        self.provenance(page);
        if let Some(window) = &info.window {
            self.window(page, info, window);
            if self.bad_dominance(page, info, window) {
                return;
            }
        }
        let Some(control) = info.control.map(|id| self.node(id)) else { return };
        if !self.structure.dominators.contains(control.id) {
            let why =
                if self.graph().is_partial() { "the report doesn't hold them" } else { "Root doesn't lead to it" };
            return page.context(format_args!("{control} has no known dominators: {why}"));
        }
        if info.window.is_some() {
            page.line("");
            page.line(format_args!(
                "idoms of {} \"{control}\":",
                if info.window.as_ref().is_some_and(|window| window.ctrl.is_some()) { "ctrl" } else { "early" }
            ));
        }
        let end = info.chain.last().map_or(control, |&end| self.node(end));
        match info.break_off {
            Some(Above::Cycle(idom)) => {
                page.fault(format_args!(
                    "the stored dominators form a cycle: the idom of {end} is {}",
                    self.node(idom)
                ));
            }
            Some(_) => page.context(format_args!("the idom of {end} is not known")),
            None => {}
        }
        self.chain(page, control, &info.chain);
        if info.window.is_none() {
            self.in_loop(page, "loop", Some(control.id));
        }
        capped(page, disagreements(self.structure, info).into_iter(), |page, (id, idom)| {
            page.context(format_args!("recomputed, the idom of {} is {}", self.node(id), self.node(idom)));
        });
    }

    /// The outermost dominator comes first.
    fn chain(&self, page: &mut Page, node: NodeRef, chain: &[NodeId]) {
        let largest = || self.graph().all().map(|node| node.idx).max().unwrap_or(0);
        let width = self.compilation.unique.clone().unwrap_or_else(|_| largest()).to_string().len();
        let label_width = format!("idom[{}]:   ", chain.len().saturating_sub(1).min(999)).len();
        // HotSpot widens the column one entry early.
        let label_width = label_width + usize::from(matches!(chain.len(), 10 | 100));
        let labels = (0..chain.len()).rev().map(|at| format!("idom[{at}]:")).chain(["n:".to_owned()]);
        for (label, node) in labels.zip(chain.iter().rev().map(|&id| self.node(id)).chain([node])) {
            let label_width = label_width.max(label.len() + 3);
            page.line(format_args!("{label:label_width$}{:width$}  {}", node.idx, node.name()));
        }
    }

    fn in_loop(&self, page: &mut Page, label: impl Display, control: Option<NodeId>) {
        if let (Ok(tree), Some(id)) = (&self.structure.tree, control.and_then(|id| self.structure.loop_of(id))) {
            let how = self.structure.provenance.name();
            page.context(format_args!("{label} ({how}): {}", loops::line(self.graph(), tree.get(id), false).trim()));
        }
    }

    fn window(&self, page: &mut Page, info: &DominanceInfo, window: &PlacementRange) {
        page.context(match window.ctrl {
            Some(_) => "ctrl is stored; early is recomputed from the inputs, and LCA from the stored ctrl of the uses",
            None => "early is recomputed from the inputs, and LCA from the uses",
        });
        listing::line(page, "n: ", self.node(info.node));
        match window.ctrl {
            Some(Edge::To(ctrl)) => listing::line(page, "ctrl(n): ", self.node(ctrl)),
            Some(bad) => page.fault(format_args!("ctrl(n) is {}: not a node", super::node::edge(self.graph(), bad))),
            None => {}
        }
        let spots =
            [("early(n): ", window.early, "its control is dead"), ("LCA(n): ", window.lca, "it has no live use")];
        for (label, spot, why) in spots {
            match spot {
                Ctrl::At(id) => listing::line(page, label, self.node(id)),
                Ctrl::Nowhere => page.context(format_args!("{label}none, because {why}")),
                Ctrl::Unknown => page.context(format_args!("{label}unknown")),
            }
        }
        match window.ctrl {
            Some(ctrl) => self.in_loop(page, "loop", ctrl.node()),
            None => {
                self.in_loop(page, "loop of early", window.early.node());
                self.in_loop(page, "loop of LCA", window.lca.node());
            }
        }
        let needs = window.uses.iter().filter_map(|each| Some((each, each.spot.node()?)));
        capped(page, needs, |page, (each, at)| {
            page.context(format_args!("in({}) of {} needs it at {}", each.input, self.node(each.user), self.node(at)));
        });
    }

    /// The end of HotSpot's own report. Returns whether there was reason for it.
    fn bad_dominance(&self, page: &mut Page, info: &DominanceInfo, window: &PlacementRange) -> bool {
        let (dominators, def) = (&self.structure.dominators, self.node(info.node));
        let (early, lca) = (window.early.node().or(info.control), window.lca.node());
        let ctrl = window.ctrl.and_then(Edge::node);
        let pairs =
            [(early, ctrl, "early(n) doesn't dominate ctrl(n)"), (ctrl, lca, "ctrl(n) doesn't dominate LCA(n)")];
        for (upper, lower, complaint) in pairs.into_iter().filter(|_| window.undominated.is_empty()) {
            if upper.zip(lower).and_then(|(upper, lower)| dominators.dominates(upper, lower)) == Some(false) {
                page.fault(complaint);
            }
        }
        let meeting = early.zip(lca).and_then(|(early, lca)| Some((early, lca, dominators.common(early, lca)?)));
        if let Some((early, lca, real)) = meeting.filter(|_| !window.undominated.is_empty()) {
            let [early_step, lca_step] = [("early", early), ("(wrong) LCA", lca)].map(|(label, id)| {
                let steps = dominators.chain(id).take_while(|&each| each != real).count();
                page.line("");
                page.line(format_args!("idoms of {label} \"{}\":", self.node(id)));
                self.chain(page, self.node(id), &dominators.chain(id).skip(1).take(steps).collect::<Vec<_>>());
                steps.checked_sub(1).map(|last| format!(" (idom[{last}])")).unwrap_or_default()
            });
            let (early, lca) = (self.node(early), self.node(lca));
            page.line("");
            page.line(format_args!("Real LCA of early \"{early}\"{early_step} and wrong LCA \"{lca}\"{lca_step}:"));
            listing::line(page, "", self.node(real));
            page.line("");
        }
        capped(page, window.undominated.iter(), |page, &at| {
            page.fault(format_args!("Use {} isn't dominated by def {} ***", self.node(at).idx, def.idx));
        });
        !window.undominated.is_empty()
    }

    pub fn relation(&self, page: &mut Page, infos: [&DominanceInfo; 2], relation: &Relation) {
        self.provenance(page);
        let [first, second] = infos.map(|info| {
            let (node, control) = (self.node(info.node), info.control.map(|id| self.node(id)));
            if let Some((control, window)) = control.zip(info.window.as_ref()) {
                let which = if window.ctrl.is_some() { "stored ctrl" } else { "early control" };
                page.context(format_args!("{node} is a data node, so its {which} stands for it"));
                return control;
            }
            node
        });
        for (a, b, answer) in [(first, second, relation.first_dominates), (second, first, relation.second_dominates)] {
            match answer {
                Some(true) => page.line(format_args!("{a} dominates {b}")),
                Some(false) => page.line(format_args!("{a} does not dominate {b}")),
                None => page.line(format_args!("unknown whether {a} dominates {b}")),
            }
        }
        match relation.common {
            Some(common) => listing::line(page, "common dominator: ", self.node(common)),
            None => page.line("common dominator: unknown"),
        }
    }
}

fn capped<T>(page: &mut Page, mut items: impl Iterator<Item = T>, mut print: impl FnMut(&mut Page, T)) {
    items.by_ref().take(MAX_REMARKS).for_each(|item| print(page, item));
    if let more @ 1.. = items.count() {
        page.context(format_args!("and {more} more"));
    }
}
