//! What the commands that stop a running JVM have in common.

use std::rc::Rc;

use super::Context;
use crate::commands::Command;
use crate::error::{Error, Result};
use crate::live::LiveCompilation;
use crate::live::tracking::{Tracker, TrackerListing, TrackerRegistry};
use crate::model::Origin;
use crate::session::{Debugger, Session};

pub fn needs_debugger() -> Error {
    Error::usage("this needs a running target inside gdb or lldb, where its name begins with c2-")
        .hint("`c2scope init gdb` and `c2scope init lldb` print the line that loads c2scope there.")
}

impl<'a, C: Command> Context<'_, 'a, C> {
    /// There is no session until the JVM has been loaded.
    pub fn running_target(&self) -> Result<(&'a dyn Debugger, Option<Rc<Session>>)> {
        let debugger = self.invocation.debugger.ok_or_else(needs_debugger)?;
        let Some(target) = debugger.target()? else { return Ok((debugger, None)) };
        if target.origin() == Origin::Core {
            return Err(Error::target("this needs a running target, and a core can't run")
                .hint("Run the program again under the debugger, or replay the compilation from its replay file."));
        }
        let has_jvm = target.modules().is_ok_and(|modules| modules.iter().any(|module| module.is_libjvm()));
        Ok((debugger, has_jvm.then(|| self.session()).transpose()?))
    }

    pub fn track<T: Tracker + 'static>(&mut self, make: impl FnOnce(&Self, Option<&Session>) -> Result<T>) -> Result<()>
    where
        C::Json: From<Vec<TrackerListing>>,
    {
        let (debugger, session) = self.running_target()?;
        let (tracker, mut notes) = (Box::new(make(self, session.as_deref())?), self.page());
        let added = TrackerRegistry::get()?.add(debugger, tracker, self.invocation.common.search(), &mut notes)?;
        self.answer(|page| page.document(&notes.take()), || vec![added].into())
    }

    /// For a tracker that can also wait for the JVM to start.
    pub fn track_from_start<T: Tracker + 'static>(
        &mut self,
        make: impl FnOnce(Option<&LiveCompilation>) -> Result<T>,
    ) -> Result<()>
    where
        C::Json: From<Vec<TrackerListing>>,
    {
        if self.invocation.common.thread.is_some() {
            return Err(Error::usage("any compiler thread may take a method, so choose with --method, not --thread"));
        }
        self.track(|_, session| match session {
            Some(session) => make(Some(&LiveCompilation::new(session, &session.vm()?, None))),
            None => make(None),
        })
    }
}
