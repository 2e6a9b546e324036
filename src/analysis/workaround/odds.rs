//! How many good runs show that a failure is gone, and not just absent by luck.

/// The chance, for each change that is no help, of being called a workaround.
const RISK: f64 = 0.003;
/// For a failure that is known to come and go, luck has its chance with each of some thirty changes.
const RISK_IF_FLAKY: f64 = 0.0002;
/// The chance that a crash which looks deterministic is not. Of 88 real ones, none was.
const DOUBT: f64 = 0.05;
const FEWEST_PASSES: u32 = 2;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub runs: u32,
    pub failures: u32,
}

impl Tally {
    pub fn add(&mut self, passes: u32, failures: u32) {
        (self.runs, self.failures) = (self.runs + passes + failures, self.failures + failures);
    }

    /// By the rule of succession, which allows for how little a few runs tell about the rate. At least one has failed.
    pub fn passes_needed(self, looks_deterministic: bool) -> u32 {
        let (mut luck, risk) = match (self.failures < self.runs, looks_deterministic) {
            (true, _) => (1.0, RISK_IF_FLAKY),
            (false, true) => (DOUBT, RISK),
            (false, false) => (1.0, RISK),
        };
        let mut more = 0;
        while luck > risk || more < FEWEST_PASSES {
            luck *= f64::from(self.runs - self.failures + more + 1) / f64::from(self.runs + more + 2);
            more += 1;
        }
        more
    }
}
