//! The order of the trials, and the verdict on each.

use std::path::PathBuf;
use std::time::Duration;

use super::baseline::Baseline;
use super::change::droppable;
use super::runs::Runs;
use super::{Change, Ending, Findings, Run, Runner, Tally, Trial, TrialResult};
use crate::analysis::explain::{Blame, ExcludedFrom, Exclusion, Switch, exclusion, explain, switches, without_c2};
use crate::error::Result;
use crate::model::{Compiler, Flag, Jvm, Method, ThreadChoice};

/// Once so many optimisations' flags work, no others are tried.
const SWITCHES_WANTED: usize = 2;
/// Once a change works that leaves C2 on, no trial is begun that would end later, unless the user has set a time limit.
const PATIENCE: Duration = Duration::from_secs(45);
/// JDK 8 takes no more than 1,024 bytes of options from the environment.
const MOST_METHODS: [usize; 2] = [3, 10];

/// A run has passed when it has taken so many times as long as a compiler's crash, and at least so many seconds.
type Margin = (u32, u64);
/// A change may only put the crash off.
const FIRST_MARGIN: Margin = (5, 5);
const MARGIN: Margin = (3, 2);
/// The compiler is off, and the run only shows that the program gets on without it.
const MARGIN_IF_CERTAIN: Margin = (2, 2);

pub struct Search<'a> {
    /// The command's, without its program.
    pub arguments: &'a [String],
    pub other_javas: &'a [PathBuf],
    pub time_limit: Duration,
    /// The time limit is the user's own.
    pub is_thorough: bool,
    /// The user's cut-off for every run.
    pub run_time: Option<Duration>,
    /// A run that is cut off has failed.
    pub must_end: bool,
}

/// What the first failure tells.
#[derive(Default)]
struct Failure {
    jvm: Jvm,
    blame: Option<Blame>,
    switches: Vec<&'static Switch>,
    method: Option<(Method, Exclusion)>,
    without_compiler: Option<(Compiler, Vec<String>)>,
}

struct Searcher<'a> {
    options: &'a Search<'a>,
    runs: Runs<'a>,
    /// That which the changes are held against.
    baseline: &'a Baseline,
    failure: Failure,
    trials: Vec<Trial>,
    /// What one more trial is expected to take.
    longest_trial: Duration,
    has_skipped: bool,
    /// The baseline's runs, and those of the changes that were no help.
    all_failing: Tally,
    /// How the program ends without the compiler, once that has been asked.
    usual_ending: Option<Ending>,
}

pub fn search(options: &Search, runner: &mut dyn Runner) -> Result<Findings> {
    let mut runs = Runs::new(runner);
    let (own, batch) = Baseline::measure(options, &mut runs)?;
    let baseline = batch.as_ref().unwrap_or(&own);
    let mut searcher = Searcher {
        options,
        runs,
        baseline,
        failure: Failure::default(),
        trials: Vec::new(),
        longest_trial: Duration::ZERO,
        has_skipped: false,
        all_failing: baseline.tally,
        usual_ending: None,
    };
    if let (Some(example), 1..) = (&baseline.example, baseline.tally.failures)
        && example.ending != Ending::Refused
    {
        searcher.failure = failure_of(example, options.arguments)?;
        searcher.try_changes()?;
    }
    let (is_cut_short, mut trials) = (searcher.runs.is_over || searcher.has_skipped, searcher.trials);
    trials.sort_by_key(|trial| trial.change.cost());
    Ok(Findings { baseline: own.tally, batch: batch.map(|it| it.tally), example: own.example, trials, is_cut_short })
}

fn failure_of(run: &Run, arguments: &[String]) -> Result<Failure> {
    let Ending::Crashed(evidence) = &run.ending else {
        let untiered = Some(Flag::new(Flag::TIERED, false)).filter(|flag| arguments.contains(&flag.to_string()));
        return Ok(Failure {
            jvm: Jvm { flags: untiered.into_iter().collect(), ..Jvm::default() },
            ..Failure::default()
        });
    };
    let explained = explain(evidence, ThreadChoice::default())?;
    let compiling = explained.thread.and_then(|thread| thread.task()?.method.clone().ok());
    let method = compiling.or(explained.crash.and_then(|crash| crash.compiled_method()));
    Ok(Failure {
        jvm: evidence.jvm.clone(),
        blame: explained.blame,
        switches: explained.advice.switches,
        method: method.zip(explained.advice.exclusion),
        without_compiler: explained.advice.without_compiler,
    })
}

