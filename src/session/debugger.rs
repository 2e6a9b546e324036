//! What gdb and lldb lend to a command, beside the target itself.

use std::sync::Arc;

use super::Session;
use crate::debuginfo::Search;
use crate::error::Result;
use crate::target::Target;

pub trait Debugger {
    fn target(&self) -> Result<Arc<dyn Target>>;

    /// The debugger's own settings for finding files.
    fn search(&self) -> Result<Search>;

    /// The value of an expression in the selected frame: a pointer, or an integer.
    fn evaluate(&self, expression: &str) -> Result<super::Reference>;
}

impl Session {
    /// `search` is what the user gave, and takes precedence over the debugger's settings.
    pub fn in_debugger(debugger: &dyn Debugger, mut search: Search) -> Result<Session> {
        let target = debugger.target()?;
        let settings = debugger.search()?;
        search.debug_dirs.extend(settings.debug_dirs);
        search.suggestions.extend(settings.suggestions);
        search.sysroot = search.sysroot.or(settings.sysroot);
        search.offline = settings.offline;
        Ok(Session::Memory { target, search })
    }
}
