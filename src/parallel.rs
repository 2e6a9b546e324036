//! Shares work with one more thread, which ends with the call: a debugger that hosts c2scope keeps none of ours.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};

/// `here` runs on the calling thread, which is the only one that may talk to a debugger.
pub fn both<A: Send, B>(there: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|threads| {
        let (there, here) = (threads.spawn(there), here());
        (there.join().unwrap_or_else(|cause| resume_unwind(cause)), here)
    })
}

/// In the order of `items`. Each thread takes the next item when it is free.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let share = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.map_while(|position| Some((position, work(items.get(position)?)))).collect::<Vec<_>>()
    };
    let (mut results, mut own) = both(share, share);
    results.append(&mut own);
    results.sort_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_the_items() {
        let items: Vec<u64> = (0..2000).collect();
        let squares = super::map(&items, |item| {
            std::thread::yield_now();
            item * item
        });
        assert!(squares.into_iter().eq(items.iter().map(|item| item * item)));
    }
}
