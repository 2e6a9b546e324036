//! The earlier state that `c2-diff` compares with when it is given no other.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::Mutex;

use crate::model::ThreadId;
use crate::session::Focus;

/// One for each thread, so that those of finished compilations don't pile up.
static LAST: LazyLock<Mutex<HashMap<Option<ThreadId>, Focus>>> = LazyLock::new(Mutex::default);

/// Keeps `now`, and returns what was kept last for the same compilation.
pub fn swap_baseline(now: &Focus) -> Option<Focus> {
    let mut last = LAST.lock();
    last.retain(|_, earlier| earlier.evidence.jvm.pid == now.evidence.jvm.pid);
    last.insert(now.thread().id, now.clone()).filter(|earlier| earlier.thread().task == now.thread().task)
}
