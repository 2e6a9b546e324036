//! Follows the calls of one compilation, and makes a step where one of them begins or ends.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::origins::{self, Origin};
use super::sites::{self, Answer, Call, Counts, Name, Site};
use crate::c2::{NodeObject, Request, Scope, Threads, read_evidence};
use crate::error::{Error, Result};
use crate::hotspot::{Vm, VmThread};
use crate::live::LiveCompilation;
use crate::live::tracking::hit::{Hit, Return};
use crate::model::{Absence, Compilation, Evidence, Fact, Phase, Refusal, Step, StepEnd, ThreadChoice, ThreadId, Work};
use crate::snapshot::{Encoder, Privacy};

const MAX_REASON: usize = 400;
/// Five times as many as C2 allows itself at most, unless it is told otherwise.
const MAX_NODES: u32 = 1_200_000;

pub struct StepRecorder {
    pub thread: ThreadId,
    /// The file so far.
    pub bytes: Vec<u8>,
    pub steps: u32,
    /// The last step's task.
    pub method: String,
    pub failure: Option<StepEnd>,
    /// When C2 last got from one site to the next.
    pub last_progress: Instant,
    /// An address that can be read for as long as the thread lives.
    thread_object: u64,
    encoder: Encoder,
    /// The calls that have yet to return, outermost first.
    calls: Vec<Pending>,
    /// Of the last step's graph.
    size: Option<Size>,
    origins: Vec<Origin>,
    refusals: Vec<Refusal>,
    /// Why the vectoriser has declined the loop at hand.
    declined: Option<(&'static str, Option<String>)>,
    /// Counted here for a JDK that keeps no count of its own.
    rounds: u32,
    /// C2's own count, when last it could be read.
    round: Option<u32>,
}

/// `unique` and the number of live nodes. Cheap to read, and nearly every change of the graph changes one.
type Size = (u32, u32);

struct Pending {
    function: &'static str,
    returns: Return,
    kind: PendingKind,
}

enum PendingKind {
    Work(Running),
    CloneLoop { old_new: u64, first_new: u32 },
    Condition(Answer),
}

#[derive(Clone, Copy)]
struct Running {
    call: Call,
    this: u64,
    /// The `IdealLoopTree`, and the index of its head when the call began.
    tree: Option<(u64, u32)>,
    is_confirmed: bool,
    has_step: bool,
    /// How many steps there were when it began.
    steps_before: u32,
}

fn head_of<'v>(vm: &'v Vm, tree: u64) -> Fact<NodeObject<'v>> {
    NodeObject::in_field(vm.object("IdealLoopTree", tree)?, "_head")
}

fn size(live: &LiveCompilation) -> Result<Size> {
    let compile = live.compile()?;
    let unique = compile.uint("_unique").map_err(|why| why.blocks("the number of nodes"))? as u32;
    // Without the second, fewer changes are told from those of the next step.
    Ok((unique, compile.uint("_dead_node_count").map_or(unique, |dead| unique.wrapping_sub(dead as u32))))
}

impl StepRecorder {
    pub fn new(thread: VmThread) -> Result<Self> {
        Ok(Self::of_thread(thread.id().map_err(|why| why.blocks("the thread's id"))?, thread.0.address))
    }

    fn of_thread(thread: ThreadId, thread_object: u64) -> Self {
        StepRecorder {
            thread,
            thread_object,
            bytes: Vec::new(),
            steps: 0,
            method: String::new(),
            failure: None,
            last_progress: Instant::now(),
            encoder: Encoder::new(Privacy { anonymize: false, keep_constants: true }),
            calls: Vec::new(),
            size: None,
            origins: Vec::new(),
            refusals: Vec::new(),
            declined: None,
            rounds: 0,
            round: None,
        }
    }

    pub fn awaits(&self, hit: &Hit) -> bool {
        self.calls.iter().any(|call| call.returns.is(hit))
    }

