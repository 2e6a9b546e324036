//! `c2-watch`: follows one fact of one node, wherever C2 moves it, until the node or its table is gone.

mod aspect;
mod change;
mod sites;
mod start;

use std::ops::Range;

pub use aspect::Aspect;

use super::hit::{Hit, Return, Sites};
use super::{Needs, RECLAIMABLE, Report, Tracker, Verdict};
use crate::c2::{NodeObject, frames_with_lines};
use crate::error::Result;
use crate::hotspot::{Arena, Object, Stack};
use crate::live::Look;
use crate::live::lookup::Walk;
use crate::live::summary::node_name;
use crate::model::Fact;
use crate::session::Trap;
use aspect::{Reading, Table, read_death};
use change::{Change, Witness};
use sites::Site;

pub struct Watch {
    aspect: Aspect,
    node: u64,
    idx: u32,
    /// `591 CastII`
    name: String,
    stack: Range<u64>,
    /// `thread 4711: Foo::bar`
    compilation: String,
    table: Table,
    reading: Reading,
    /// The word that will show the node's death.
    death: Option<Trap>,
    /// One of the newest nodes is destructed without an entry in the list of dead ones.
    may_vanish: bool,
    sites: Sites<Site>,
    awaited: Vec<(Return, Moment)>,
}

/// What it means that a call has returned.
enum Moment {
    CompilationOver,
    RoundOver,
    DominatorsBuilt,
    Renumbered,
    Matched,
    TypesMoved {
        count: u64,
    },
    /// A change that takes several writes is complete.
    Settled(Witness),
}

fn needed<T>(fact: Fact<T>) -> Result<T> {
    fact.map_err(|why| why.blocks("the watched fact"))
}

impl Watch {
    /// Returns whether the function is running.
    fn await_return(&mut self, look: &Look, function: &str, moment: Moment) -> Result<bool> {
        let Some(position) = look.frame_of(function)? else { return Ok(false) };
        self.awaited.push((Return::of(look.stack()?, position)?, moment));
        Ok(true)
    }

    fn awaits(&self, is_it: impl Fn(&Moment) -> bool) -> bool {
        self.awaited.iter().any(|(_, moment)| is_it(moment))
    }

    /// Indices or arrays are in flux, so that nothing read now would be true.
    fn is_suspended(&self) -> bool {
        self.awaits(|moment| matches!(moment, Moment::Renumbered | Moment::Settled(_) | Moment::TypesMoved { .. }))
    }

    fn waits_for_round(&self) -> bool {
        matches!(self.aspect, Aspect::Ctrl | Aspect::Idom) && self.table == Table::None
    }

    /// Starts to follow the tables of the running round of loop optimisation, if they are built.
    fn join_round(&mut self, look: &Look) -> Result<()> {
        let is_early = look.stack()?.frames.iter().any(|frame| sites::BEFORE_DOMINATORS.contains(&frame.function()));
        if let Some(phase) = look.loop_phase().ok().filter(|phase| !is_early && !phase.is_verify_only()) {
            self.table = Table::OfLoopPhase(phase.0.address);
            self.await_return(look, sites::ROUND, Moment::RoundOver)?;
        }
        Ok(())
    }

