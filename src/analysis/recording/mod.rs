//! What the steps of a recording tell together: each node's history, each loop's, and which step broke the graph.

mod breaking_step;
mod history;
mod loops;
mod summary;
mod walk;

pub use breaking_step::{BreakingStep, Certainty, Traced, trace};
pub use history::{Event, EventKind, history, identity_of};
pub use loops::{LoopHistory, loop_histories};
pub use summary::{StepSummary, summarise};
pub use walk::{Identity, MadeBy, RecordedStep, Side, walk};
