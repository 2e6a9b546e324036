//! What only a debugger can ask: expressions, summaries of values, and which addresses to watch or break at.

mod baseline;
mod compilation;
mod expression;
mod fields;
pub mod functions;
mod lookup;
mod pattern;
mod placement;
mod summary;
pub mod tracking;

pub use baseline::swap_baseline;
pub use compilation::{LiveCompilation, newest_node};
pub use expression::resolve;
pub use fields::{FieldValue, fields_at};
pub use pattern::MethodPattern;
pub use placement::PlacementKind;
pub use summary::{has_summary, summary};