    pub fn returns(&self) -> impl Iterator<Item = Return> {
        self.calls.iter().map(|call| call.returns)
    }

    fn work(&mut self) -> impl DoubleEndedIterator<Item = &mut Running> {
        self.calls.iter_mut().filter_map(|call| match &mut call.kind {
            PendingKind::Work(running) => Some(running),
            _ => None,
        })
    }

    pub fn enter(&mut self, function: &'static str, site: Site, hit: &Hit, live: &LiveCompilation) -> Result<()> {
        self.calls.retain(|call| !call.returns.has_passed(hit));
        let returns = Return::on_entry(hit, live.vm)?;
        let kind = match site {
            Site::Init => {
                *self = Self::of_thread(self.thread, self.thread_object);
                return Ok(());
            }
            Site::Bailout => return self.bail_out(hit, live).map(drop),
            Site::Confirms { of, now_named } => {
                if let Some(running) = self.work().next_back().filter(|it| it.call.name == Name::Transformation(of)) {
                    (running.is_confirmed, running.call.name) = (true, Name::Transformation(now_named));
                }
                return Ok(());
            }
            Site::ConditionalMove => return self.enter_conditional_move(hit, live),
            Site::CloneLoop => PendingKind::CloneLoop { old_new: hit.argument(2)?, first_new: size(live)?.0 },
            Site::Condition(answer) => PendingKind::Condition(answer),
            // It calls itself, or a part of itself, or the function that did the work in an earlier release.
            Site::Work(call) if self.work().next_back().is_some_and(|it| it.call == call) => return Ok(()),
            Site::Work(call) => PendingKind::Work(self.begin(call, hit, live)?),
        };
        self.calls.push(Pending { function, returns, kind });
        Ok(())
    }

    fn enter_conditional_move(&mut self, hit: &Hit, live: &LiveCompilation) -> Result<()> {
        let (function, call) = sites::CONDITIONAL_MOVE;
        let Some(position) = live.frame_of(function)?.filter(|&position| position == 1) else { return Ok(()) };
        let returns = Return::of(live.stack()?, position)?;
        // One call makes a move for each Phi.
        if let Some(Pending { kind: PendingKind::Work(running), .. }) = self.calls.pop_if(|it| it.returns == returns) {
            self.step(Some(running), StepEnd::Done, live)?;
        }
        let kind = PendingKind::Work(self.begin(call, hit, live)?);
        self.calls.push(Pending { function, returns, kind });
        Ok(())
    }

    /// What has happened up to here belongs to the caller.
    fn begin(&mut self, mut call: Call, hit: &Hit, live: &LiveCompilation) -> Result<Running> {
        let has_changed = self.size != Some(size(live)?);
        let is_sure = call.counts == Counts::Always && matches!(call.name, Name::Transformation(_));
        let caller = self.work().next_back().map(|caller| {
            // A transformation that calls another comes first, as it does in the VM's own log.
            let is_due =
                is_sure && !caller.has_step && caller.tree.is_some() && caller.call.counts != Counts::IfChanged;
            let before = *caller;
            caller.has_step |= is_due || has_changed;
            (before, is_due)
        });
        if has_changed || caller.is_some_and(|(_, is_due)| is_due) {
            self.step(caller.map(|(running, _)| running), StepEnd::Done, live)?;
        }
        if call.name == Name::Transformation(sites::PRE_MAIN_POST) && hit.argument(3)? as u8 != 0 {
            call.name = Name::Transformation(sites::PEEL_MAIN_POST);
        }
        self.rounds += u32::from(call.name == Name::Phase(Phase::LoopOpts));
        let with_head = |tree| Some((tree, head_of(live.vm, tree).ok().filter(|it| it.is("RegionNode"))?.idx().ok()?));
        let tree = match call.tree {
            // A function that may put another loop in its place takes the pointer by reference.
            Some(position) => {
                let argument = hit.argument(position)?;
                with_head(argument).or_else(|| with_head(live.vm.memory.word(argument).ok()?))
            }
            None => caller.and_then(|(running, _)| running.tree),
        };
        let this = if call.name == Name::Phase(Phase::Matching) { hit.argument(0)? } else { 0 };
        Ok(Running { call, this, tree, is_confirmed: false, has_step: false, steps_before: self.steps })
    }

