//! The search, on commands whose every run is made up.

use super::*;

const OPTIONS: Search = Search {
    arguments: &[],
    other_javas: &[],
    time_limit: Duration::from_secs(600),
    is_thorough: true,
    run_time: None,
    must_end: false,
};

/// Fails in one run of `one_in`, unless C2 or partial peeling is off.
struct Flaky {
    dice: u64,
    one_in: u64,
}

impl Runner for Flaky {
    fn run(&mut self, change: Option<&Change>, _: bool, _: Option<Duration>) -> Result<Option<Run>> {
        self.dice = self.dice.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let flags = change.map(Change::flags).unwrap_or_default();
        let is_fixed = flags.iter().any(|flag| flag.ends_with("PartialPeelLoop") || flag.ends_with("Level=1"));
        let ending = Ending::Exited(i32::from(!is_fixed && (self.dice >> 33).is_multiple_of(self.one_in)));
        Ok(Some(Run { ending, time: Duration::from_millis(100), last_line: None, replay: None }))
    }

    fn announce(&mut self, _: Option<&Change>, _: bool) {}
}

#[test]
fn luck_seldom_passes_for_a_workaround() {
    let mut with_a_false_one = 0;
    for (dice, one_in) in (0..100).flat_map(|seed| [1, 2, 4].map(|one_in| (seed, one_in))) {
        let found = search(&OPTIONS, &mut Flaky { dice, one_in }).unwrap();
        let working = found.trials.iter().filter(|trial| trial.result == TrialResult::Works);
        let flags: Vec<String> = working.flat_map(|trial| trial.change.flags()).collect();
        assert_eq!(flags[0], "-XX:-PartialPeelLoop");
        with_a_false_one += usize::from(flags.len() > 2);
    }
    assert!(with_a_false_one <= 4, "{with_a_false_one} of 300");
}

const CRASH_TIME: Duration = Duration::from_secs(3);
const SERVER: &[u8] = include_bytes!("../../../tests/reports/narrower.txt");

/// A server that C2 crashes after some seconds, unless the narrowest flag is given or the method is kept from C2.
struct Slow {
    /// The number of the compilation that crashes in a run, by the run's number and whether it has `-Xbatch`.
    crash: fn(u32, bool) -> Option<u32>,
    runs: u32,
    spent: Duration,
}

impl Runner for Slow {
    fn run(&mut self, change: Option<&Change>, is_batch: bool, cut_off: Option<Duration>) -> Result<Option<Run>> {
        let flags = change.map(Change::flags).unwrap_or_default().join(" ");
        let is_fixed = ["ReduceAllocationMerges", "Router", "Level=1"].iter().any(|word| flags.contains(word));
        self.runs += 1;
        let (ending, time) = match ((self.crash)(self.runs, is_batch).filter(|_| !is_fixed), cut_off) {
            (Some(compile_id), _) => {
                let mut evidence = crate::report::read(SERVER, &Default::default())?.remove(0).evidence;
                let task = &mut Arc::make_mut(&mut evidence).threads[0].task;
                task.iter_mut().flatten().for_each(|task| task.compile_id = Ok(compile_id));
                (Ending::Crashed(evidence), CRASH_TIME)
            }
            (None, Some(cut_off)) => (Ending::CutOff, cut_off),
            (None, None) => (Ending::Exited(0), CRASH_TIME),
        };
        self.spent += time;
        Ok(Some(Run { ending, time, last_line: None, replay: None }))
    }

    fn announce(&mut self, _: Option<&Change>, _: bool) {}
}

/// With the time that it took.
fn search_slow(crash: fn(u32, bool) -> Option<u32>, is_thorough: bool) -> (Findings, Duration) {
    let mut slow = Slow { crash, runs: 0, spent: Duration::ZERO };
    let found = search(&Search { is_thorough, ..OPTIONS }, &mut slow).unwrap();
    assert_eq!(found.trials[0].change.flags().last().unwrap(), "-XX:-ReduceAllocationMerges");
    assert_eq!(found.trials[0].result, TrialResult::Works);
    (found, slow.spent)
}

#[test]
fn a_crash_in_the_same_compilation_each_time_needs_fewer_runs() {
    let (same, time) = search_slow(|_, _| Some(4000), false);
    assert!(time < Duration::from_secs(60), "{time:?}");
    let (varying, _) = search_slow(|run, _| Some(4000 + 10 * run), false);
    assert_eq!((same.baseline.runs, same.trials[0].passes), (3, 3));
    assert_eq!((varying.baseline.runs, varying.trials[0].passes), (6, 5));
}

#[test]
fn only_a_time_limit_makes_a_slow_search_go_on_after_a_find() {
    let tried = |is_thorough| {
        let (found, _) = search_slow(|_, _| Some(4000), is_thorough);
        let has = |wanted: fn(&Change) -> bool| found.trials.iter().any(|trial| wanted(&trial.change));
        (
            has(|it| matches!(it, Change::Exclude(_))),
            has(|it| matches!(it, Change::WithoutCompiler(..))),
            found.is_cut_short,
        )
    };
    assert_eq!([tried(false), tried(true)], [(false, true, true), (true, true, false)]);
}

#[test]
fn xbatch_is_used_only_if_it_makes_a_rare_crash_certain() {
    let (helped, _) = search_slow(|run, is_batch| (is_batch || run % 3 == 0).then_some(4000), false);
    assert!(helped.baseline.failures < helped.baseline.runs && helped.batch.is_some());
    let (not_helped, _) = search_slow(|run, _| (run % 3 == 0).then_some(4000), false);
    assert!(not_helped.batch.is_none() && not_helped.trials[0].passes > 20);
}