    fn object<'v>(&self, look: &Look<'v>) -> Result<NodeObject<'v>> {
        NodeObject::at(look.vm, self.node).map_err(|why| why.blocks("the node"))
    }

    fn is_dead(&mut self, look: &Look) -> Result<bool> {
        // Meanwhile the list is about other indices.
        if self.awaits(|moment| matches!(moment, Moment::Matched | Moment::Renumbered)) {
            self.death = None;
            return Ok(false);
        }
        let compile = look.compile()?;
        let death = read_death(compile, self.idx).ok();
        self.may_vanish = compile.uint("_unique").is_ok_and(|unique| unique <= u64::from(self.idx) + RECLAIMABLE);
        self.death = death.map(|(_, word)| word);
        Ok(death.is_some_and(|(is_dead, _)| is_dead))
    }

    fn end(&self, why: &str, report: &mut Report) -> Verdict {
        report.say(format_args!("ends, because {why}"));
        Verdict::End
    }

    fn died(&self, look: &Look, killer: Option<&Stack>, report: &mut Report) -> Result<Verdict> {
        report.open(&look.summary()?);
        let verdict = self.end(&format!("{} has died", self.name), report);
        report_frames(look, killer, report).map(|()| verdict)
    }

    /// Reads the fact anew. Without a `witness` it has changed unseen, if at all.
    fn compare(&mut self, look: &Look, witness: Option<Witness>, report: &mut Report) -> Result<Verdict> {
        let written = witness.as_ref().and_then(|witness| Some(witness.write.as_ref()?.0));
        let is_about_death = written.is_some() && written == self.death;
        if self.is_dead(look)? {
            return self.died(look, witness.as_ref().filter(|_| is_about_death).map(|witness| &witness.stack), report);
        }
        let now = needed(self.aspect.read(self.object(look)?, self.table))?;
        let before = std::mem::replace(&mut self.reading, now);
        if !self.aspect.differs(&before, &self.reading) {
            return Ok(Verdict::Continue);
        }
        let change = Change { aspect: self.aspect, node: self.node, before: &before, now: &self.reading };
        let witness = witness.filter(|witness| change.is_explained_by(witness));
        change.report(look, witness.as_ref(), report)?;
        let stack = witness.as_ref().map(|witness| &witness.stack);
        let dies =
            change.cuts_an_input() && stack.is_some_and(|stack| sites::kills(&frames_with_lines(look.vm, stack)));
        let verdict = if dies { self.end(&format!("{} has died", self.name), report) } else { Verdict::Stop };
        report_frames(look, stack, report).map(|()| verdict)
    }

    fn on_write(&mut self, hit: &Hit, look: &Look, report: &mut Report) -> Result<Verdict> {
        let mut stack = look.stack()?.clone();
        // A debugger halts after the instruction that writes, which may be the last of its line.
        stack.frames.iter_mut().take(1).for_each(|frame| frame.native.code -= 1);
        let witness = Witness { stack, write: Some((hit.trap, hit.watched.clone())) };
        let Some(position) = sites::unfinished_change(&witness.stack) else {
            return self.compare(look, Some(witness), report);
        };
        self.awaited.push((Return::of(&witness.stack, position)?, Moment::Settled(witness)));
        Ok(Verdict::Continue)
    }

    fn on_entry(&mut self, site: Site, hit: &Hit, look: &Look, report: &mut Report) -> Result<Verdict> {
        let moment = match site {
            Site::Destruct => {
                return self.died(look, Some(look.stack()?), report);
            }
            Site::Matching if !self.aspect.is_of_inputs() => {
                return Ok(self.end("optimisation is over", report));
            }
            Site::Milestone | Site::Checkpoint => return self.compare(look, None, report),
            Site::Mutator => Moment::Settled(Witness { stack: look.stack()?.clone(), write: None }),
            Site::Matching => Moment::Matched,
            Site::Renumbering => Moment::Renumbered,
            Site::Dominators => Moment::DominatorsBuilt,
            Site::Reallocation => Moment::TypesMoved { count: hit.argument(3)? / 8 },
        };
        let verdict = self.compare(look, None, report)?;
        self.awaited.push((Return::of(look.stack()?, 0)?, moment));
        Ok(verdict)
    }

    fn on_return(&mut self, moment: Moment, hit: &Hit, look: &Look, report: &mut Report) -> Result<Verdict> {
        match moment {
            Moment::CompilationOver => return Ok(self.end("the compilation is over", report)),
            Moment::RoundOver => return Ok(self.end("this round of loop optimisation is over", report)),
            Moment::Settled(witness) => return self.compare(look, Some(witness), report),
            Moment::Matched if !is_in_arena(look.compile()?, self.node) => {
                return Ok(self.end(&format!("matching has replaced {}", self.name), report));
            }
            Moment::Matched => {}
            Moment::Renumbered => {
                if !Walk::new(look.compile()?, false).any(|node| node.address == self.node) {
                    return Ok(self.end(&format!("{} has died: the renumbering found it useless", self.name), report));
                }
                self.idx = needed(self.object(look)?.idx())?;
                let earlier = std::mem::replace(&mut self.name, needed(node_name(look.vm, self.node))?);
                report.say(format_args!("the renumbering has made {earlier} {}", self.name));
                if let Table::TypeSlots { .. } = self.table {
                    self.table = needed(look.compile()?.get("_initial_gvn").and_then(slots_of))?;
                }
            }
            // These two only say where to look from now on.
            Moment::DominatorsBuilt | Moment::TypesMoved { .. } => {
                match moment {
                    Moment::TypesMoved { count } => self.table = Table::TypeSlots { start: hit.result()?, count },
                    _ => self.join_round(look)?,
                }
                let now = needed(self.aspect.read(self.object(look)?, self.table))?;
                let values = if self.aspect == Aspect::Type { self.reading.values.clone() } else { now.values.clone() };
                self.reading = Reading { values, ..now };
                return Ok(Verdict::Continue);
            }
        }
        self.compare(look, None, report)
    }
}

