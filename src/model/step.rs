//! One step of a recorded compilation.

/// What C2 did between the graph of the step before and this one's.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// A phase, or a loop transformation in the words of `TraceLoopOpts`: `PartialPeel`.
    pub name: String,
    /// The index that the head of the loop had when the transformation began.
    pub loop_head: Option<u32>,
    /// The round of loop optimisation that it belongs to.
    pub round: Option<u32>,
}