    /// A function that ends with a jump into another returns together with it.
    pub fn leave(&mut self, hit: &Hit, live: &LiveCompilation) -> Result<()> {
        self.calls.retain(|call| !call.returns.has_passed(hit));
        while let Some(Pending { function, kind, .. }) = self.calls.pop_if(|call| call.returns.is(hit)) {
            match kind {
                PendingKind::Work(running) => self.finish(function, running, hit, live)?,
                // A build without that layout has no origins, and its history says no more than that a node is new.
                PendingKind::CloneLoop { old_new, first_new } => {
                    self.origins.extend(origins::of_clones(live.vm, old_new, first_new).into_iter().flatten())
                }
                PendingKind::Condition(answer) => self.note_answer(function, answer, hit, live)?,
            }
        }
        Ok(())
    }

    fn note_answer(&mut self, function: &'static str, answer: Answer, hit: &Hit, live: &LiveCompilation) -> Result<()> {
        let result = hit.result()?;
        let declined = match answer {
            Answer::Bool => (result as u8 == 0).then_some(None),
            // A debug build's `VStatus` has a vtable, and so is returned in memory.
            Answer::Status => {
                let is_in_memory = live.vm.vtable_of("VStatus").is_ok();
                let reason = if is_in_memory { live.vm.memory.word(result.wrapping_add(8)) } else { Ok(result) };
                reason.ok().filter(|&it| it != 0).map(|reason| live.vm.memory.string(reason, MAX_REASON).ok())
            }
        };
        self.declined = self.declined.take().or(declined.map(|reason| (function, reason)));
        Ok(())
    }

    fn finish(&mut self, function: &'static str, running: Running, hit: &Hit, live: &LiveCompilation) -> Result<()> {
        let Call { name, counts, .. } = running.call;
        if name == Name::Phase(Phase::Matching) {
            self.origins.extend(origins::of_matching(live.vm, running.this).into_iter().flatten());
        }
        let has_changed = self.size != Some(size(live)?);
        let is_done = counts != Counts::IfTrue || hit.result()? as u8 != 0;
        // C2 asks about the whole method, and about the outer loops that it has made, too.
        let is_of_the_program =
            |(tree, _)| head_of(live.vm, tree).is_ok_and(|it| !it.is("RootNode") && !it.is("OuterStripMinedLoopNode"));
        let is_refused = match name {
            Name::Transformation(sites::COUNTED) => !is_done,
            Name::Transformation(sites::VECTORISER) => !has_changed && self.steps == running.steps_before,
            _ => false,
        };
        let is_refused = is_refused && running.tree.is_some_and(is_of_the_program);
        let (by, reason) = self.declined.take_if(|_| running.call.tree.is_some()).unwrap_or((function, None));
        if let (true, Name::Transformation(name), Some((_, loop_head))) = (is_refused, name, running.tree) {
            let refusal = Refusal { transformation: name.to_owned(), loop_head, function: by.to_owned(), reason };
            self.refusals.extend(Some(refusal).filter(|refusal| self.refusals.last() != Some(refusal)));
        }
        let is_due = !running.has_step && (running.is_confirmed || (is_done && counts != Counts::IfChanged));
        match is_due || has_changed {
            true => self.step(Some(running), if is_done { StepEnd::Done } else { StepEnd::Abandoned }, live),
            false => Ok(()),
        }
    }

    pub fn bail_out(&mut self, hit: &Hit, live: &LiveCompilation) -> Result<Evidence> {
        let reason = live.vm.memory.string(hit.argument(1)?, MAX_REASON).map_err(|why| why.blocks("the reason"))?;
        self.fail(StepEnd::BailedOut, Some(reason), live)
    }

