//! Which transformations reached each loop, and which declined it.

use rustc_hash::FxHashMap;

use super::{Identity, StepSummary};
use crate::model::{Refusal, Step};

#[derive(Default)]
pub struct LoopHistory<'s> {
    /// The indices that its head has had, in order.
    pub heads: Vec<u32>,
    /// The step that made it, and the position of the loop that it is a copy of.
    pub cloned: Option<(&'s Step, usize)>,
    pub steps: Vec<&'s Step>,
    /// The last of each transformation's, unless that has been done since, and the step that holds it.
    pub refusals: Vec<(&'s Step, &'s Refusal)>,
}

#[derive(Default)]
struct Loops<'s> {
    all: Vec<LoopHistory<'s>>,
    by_head: FxHashMap<Identity, usize>,
    /// Clones of heads. One becomes a loop here when something is done to it.
    clones: FxHashMap<Identity, (&'s Step, usize)>,
}

impl<'s> Loops<'s> {
    fn position(&mut self, head: Identity, idx: u32) -> usize {
        let position = *self.by_head.entry(head).or_insert_with(|| {
            self.all.push(LoopHistory { cloned: self.clones.get(&head).copied(), ..LoopHistory::default() });
            self.all.len() - 1
        });
        let heads = &mut self.all[position].heads;
        heads.extend(Some(idx).filter(|idx| heads.last() != Some(idx)));
        position
    }
}

/// In the order in which C2 first turns to them.
pub fn loop_histories(summaries: &[StepSummary]) -> Vec<LoopHistory<'_>> {
    let mut loops = Loops::default();
    for summary in summaries {
        let step = &summary.step;
        for (refusal, head) in step.refusals.iter().zip(&summary.refused_heads) {
            let Some(position) = head.map(|head| loops.position(head, refusal.loop_head)) else { continue };
            let history = &mut loops.all[position];
            history.refusals.retain(|(_, earlier)| earlier.transformation != refusal.transformation);
            if history.steps.iter().all(|done| !done.does(refusal)) {
                history.refusals.push((step, refusal));
            }
        }
        if let ([Some(head), new_head], Some(idx)) = (summary.loop_heads, step.loop_head) {
            let position = loops.position(head, idx);
            loops.all[position].steps.extend((!step.is_continued).then_some(step));
            loops.all[position].refusals.retain(|(_, refusal)| !step.does(refusal));
            if let Some((new_head, idx)) = new_head.zip(step.new_loop_head) {
                loops.by_head.insert(new_head, position);
                loops.position(new_head, idx);
            }
        }
        for (clone, original) in &summary.originals {
            let original = loops.by_head.get(original).copied().or(loops.clones.get(original).map(|it| it.1));
            loops.clones.extend(original.map(|position| (*clone, (step, position))));
        }
    }
    loops.all
}
