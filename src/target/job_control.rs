//! Holds Ctrl-Z back. A tracer that is stopped can't let its threads go, and the JVM would wait with it.

use std::sync::atomic::{AtomicI32, Ordering};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};
use parking_lot::Mutex;

const STOP_SIGNALS: [Signal; 3] = [Signal::SIGTSTP, Signal::SIGTTIN, Signal::SIGTTOU];

/// How many guards there are, and the actions that the first has replaced.
static HELD: Mutex<(usize, Vec<(Signal, SigAction)>)> = Mutex::new((0, Vec::new()));
/// The signal that has come meanwhile, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// The signal takes effect when the last of these is dropped. Blocking it would not do: any thread of a script may
/// take it.
pub struct DeferredStop(());

extern "C" fn note(signal: libc::c_int) {
    PENDING.store(signal, Ordering::Relaxed);
}

impl DeferredStop {
    pub fn new() -> Self {
        let (guards, replaced) = &mut *HELD.lock();
        if *guards == 0 {
            let action = SigAction::new(SigHandler::Handler(note), SaFlags::SA_RESTART, SigSet::empty());
            // SAFETY: the handler only stores to an atomic.
            let replace = |signal| (signal, unsafe { sigaction(signal, &action) }.expect("it can be caught"));
            *replaced = STOP_SIGNALS.map(replace).into();
        }
        *guards += 1;
        DeferredStop(())
    }
}

impl Drop for DeferredStop {
    fn drop(&mut self) {
        let (guards, replaced) = &mut *HELD.lock();
        *guards -= 1;
        if *guards == 0 {
            for (signal, action) in replaced.drain(..) {
                // SAFETY: that action was in place before.
                let _ = unsafe { sigaction(signal, &action) };
            }
            let _ = Signal::try_from(PENDING.swap(0, Ordering::Relaxed)).and_then(raise);
        }
    }
}
