//! Lets Ctrl-C end a long command inside a debugger, which only notes the signal and leaves it to us to ask.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

/// Asking costs a call into Python.
const INTERVAL: Duration = Duration::from_millis(30);

/// What the work unwinds with, so that the loops which poll need no way to fail.
pub struct Interrupted;

struct Poller {
    is_interrupted: Box<dyn Fn() -> bool>,
    due: Instant,
}

thread_local! {
    static POLLER: RefCell<Option<Poller>> = const { RefCell::new(None) };
}

/// Runs `work`, and gives it up at a [`poll`] once `is_interrupted` says so.
pub fn unless<T>(is_interrupted: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> Option<T> {
    let outer =
        POLLER.replace(Some(Poller { is_interrupted: Box::new(is_interrupted), due: Instant::now() + INTERVAL }));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    POLLER.set(outer);
    match outcome {
        Err(cause) if !cause.is::<Interrupted>() => resume_unwind(cause),
        outcome => outcome.ok(),
    }
}

/// For every loop that may run for long.
pub fn poll() {
    // It is taken out meanwhile, since the debugger may call us back.
    let Some(poller) = POLLER.with_borrow_mut(|poller| poller.take_if(|it| it.due <= Instant::now())) else { return };
    if (poller.is_interrupted)() {
        resume_unwind(Box::new(Interrupted));
    }
    POLLER.set(Some(Poller { due: Instant::now() + INTERVAL, ..poller }));
}
