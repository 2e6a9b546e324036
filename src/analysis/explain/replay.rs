//! The flags with which a JVM repeats the compilation that crashed.

use crate::model::{Crash, Flag, Jvm, ReplayFile};

pub struct Replay {
    /// The JVM's flags, not yet quoted. It also needs the application's class path.
    pub flags: Vec<String>,
    /// `None` where its name is not known; the flags then hold `REPLAY_FILE` in its place.
    pub file: Option<String>,
    pub needs_debug_build: Option<bool>,
    pub stress_seed: Option<String>,
    /// Stress flags were on, but the target doesn't hold their seed.
    pub lacks_seed: bool,
    /// The JVM may have had flags that the target doesn't show.
    pub may_lack_flags: bool,
}

/// The flags that make C2 draw random numbers.
const RANDOMISED: &str = "StressLCM StressGCM StressIGVN StressCCP StressIncrementalInlining StressMacroExpansion \
    StressMacroElimination StressUnstableIfTraps StressBailout StressLoopPeeling";

pub fn draws_random_numbers(jvm: &Jvm) -> bool {
    RANDOMISED.split_whitespace().any(|name| jvm.flag(name) == Some("true"))
}

pub fn replay(jvm: &Jvm, crash: &Crash) -> Option<Replay> {
    let file = match &crash.replay {
        ReplayFile::TurnedOff => return None,
        ReplayFile::At(path) => path.text.clone(),
        ReplayFile::Default => jvm.pid.map(|pid| format!("replay_pid{pid}.log")),
    };
    // An unlocking flag must come before those that it unlocks.
    let (unlocking, others): (Vec<&Flag>, Vec<&Flag>) =
        jvm.flags.iter().partition(|flag| flag.name.starts_with("Unlock"));
    let mut flags = vec!["-XX:+UnlockDiagnosticVMOptions".to_owned()];
    flags.extend(unlocking.iter().chain(&others).map(ToString::to_string));
    flags.extend(["-XX:+ReplayCompiles", "-XX:+ReplayIgnoreInitErrors"].map(String::from));
    flags.push(format!("-XX:ReplayDataFile={}", file.as_deref().unwrap_or("REPLAY_FILE")));
    let stress_seed = jvm.flag(Flag::STRESS_SEED).map(str::to_owned);
    Some(Replay {
        flags,
        file,
        needs_debug_build: jvm.can_replay.map(|can| !can),
        lacks_seed: stress_seed.is_none() && draws_random_numbers(jvm),
        may_lack_flags: !jvm.has_all_flags,
        stress_seed,
    })
}
