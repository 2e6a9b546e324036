//! `c2-break-new`: stops where the node with an index is made.
//!
//! Every index is handed out by one of `Node`'s constructors, by `Node::clone` or by a renumbering. Breakpoints there
//! leave the hardware watchpoints to `c2-watch`, however many threads compile.

use rustc_hash::FxHashMap;

use super::compilations::Compilations;
use super::hit::{Hit, Return, Sites};
use super::{Needs, Report, Tracker, Verdict};
use crate::c2::NodeObject;
use crate::error::Result;
use crate::live::lookup::{Walk, remember_newest};
use crate::live::summary::node_name;
use crate::live::{Look, MethodPattern};
use crate::model::Frame;
use crate::render;
use crate::session::{Reference, Trap};

pub struct Creation {
    idx: u32,
    compilations: Compilations<Progress>,
    sites: Sites<Site>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Site {
    Constructor,
    Clone,
    Renumbering,
}

const SITES: [(&str, Site); 3] = [
    ("Node::Node", Site::Constructor),
    ("Node::clone", Site::Clone),
    ("PhaseRenumberLive::PhaseRenumberLive", Site::Renumbering),
];

#[derive(Default)]
struct Progress {
    /// The address of `Compile::_unique`, from the first node on.
    unique: Option<u64>,
    has_had_index: bool,
    stage: Option<Stage>,
}

enum Stage {
    Cloning {
        until: Return,
        original: u64,
        frames: Vec<Frame>,
    },
    /// Without `until`, an inlined constructor has yet to store the vtable of `class`.
    Constructing {
        until: Option<Return>,
        node: u64,
        class: String,
        is_inlined: bool,
        frames: Vec<Frame>,
    },
    Renumbering {
        until: Return,
        indices: FxHashMap<u64, u32>,
    },
}

impl Stage {
    fn trap(&self) -> Trap {
        match *self {
            Stage::Constructing { until: None, node, .. } => Trap::Write { address: node, size: 8 },
            Stage::Constructing { until: Some(until), .. }
            | Stage::Cloning { until, .. }
            | Stage::Renumbering { until, .. } => until.trap,
        }
    }

    fn is_due(&self, hit: &Hit) -> bool {
        match *self {
            // Without a watchpoint to spare, the next trap of any kind has to do.
            Stage::Constructing { until: None, .. } => true,
            Stage::Constructing { until: Some(until), .. }
            | Stage::Cloning { until, .. }
            | Stage::Renumbering { until, .. } => until.is(hit),
        }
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
        let stages = self.compilations.states().filter_map(|progress| progress.stage.as_ref()).map(Stage::trap);
        let (spare, returns): (Vec<Trap>, Vec<Trap>) = stages.partition(|trap| matches!(trap, Trap::Write { .. }));
        Needs { code: self.compilations.traps(self.sites.traps(|_| true).chain(returns)), spare, ..Needs::default() }
    }

    fn is_concerned(&self, hit: &Hit) -> bool {
        let is_next = |unique| {
            let mut value = [0; 4];
            hit.target.read(unique, &mut value).is_err() || u32::from_le_bytes(value) == self.idx
        };
        self.compilations.is_boundary(hit)
            || self.compilations.get(hit).is_some_and(|progress| match (&progress.stage, self.sites.meaning(hit)) {
                (Some(stage), _) => stage.is_due(hit),
                (None, Some(Site::Renumbering)) => true,
                (None, site) => site.is_some() && progress.unique.is_none_or(is_next),
            })
    }

