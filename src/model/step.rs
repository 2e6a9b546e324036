//! One step of a recorded compilation.

use std::fmt;

use super::{NodeId, Phase};

/// The steps in which `SuperWord` makes its vectors.
const VECTORISING: [&str; 2] = ["SuperWord::output", "VTransform::apply"];

/// What C2 did between the graph of the step before and this one's.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Counted from 1.
    pub number: u32,
    pub work: Work,
    /// An earlier step holds the start of this work, which has called other work since.
    pub is_continued: bool,
    pub end: StepEnd,
    /// The index that the head of the loop had when the transformation began.
    pub loop_head: Option<u32>,
    /// Unrolling and the conversion to a counted loop give the loop another head.
    pub new_loop_head: Option<u32>,
    /// The round of loop optimisation that it belongs to.
    pub round: Option<u32>,
    /// Each new node that was cloned with a loop, or matched, and the index of the node that it was made from.
    pub origins: Vec<(NodeId, u32)>,
    /// What C2 has declined to do since the step before.
    pub refusals: Vec<Refusal>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    Phase(Phase),
    /// In the words of `TraceLoopOpts`, where that has any: `PartialPeel`.
    Transformation(String),
    /// The stack names no phase.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepEnd {
    /// The work has returned, or has just called other work.
    Done,
    /// The transformation has begun, and then found that it can't be done.
    Abandoned,
    BailedOut,
    Hung,
    Crashed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// What was not done: `Counted`, `SuperWord`.
    pub transformation: String,
    pub loop_head: u32,
    /// The innermost of C2's functions that is known to have declined.
    pub function: String,
    /// In the VM's own words, where it holds any.
    pub reason: Option<String>,
}

impl Work {
    /// A phase goes by its name on a command line.
    pub fn name(&self) -> &str {
        match self {
            Work::Phase(phase) => phase.name(),
            Work::Transformation(name) => name,
            Work::Unknown => "unknown",
        }
    }
}

impl StepEnd {
    /// Whether the compilation ends here, in the middle of its work.
    pub fn is_failure(self) -> bool {
        matches!(self, StepEnd::BailedOut | StepEnd::Hung | StepEnd::Crashed)
    }

    pub fn name(self) -> &'static str {
        match self {
            StepEnd::Done => "done",
            StepEnd::Abandoned => "abandoned",
            StepEnd::BailedOut => "bailed out",
            StepEnd::Hung => "hung",
            StepEnd::Crashed => "crashed",
        }
    }
}

impl Step {
    /// Whether it does what was refused at another time.
    pub fn does(&self, refusal: &Refusal) -> bool {
        let name = self.work.name();
        refusal.transformation == if VECTORISING.contains(&name) { "SuperWord" } else { name }
    }

    /// `PartialPeel of N62`
    pub fn title(&self) -> String {
        let mut text = self.work.name().to_owned();
        text.extend(self.loop_head.map(|head| format!(" of N{head}")));
        text.extend(self.is_continued.then_some(" (continued)"));
        text.extend((self.end != StepEnd::Done).then(|| format!(" ({})", self.end.name())));
        text
    }
}

/// `step 41, PartialPeel of N62, in round 2`
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "step {}, {}", self.number, self.title())?;
        self.round.iter().try_for_each(|round| write!(f, ", in round {round}"))
    }
}
