//! From the moment that a node is about to get the index until it can be looked at.

use rustc_hash::FxHashMap;

use crate::c2::NodeObject;
use crate::error::Result;
use crate::live::Look;
use crate::live::lookup::{Walk, remember_newest};
use crate::live::summary::node_name;
use crate::live::tracking::Report;
use crate::live::tracking::hit::{Hit, Return};
use crate::model::Frame;
use crate::render;
use crate::session::{Reference, Trap};

pub struct Birth {
    /// `None` while an inlined constructor has yet to store its vtable.
    until: Option<Return>,
    frames: Vec<Frame>,
    way: Way,
}

enum Way {
    Constructor {
        node: u64,
        class: String,
        is_inlined: bool,
    },
    Clone {
        original: u64,
    },
    /// With each node's earlier index.
    Renumbering(FxHashMap<u64, u32>),
}

pub enum Outcome {
    Unfinished(Birth),
    Announced,
    /// The renumbering has not got as far as the index.
    NoSuchNode,
}

impl Birth {
    pub fn by_constructor(hit: &Hit, look: &Look) -> Result<Self> {
        let (stack, frames) = (look.stack()?, look.frames()?);
        let called = constructors(look, stack.frames.iter().map(|frame| frame.function()));
        let all = constructors(look, frames.iter().map(Frame::name));
        let class = all.last().or(called.last()).map_or("Node", |class| class).to_owned();
        // Without lines it is not known what has been inlined.
        let is_inlined =
            called.last() != all.last() || frames.iter().take(all.len() + 1).any(|frame| frame.line.is_none());
        let until = Some(Return::of(stack, called.len().saturating_sub(1))?);
        Ok(Birth { until, frames, way: Way::Constructor { node: hit.argument(0)?, class, is_inlined } })
    }

    pub fn by_clone(hit: &Hit, look: &Look) -> Result<Self> {
        let way = Way::Clone { original: hit.argument(0)? };
        Ok(Birth { until: Some(Return::of(look.stack()?, 0)?), frames: look.frames()?, way })
    }

    pub fn by_renumbering(look: &Look) -> Result<Self> {
        let nodes = Walk::new(look.compile()?, false);
        let way = Way::Renumbering(nodes.filter_map(|node| Some((node.address, node.idx().ok()?))).collect());
        Ok(Birth { until: Some(Return::of(look.stack()?, 0)?), frames: Vec::new(), way })
    }

    pub fn end(&self) -> Option<Trap> {
        self.until.map(|until| until.trap)
    }

    pub fn vtable_word(&self) -> Option<Trap> {
        match (self.until, &self.way) {
            (None, &Way::Constructor { node, .. }) => Some(Trap::Write { address: node, size: 8 }),
            _ => None,
        }
    }

    /// Should the vtable be stored unseen, the next trap of any kind has to do.
    pub fn is_due(&self, hit: &Hit) -> bool {
        self.until.is_none_or(|until| until.is(hit))
    }

    pub fn go_on(self, idx: u32, hit: &Hit, look: &Look, report: &mut Report) -> Result<Outcome> {
        let (address, text, is_complete) = match self.way {
            Way::Renumbering(ref indices) => {
                let Some(node) = look.node(Reference::Index(idx))? else { return Ok(Outcome::NoSuchNode) };
                let earlier = indices.get(&node.address).map_or("unknown".to_owned(), u32::to_string);
                (node.address, format!("the renumbering has given index {idx} to the node that was {earlier}"), true)
            }
            Way::Clone { original } => {
                let original = node_name(look.vm, original).map_err(|why| why.blocks("the original"))?;
                (hit.result()?, format!("node {idx} is created as a clone of {original}"), true)
            }
            Way::Constructor { node, ref class, is_inlined } => {
                let has_class = look.vm.polymorphic(node).is_ok_and(|object| object.is(class));
                let can_wait =
                    if self.until.is_some() { hit.has_free_watchpoint } else { self.vtable_word() == Some(hit.trap) };
                if !has_class && can_wait {
                    return Ok(Outcome::Unfinished(Birth { until: None, ..self }));
                }
                let kind = if class == "Node" && is_inlined { String::new() } else { format!(" with class {class}") };
                let rest = if is_inlined { "; its constructor is still running" } else { "" };
                (node, format!("node {idx} is created at {node:#x}{kind}{rest}"), !is_inlined)
            }
        };
        remember_newest(look.compile()?, NodeObject::at(look.vm, address).map_err(|why| why.blocks("the new node"))?);
        let focus = if is_complete { look.model(&[address])? } else { look.summary()? };
        report.open(&focus);
        report.say(text);
        focus.graph().by_address(address).into_iter().for_each(|node| report.page.line(render::node::line(node)));
        report.frames(&self.frames);
        Ok(Outcome::Announced)
    }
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
