//! `c2-break-new`: stops where the node with an index is made.
//!
//! Every index is handed out by one of `Node`'s constructors, by `Node::clone` or by a renumbering. Breakpoints there
//! leave the hardware watchpoints to `c2-watch`, however many threads compile.

mod birth;
mod pace;

use super::compilations::Compilations;
use super::hit::{Hit, Sites};
use super::{Needs, Report, Tracker, Verdict};
use crate::error::Result;
use crate::live::{Look, MethodPattern};
use birth::{Birth, Outcome};
use pace::Pace;

pub struct Creation {
    idx: u32,
    compilations: Compilations<Progress>,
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
struct Progress {
    /// The address of `Compile::_unique`, from the first node on.
    unique: Option<u64>,
    pace: Pace,
    birth: Option<Birth>,
    has_had_index: bool,
}

impl Progress {
    fn is_concerned(&self, idx: u32, hit: &Hit, site: Option<Site>) -> bool {
        let is_news = |address| {
            let mut unique = [0; 4];
            let unique = hit.target.read(address, &mut unique).map(|()| u32::from_le_bytes(unique));
            unique.map_or(true, |unique| unique == idx || self.pace.is_outdated(unique.into(), idx))
        };
        match (&self.birth, site) {
            (Some(birth), _) => birth.is_due(hit),
            (None, Some(site)) => !site.makes_node() || self.unique.is_none_or(is_news),
            (None, None) => self.pace == Pace::Far(hit.trap),
        }
    }

    fn count(&mut self, idx: u32, hit: &Hit, site: Option<Site>, look: &Look) -> Result<()> {
        if site == Some(Site::Start) {
            *self = Progress::default();
            return Ok(());
        }
        let compile = look.compile()?;
        let unique = compile.uint("_unique").map_err(|why| why.blocks("the next index"))?;
        self.unique = compile.address_of("_unique").ok();
        self.pace = match (site, self.pace) {
            (Some(Site::Matching), _) => Pace::Restarting(unique),
            (Some(Site::Renumbering), _) => Pace::Unknown,
            (_, pace @ Pace::Restarting(_)) if !pace.is_outdated(unique, idx) => pace,
            // The matcher may still be about to start the count anew.
            (_, Pace::Unknown) if look.frame_of("Matcher::match")?.is_some() => Pace::Restarting(unique),
            _ => Pace::of(compile, idx).unwrap_or(Pace::Near),
        };
        self.birth = match site {
            Some(Site::Renumbering) => Some(Birth::by_renumbering(look)?),
            Some(Site::Constructor) if unique == u64::from(idx) => Some(Birth::by_constructor(hit, look)?),
            Some(Site::Clone) if unique == u64::from(idx) => Some(Birth::by_clone(hit, look)?),
            _ => None,
        };
        Ok(())
    }
}

impl Creation {
    /// `look` is `None` before the JVM has started.
    pub fn new(idx: u32, method: Option<MethodPattern>, look: Option<&Look>) -> Result<Self> {
        let mut tracker = Creation { idx, compilations: Compilations::new(method), sites: Sites::NONE };
        if let Some(look) = look {
            tracker.sites = Sites::new(look.vm, SITES);
            tracker.compilations.adopt(look, Progress::default)?;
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

    fn needs(&self) -> Needs {
        let states = || self.compilations.states();
        let births = || states().filter_map(|progress| progress.birth.as_ref());
        let is_counting = states().any(|progress| progress.pace.traps_constructors());
        let sites = self.sites.traps(|site| is_counting || !site.makes_node());
        let arenas =
            states().filter_map(|progress| if let Pace::Far(word) = progress.pace { Some(word) } else { None });
        Needs {
            code: self.compilations.traps(sites.chain(births().filter_map(Birth::end))),
            spare: births().filter_map(Birth::vtable_word).chain(arenas).collect(),
            detours: self.sites.traps(Site::makes_node).collect(),
            ..Needs::default()
        }
    }

    fn is_concerned(&self, hit: &Hit) -> bool {
        let is_concerned = |progress: &Progress| progress.is_concerned(self.idx, hit, self.sites.meaning(hit));
        self.compilations.is_boundary(hit) || self.compilations.get(hit).is_some_and(is_concerned)
    }

    fn on_hit(&mut self, hit: &Hit, look: &Look, report: &mut Report) -> Result<Verdict> {
        if self.compilations.is_boundary(hit) {
            self.sites = Sites::new(look.vm, SITES);
            return self.compilations.cross_boundary(hit, look, Progress::default()).map(|()| Verdict::Continue);
        }
        let site = self.sites.meaning(hit);
        let Some(progress) = self.compilations.get_mut(hit) else { return Ok(Verdict::Continue) };
        match progress.birth.take().map(|birth| birth.go_on(self.idx, hit, look, report)).transpose()? {
            None => progress.count(self.idx, hit, site, look)?,
            Some(Outcome::Unfinished(birth)) => progress.birth = Some(birth),
            Some(Outcome::NoSuchNode) => {}
            Some(Outcome::Announced) => {
                if std::mem::replace(&mut progress.has_had_index, true) {
                    report.say("another node of this compilation had that index before");
                }
                return Ok(Verdict::Stop);
            }
        }
        Ok(Verdict::Continue)
    }

    fn forget_process(&mut self) -> bool {
        self.compilations.forget();
        true
    }
}
