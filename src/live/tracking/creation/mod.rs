//! `c2-break-new`: stops where the node with an index is made.
//!
//! Every index is handed out by one of `Node`'s constructors, by `Node::clone` or by a renumbering. Breakpoints there
//! leave the hardware watchpoints to `c2-watch`, however many threads compile.

mod pending_node;
mod strategy;

use super::compilations::Compilations;
use super::hit::{Hit, Sites};
use super::{HitAction, HitReport, Tracker, WantedBreakpoints};
use crate::error::Result;
use crate::live::{LiveCompilation, MethodPattern};
use pending_node::{Outcome, PendingNode};
use strategy::BreakStrategy;

pub struct Creation {
    idx: u32,
    compilations: Compilations<CreationState>,
    sites: Sites<Site>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Site {
    /// C2 may start a method over with other options.
    Start,
    Constructor,
    Clone,
    Renumbering,
    Matching,
}

const SITES: [(&str, Site); 5] = [
    ("Compile::Init", Site::Start),
    ("Node::Node", Site::Constructor),
    ("Node::clone", Site::Clone),
    ("PhaseRenumberLive::PhaseRenumberLive", Site::Renumbering),
    ("Matcher::match", Site::Matching),
];

impl Site {
    fn makes_node(self) -> bool {
        matches!(self, Site::Constructor | Site::Clone)
    }
}

#[derive(Default)]
struct CreationState {
    /// The address of `Compile::_unique`, from the first node on.
    unique: Option<u64>,
    strategy: BreakStrategy,
    pending: Option<PendingNode>,
    has_had_index: bool,
}

impl CreationState {
    fn is_relevant_hit(&self, idx: u32, hit: &Hit, site: Option<Site>) -> bool {
        let is_relevant = |address| {
            let mut unique = [0; 4];
            let unique = hit.target.read(address, &mut unique).map(|()| u32::from_le_bytes(unique));
            unique.map_or(true, |unique| unique == idx || self.strategy.is_outdated(unique.into(), idx))
        };
        match (&self.pending, site) {
            (Some(pending), _) => pending.is_due(hit),
            (None, Some(site)) => !site.makes_node() || self.unique.is_none_or(is_relevant),
            (None, None) => self.strategy == BreakStrategy::Far(hit.breakpoint),
        }
    }

    fn count(&mut self, idx: u32, hit: &Hit, site: Option<Site>, live: &LiveCompilation) -> Result<()> {
        if site == Some(Site::Start) {
            *self = CreationState::default();
            return Ok(());
        }
        let compile = live.compile()?;
        let unique = compile.uint("_unique").map_err(|why| why.blocks("the next index"))?;
        self.unique = compile.address_of("_unique").ok();
        self.strategy = match (site, self.strategy) {
            (Some(Site::Matching), _) => BreakStrategy::Restarting(unique),
            (Some(Site::Renumbering), _) => BreakStrategy::Unknown,
            (_, strategy @ BreakStrategy::Restarting(_)) if !strategy.is_outdated(unique, idx) => strategy,
            // The matcher may still be about to start the count anew.
            (_, BreakStrategy::Unknown) if live.frame_of("Matcher::match")?.is_some() => {
                BreakStrategy::Restarting(unique)
            }
            _ => BreakStrategy::of(compile, idx).unwrap_or(BreakStrategy::Near),
        };
        self.pending = match site {
            Some(Site::Renumbering) => Some(PendingNode::by_renumbering(live)?),
            Some(Site::Constructor) if unique == u64::from(idx) => Some(PendingNode::by_constructor(hit, live)?),
            Some(Site::Clone) if unique == u64::from(idx) => Some(PendingNode::by_clone(hit, live)?),
            _ => None,
        };
        Ok(())
    }
}

impl Creation {
    /// `live` is `None` before the JVM has started.
    pub fn new(idx: u32, method: Option<MethodPattern>, live: Option<&LiveCompilation>) -> Result<Self> {
        let mut tracker = Creation { idx, compilations: Compilations::new(method), sites: Sites::NONE };
        if let Some(live) = live {
            tracker.sites = Sites::new(live.vm, SITES);
            tracker.compilations.adopt(live, |_| Ok(CreationState::default()))?;
        }
        Ok(tracker)
    }
}

impl Tracker for Creation {
    fn command(&self) -> &'static str {
        "c2-break-new"
    }

    fn describe(&self) -> String {
        format!("the creation of node {} in {}", self.idx, self.compilations.describe())
    }

    fn wanted(&self) -> WantedBreakpoints {
        let states = || self.compilations.states();
        let pending_nodes = || states().filter_map(|state| state.pending.as_ref());
        let is_counting = states().any(|state| state.strategy.breaks_in_constructors());
        let sites = self.sites.breakpoints(|site| is_counting || !site.makes_node());
        let arenas =
            states().filter_map(|state| if let BreakStrategy::Far(word) = state.strategy { Some(word) } else { None });
        WantedBreakpoints {
            code: self.compilations.breakpoints(sites.chain(pending_nodes().filter_map(PendingNode::end))),
            optional_watchpoints: pending_nodes().filter_map(PendingNode::vtable_word).chain(arenas).collect(),
            fallbacks: self.sites.breakpoints(Site::makes_node).collect(),
            ..WantedBreakpoints::default()
        }
    }

    fn is_relevant_hit(&self, hit: &Hit) -> bool {
        let is_relevant_hit = |state: &CreationState| state.is_relevant_hit(self.idx, hit, self.sites.meaning(hit));
        self.compilations.is_boundary(hit) || self.compilations.get(hit).is_some_and(is_relevant_hit)
    }

    fn on_hit(&mut self, hit: &Hit, live: &LiveCompilation, report: &mut HitReport) -> Result<HitAction> {
        if self.compilations.is_boundary(hit) {
            self.sites = Sites::new(live.vm, SITES);
            return self
                .compilations
                .cross_boundary(hit, live, |_| Ok(CreationState::default()))
                .map(|()| HitAction::Continue);
        }
        let site = self.sites.meaning(hit);
        let Some(state) = self.compilations.get_mut(hit) else { return Ok(HitAction::Continue) };
        match state.pending.take().map(|pending| pending.resume(self.idx, hit, live, report)).transpose()? {
            None => state.count(self.idx, hit, site, live)?,
            Some(Outcome::Unfinished(pending)) => state.pending = Some(pending),
            Some(Outcome::NoSuchNode) => {}
            Some(Outcome::Announced) => {
                if std::mem::replace(&mut state.has_had_index, true) {
                    report.say("another node of this compilation had that index before");
                }
                return Ok(HitAction::Stop);
            }
        }
        Ok(HitAction::Continue)
    }

    fn forget_process(&mut self) -> Result<bool> {
        self.compilations.forget();
        Ok(true)
    }
}