    /// The last step. Returns the evidence of it.
    pub fn fail(&mut self, end: StepEnd, bailout: Option<String>, live: &LiveCompilation) -> Result<Evidence> {
        // A compilation that only grows has still hung, though its graph may fit no file.
        let fits =
            !size(&LiveCompilation::new(live.session, live.vm, Some(self.thread))).is_ok_and(|it| it.1 > MAX_NODES);
        let mut evidence = self.read(if fits { Scope::Diagnosis } else { Scope::Summary }, live.vm)?;
        evidence.compilations_mut().for_each(|it| it.bailout = bailout.clone().or(it.bailout.take()));
        let running = self.work().next_back().copied();
        self.add(evidence.clone(), running, end, live.vm)?;
        self.failure = Some(end);
        Ok(evidence)
    }

    fn step(&mut self, running: Option<Running>, end: StepEnd, live: &LiveCompilation) -> Result<()> {
        self.size = Some(size(live)?);
        self.add(self.read(Scope::Everything, live.vm)?, running, end, live.vm)
    }

    fn read(&self, scope: Scope, vm: &Vm) -> Result<Evidence> {
        let threads = Threads::Chosen(ThreadChoice { given: Some(self.thread), selected: None });
        let mut evidence = read_evidence(vm, Request { scope, threads })?;
        // A process that has been killed meanwhile would pass for one with a broken graph.
        vm.memory.target().read(self.thread_object, &mut [0]).map_err(|why| why.blocks("the JVM"))?;
        evidence.threads.retain(|thread| thread.id == Some(self.thread));
        Ok(evidence)
    }

    fn add(&mut self, mut evidence: Evidence, running: Option<Running>, end: StepEnd, vm: &Vm) -> Result<()> {
        let ended = || Error::unavailable("the compilation can't be read any more");
        let thread = evidence.threads.first_mut().ok_or_else(ended)?;
        self.method = thread.task().map_or("an unknown method".to_owned(), ToString::to_string);
        // A task may also fail before its `Compile` is made, or after that is gone.
        let compilation = thread.compilation.get_or_insert_with(|| Compilation::unknown(&Absence::NotInPhase));
        let phase = compilation.phase.clone().ok();
        let work = match running {
            Some(running) => running.call.name.into(),
            None if end.is_failure() => phase.map_or(Work::Unknown, Work::Phase),
            // The stack shows the phase that is about to begin.
            None if self.steps == 0 && phase == Some(Phase::RemoveUseless) => Work::Phase(Phase::Parse),
            None if phase.is_some_and(Phase::is_after_matching_began) && phase != Some(Phase::Matching) => {
                Work::Phase(Phase::CodeGen)
            }
            None => Work::Phase(Phase::Optimize),
        };
        let is_in_round =
            work == Work::Phase(Phase::LoopOpts) || self.work().any(|it| it.call.name == Name::Phase(Phase::LoopOpts));
        let mut made_from: FxHashMap<u64, u32> = self.origins.drain(..).collect();
        let origins = compilation.graph.all().filter_map(|node| Some((node.id, made_from.remove(&node.address?)?)));
        let origins = origins.collect();
        let tree = running.and_then(|running| running.tree);
        let new_head = |(tree, old)| head_of(vm, tree).and_then(NodeObject::idx).ok().filter(|&new| new != old);
        (self.steps, self.round) = (self.steps + 1, compilation.round.or(self.round));
        compilation.step = Some(Step {
            number: self.steps,
            is_continued: running.is_some_and(|running| running.has_step),
            end,
            loop_head: tree.map(|(_, head)| head),
            new_loop_head: tree.and_then(new_head),
            round: is_in_round.then(|| self.round.unwrap_or(self.rounds)),
            origins,
            refusals: std::mem::take(&mut self.refusals),
            work,
        });
        self.bytes.extend(self.encoder.step(evidence)?);
        Ok(())
    }
}
