use super::{Availability, Command, Context};
use crate::error::{Error, Result};
use crate::live::MethodPattern;
use crate::live::tracking::{Creation, TrackerListing};
use crate::session::Reference;

/// Stop where the node with this index is created, cloned or renumbered; also before the JVM has started
#[derive(clap::Args)]
pub struct BreakNew {
    /// The node's index, such as 591 or N591
    #[arg(value_name = "IDX")]
    idx: String,
    /// Only in compilations of such methods: Foo::bar, java.util.*::get*
    #[arg(long, value_name = "PATTERN")]
    method: Option<MethodPattern>,
}

impl Command for BreakNew {
    const NAME: &'static str = "break-new";
    const EXAMPLE: &'static str = "591 --method Foo::bar";
    const AVAILABILITY: Availability = Availability::Debugger;
    type Json = Vec<TrackerListing>;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let Ok(Reference::Index(idx)) = Reference::parse(&self.idx) else {
            return Err(Error::usage(format!("`{}` is not an index such as 591 or N591", self.idx)));
        };
        context.track_from_start(|live| Creation::new(idx, self.method, live))
    }
}