impl Searcher<'_> {
    fn is_in_compiler(&self) -> bool {
        self.failure.blame.is_some_and(|blame| blame.may_be_c2() || blame == Blame::C1)
    }

    fn is_replay(&self) -> bool {
        self.baseline.example.as_ref().is_some_and(|run| run.replay.is_some())
    }

    fn without_compiler(&self) -> Change {
        let (compiler, flags) =
            self.failure.without_compiler.clone().unwrap_or((Compiler::C2, without_c2(&self.failure.jvm)));
        Change::WithoutCompiler(compiler, flags)
    }

    fn try_changes(&mut self) -> Result<()> {
        for change in droppable(self.options.arguments) {
            self.try_change(change)?;
        }
        for java in self.options.other_javas {
            self.try_change(Change::OtherJava(java.clone()))?;
        }
        // Where the failure doesn't name a compiler, none of its flags is worth a run unless turning it off helps.
        let is_in_compiler = self.is_in_compiler();
        if is_in_compiler || self.try_change(self.without_compiler())?.is_none() {
            let likeliest = self.failure.switches.clone();
            self.try_switches(likeliest.iter().copied())?;
            // A replay that doesn't compile its method shows nothing.
            if !self.is_replay() {
                self.try_exclusions()?;
                if is_in_compiler {
                    self.try_change(self.without_compiler())?;
                }
            }
            // The fault often lies in another optimisation than the one that trips over it.
            if self.failure.blame != Some(Blame::C1) && !self.has_working_switch(1) {
                let others: Vec<_> = switches::all(&self.failure.jvm).collect();
                self.try_switches(
                    others.into_iter().filter(|each| !likeliest.iter().any(|it| it.flag() == each.flag())),
                )?;
            }
        }
        self.confirm()
    }

    fn has_working_switch(&self, count: usize) -> bool {
        let works = |trial: &&Trial| matches!(trial.change, Change::Switch(_)) && trial.result == TrialResult::Works;
        self.trials.iter().filter(works).count() >= count
    }

    fn try_switches(&mut self, switches: impl Iterator<Item = &'static Switch>) -> Result<()> {
        for switch in switches {
            if self.has_working_switch(SWITCHES_WANTED) {
                break;
            }
            self.try_change(Change::Switch(switch))?;
        }
        Ok(())
    }

    /// Excludes the method, and then each that crashes in its place.
    fn try_exclusions(&mut self) -> Result<()> {
        let mut methods: Vec<(Method, Exclusion)> = self.failure.method.clone().into_iter().collect();
        let most = MOST_METHODS[usize::from(self.failure.jvm.feature_version() > Some(8))];
        while (1..=most).contains(&methods.len()) {
            let Some(run) = self.try_change(Change::Exclude(methods.clone()))? else { break };
            let Some((method, next)) = failure_of(&run, self.options.arguments)?.method else { break };
            match methods.iter_mut().find(|(_, known)| known.pattern == next.pattern) {
                None if next.from == self.failure.method.as_ref().map_or(next.from, |(_, first)| first.from) => {
                    methods.push((method, next));
                }
                Some((_, known)) if known.from == ExcludedFrom::C2 => {
                    let Some(whole) = exclusion(&method, false, ExcludedFrom::AllCompilers, &self.failure.jvm) else {
                        break;
                    };
                    *known = whole;
                }
                _ => break,
            }
            // Only the longest list is reported.
            if methods.len() <= most {
                self.trials.pop();
            }
        }
        Ok(())
    }

    /// Returns the run that failed, if one did.
    fn try_change(&mut self, change: Change) -> Result<Option<Run>> {
        // No C2 is the last resort, and the user has asked for the other JDKs.
        let is_optional = !matches!(change, Change::WithoutCompiler(..) | Change::OtherJava(_));
        if self.runs.is_over || (is_optional && self.is_out_of_patience()) {
            self.has_skipped = true;
            return Ok(None);
        }
        self.runs.announce(Some(&change));
        let before = self.runs.spent;
        self.trials.push(Trial { change, result: TrialResult::Undecided, passes: 0, cut_off: None, status: 0 });
        let failed = self.repeat(self.trials.len() - 1)?;
        self.longest_trial = self.longest_trial.max(self.runs.spent - before);
        Ok(failed)
    }

    fn is_out_of_patience(&self) -> bool {
        let keeps_c2 =
            |trial: &Trial| trial.result == TrialResult::Works && !matches!(trial.change, Change::WithoutCompiler(..));
        !self.options.is_thorough && self.runs.spent + self.longest_trial > PATIENCE && self.trials.iter().any(keeps_c2)
    }

    /// The changes that failed may have shown that the failure is rarer than it seemed.
    fn confirm(&mut self) -> Result<()> {
        for position in 0..self.trials.len() {
            if self.trials[position].result == TrialResult::Works {
                self.repeat(position)?;
            }
        }
        Ok(())
    }

    fn repeat(&mut self, position: usize) -> Result<Option<Run>> {
        let change = self.trials[position].change.clone();
        // A compiler that doesn't run can't crash by chance.
        let is_certain = matches!(change, Change::WithoutCompiler(..)) && self.is_in_compiler();
        let needed = if is_certain { 1 } else { self.all_failing.passes_needed(self.baseline.looks_deterministic()) };
        while self.trials[position].passes < needed {
            self.trials[position].result = TrialResult::Undecided;
            let cut_off = self.cut_off(match self.trials[position].passes {
                _ if is_certain => MARGIN_IF_CERTAIN,
                0 => FIRST_MARGIN,
                _ => MARGIN,
            });
            let Some(run) = self.runs.run(Some(&change), cut_off)? else { return Ok(None) };
            let result = self.judge(&change, &run)?;
            let trial = &mut self.trials[position];
            if result != TrialResult::Works {
                trial.result = result;
                // Another kind of failure says nothing about how often this one comes.
                let kind = |run: &Run| std::mem::discriminant(&run.ending);
                if self.baseline.example.as_ref().map(kind) == Some(kind(&run)) {
                    self.all_failing.add(trial.passes, 1);
                }
                return Ok(Some(run));
            }
            trial.passes += 1;
            match run.ending {
                Ending::Exited(status) => trial.status = status,
                _ => trial.cut_off = trial.cut_off.max(cut_off),
            }
        }
        self.trials[position].result = TrialResult::Works;
        Ok(None)
    }

    /// A program that has outlived its crash needn't end.
    fn cut_off(&self, margin: Margin) -> Option<Duration> {
        let (factor, least) = match self.failure.blame {
            _ if self.options.run_time.is_some() => return self.options.run_time,
            _ if self.is_replay() => return None,
            None => return None,
            // The application's own code is what fails, and it now runs slower.
            Some(_) if !self.is_in_compiler() => (20, 10),
            Some(_) => margin,
        };
        Some((self.baseline.slowest_failure * factor).max(Duration::from_secs(least)))
    }

    fn judge(&mut self, change: &Change, run: &Run) -> Result<TrialResult> {
        let has_passed = match run.ending {
            Ending::Refused => return Ok(TrialResult::Refused),
            Ending::Exited(0) => true,
            Ending::CutOff => !self.options.must_end,
            // Another JDK may fail for reasons of its own.
            Ending::Exited(_)
                if self.is_in_compiler() && !self.is_replay() && !matches!(change, Change::OtherJava(_)) =>
            {
                self.usual_ending()?.is_some_and(|usual| *usual == run.ending)
            }
            Ending::Exited(_) | Ending::Crashed(_) | Ending::Killed(_) => false,
        };
        Ok(match (&run.replay, self.baseline.example.as_ref().and_then(|example| example.replay.as_ref())) {
            _ if !has_passed => TrialResult::Fails,
            (Some((compiled, errors)), Some((_, errors_before))) => {
                let is_it =
                    |method: &Method| self.failure.method.as_ref().is_none_or(|(wanted, _)| wanted.name == method.name);
                if compiled.iter().any(is_it) && errors <= errors_before {
                    TrialResult::Works
                } else {
                    TrialResult::NotReplayed
                }
            }
            _ => TrialResult::Works,
        })
    }

    fn usual_ending(&mut self) -> Result<Option<&Ending>> {
        if self.usual_ending.is_none() {
            self.usual_ending =
                self.runs.run(Some(&self.without_compiler()), self.cut_off(FIRST_MARGIN))?.map(|run| run.ending);
        }
        Ok(self.usual_ending.as_ref())
    }
}