    fn on_hit(&mut self, hit: &Hit, look: &Look, report: &mut Report) -> Result<Verdict> {
        if self.compilations.is_boundary(hit) {
            self.sites = Sites::new(look.vm, SITES);
            return self.compilations.cross_boundary(hit, look, Progress::default()).map(|()| Verdict::Continue);
        }
        let (idx, site) = (self.idx, self.sites.meaning(hit));
        let Some(progress) = self.compilations.get_mut(hit) else { return Ok(Verdict::Continue) };
        let Some(stage) = progress.stage.take() else {
            let compile = look.compile()?;
            progress.unique = compile.address_of("_unique").ok();
            let is_next = compile.uint("_unique").map_err(|why| why.blocks("the next index"))? == u64::from(idx);
            progress.stage = site
                .filter(|&site| is_next || site == Site::Renumbering)
                .map(|site| begin(site, hit, look))
                .transpose()?;
            return Ok(Verdict::Continue);
        };
        match stage {
            Stage::Renumbering { indices, .. } => {
                let Some(node) = look.node(Reference::Index(idx))? else { return Ok(Verdict::Continue) };
                let earlier = indices.get(&node.address).map_or("unknown".to_owned(), u32::to_string);
                announce(
                    look,
                    report,
                    node.address,
                    &format!(
                        "the renumbering has given index {idx} to an older node, whose earlier index was {earlier}"
                    ),
                    true,
                )?;
            }
            Stage::Cloning { original, frames, .. } => {
                let original = node_name(look.vm, original).map_err(|why| why.blocks("the original"))?;
                announce(
                    look,
                    report,
                    hit.result()?,
                    &format!("node {idx} is created as a clone of {original}"),
                    true,
                )?;
                report.frames(&frames);
            }
            Stage::Constructing { until, node, class, is_inlined, frames } => {
                let has_class = look.vm.polymorphic(node).is_ok_and(|object| object.is(&class));
                if !has_class && (until.is_some() || matches!(hit.trap, Trap::Write { .. })) {
                    progress.stage = Some(Stage::Constructing { until: None, node, class, is_inlined, frames });
                    return Ok(Verdict::Continue);
                }
                let rest = if is_inlined { ", and its constructor is still running" } else { "" };
                announce(
                    look,
                    report,
                    node,
                    &format!("node {idx} is created as a {class} at {node:#x}{rest}"),
                    !is_inlined,
                )?;
                report.frames(&frames);
            }
        }
        if std::mem::replace(&mut progress.has_had_index, true) {
            report.say("another node of this compilation had that index before");
        }
        Ok(Verdict::Stop)
    }

    fn forget_process(&mut self) -> bool {
        self.compilations.forget();
        true
    }
}

/// The stop waits until the node can be looked at.
fn begin(site: Site, hit: &Hit, look: &Look) -> Result<Stage> {
    let until = Return::of(look.stack()?, 0)?;
    Ok(match site {
        Site::Renumbering => {
            let nodes = Walk::new(look.compile()?, false);
            Stage::Renumbering {
                until,
                indices: nodes.filter_map(|node| Some((node.address, node.idx().ok()?))).collect(),
            }
        }
        Site::Clone => Stage::Cloning { until, original: hit.argument(0)?, frames: look.frames()? },
        Site::Constructor => {
            let (stack, frames) = (look.stack()?, look.frames()?);
            let called = constructors(look, stack.frames.iter().map(|frame| frame.function()));
            let all = constructors(look, frames.iter().map(|frame| frame.function.as_deref().unwrap_or_default()));
            let class = all.last().or(called.last()).map_or("Node", |class| class).to_owned();
            // Without lines it is not known what has been inlined.
            let is_inlined = called.last() != all.last() || frames.iter().all(|frame| frame.line.is_none());
            let until = Some(Return::of(stack, called.len().saturating_sub(1))?);
            Stage::Constructing { until, node: hit.argument(0)?, class, is_inlined, frames }
        }
    })
}

/// The classes whose constructors the innermost frames run on one object, from `Node` outwards.
fn constructors<'f>(look: &Look, functions: impl Iterator<Item = &'f str>) -> Vec<&'f str> {
    let mut classes: Vec<&str> = Vec::new();
    let class_of =
        |function: &'f str| function.split_once("::").filter(|(class, method)| class == method).map(|(class, _)| class);
    for class in functions.map(class_of).skip_while(Option::is_none).map_while(|class| class) {
        if !look.vm.layout(class).is_ok_and(|layout| layout.is(classes.last().unwrap_or(&"Node"))) {
            break;
        }
        classes.push(class);
    }
    classes
}

fn announce(look: &Look, report: &mut Report, address: u64, text: &str, is_complete: bool) -> Result<()> {
    remember_newest(look.compile()?, NodeObject::at(look.vm, address).map_err(|why| why.blocks("the new node"))?);
    let focus = if is_complete { look.model(&[address])? } else { look.summary()? };
    report.open(&focus);
    report.say(text);
    focus.graph().by_address(address).into_iter().for_each(|node| report.page.line(render::node::line(node)));
    Ok(())
}
