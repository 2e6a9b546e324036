//! The moment that `c2-diff` compares with when it is given no other.

use std::collections::HashMap;
use std::sync::Mutex;

use once_cell::sync::Lazy;

use super::unlock;
use crate::model::ThreadId;
use crate::session::Focus;

/// One for each thread, so that those of finished compilations don't pile up.
static LAST: Lazy<Mutex<HashMap<Option<ThreadId>, Focus>>> = Lazy::new(Mutex::default);

/// Keeps `now`, and returns what was kept last for the same compilation.
pub fn swap_baseline(now: &Focus) -> Option<Focus> {
    let kept = Focus { evidence: now.evidence.clone(), position: now.position };
    let mut last = unlock(&LAST);
    last.retain(|_, earlier| earlier.evidence.jvm.pid == now.evidence.jvm.pid);
    last.insert(now.thread().id, kept).filter(|earlier| earlier.thread().task == now.thread().task)
}