impl Tracker for Watch {
    fn command(&self) -> &'static str {
        "c2-watch"
    }

    fn describe(&self) -> String {
        let start = if self.waits_for_round() { ", once the loop optimiser has built its dominators" } else { "" };
        format!("a change of {} of {} in {}{start}", self.aspect, self.name, self.compilation)
    }

    fn needs(&self) -> Needs {
        let is_needed = |site| match site {
            Site::Checkpoint | Site::Mutator => false,
            Site::Destruct => self.may_vanish || self.death.is_none(),
            Site::Dominators => self.waits_for_round(),
            Site::Reallocation => matches!(self.table, Table::TypeSlots { .. }),
            _ => true,
        };
        let code = self.sites.traps(is_needed).chain(self.awaited.iter().map(|(end, _)| end.trap)).collect();
        let spare = self.reading.spare.iter().copied().chain(self.death).collect();
        let checkpoints = self
            .sites
            .traps(|site| site == Site::Checkpoint || (site == Site::Mutator && self.aspect.is_of_inputs()))
            .collect();
        let detours = self.sites.traps(|site| site == Site::Destruct).collect();
        Needs { code, words: self.reading.words.clone(), checkpoints, spare, detours }
    }

    fn is_concerned(&self, hit: &Hit) -> bool {
        let has_argument = |position, value| hit.argument(position).is_ok_and(|argument| argument == value);
        let is_news = || match (self.sites.meaning(hit), self.table) {
            (Some(Site::Destruct), _) => has_argument(0, self.node),
            _ if self.is_suspended() => false,
            (Some(Site::Mutator), _) => has_argument(0, self.node),
            (Some(Site::Reallocation), Table::TypeSlots { start, .. }) => has_argument(1, start),
            (site, _) => site.is_some() || matches!(hit.trap, Trap::Write { .. }),
        };
        self.stack.contains(&hit.sp) && (self.awaited.iter().any(|(end, _)| end.is(hit)) || is_news())
    }

    fn on_hit(&mut self, hit: &Hit, look: &Look, report: &mut Report) -> Result<Verdict> {
        match (self.awaited.iter().position(|(end, _)| end.is(hit)), self.sites.meaning(hit)) {
            (Some(position), _) => {
                let (_, moment) = self.awaited.remove(position);
                self.on_return(moment, hit, look, report)
            }
            (None, Some(site)) => self.on_entry(site, hit, look, report),
            (None, None) => self.on_write(hit, look, report),
        }
    }

    fn forget_process(&mut self) -> bool {
        false
    }
}

/// Those of the `culprit`, if it was caught.
fn report_frames(look: &Look, culprit: Option<&Stack>, report: &mut Report) -> Result<()> {
    if culprit.is_none() {
        report.say("no hardware watchpoint saw it happen; it was noticed here, shortly after");
    }
    report.frames(&frames_with_lines(look.vm, culprit.unwrap_or(look.stack()?)));
    Ok(())
}

/// An arena that can't be read is given the benefit of the doubt.
fn is_in_arena(compile: Object, node: u64) -> bool {
    compile.get("_node_arena").and_then(Arena::read).map_or(true, |arena| arena.contains(node))
}

fn slots_of(gvn: Object) -> Fact<Table> {
    let array = gvn.get("_types")?;
    Ok(Table::TypeSlots { start: array.uint("_types")?, count: array.uint("_max")? })
}
