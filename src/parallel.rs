//! Shares work among the cores. No thread outlives its call, so a host program's own are left alone.

use std::{
    panic::resume_unwind,
    sync::{LazyLock, Mutex},
    thread,
};

pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// The results of `work`, in the order of `items`. Each core takes the next item when it is free.
pub fn map<I, T: Send>(items: I, work: impl Fn(I::Item) -> T + Sync) -> Vec<T>
where
    I: ExactSizeIterator + Send,
{
    let (count, waiting) = (items.len(), Mutex::new(items.enumerate()));
    let take_turns = || {
        let taken = std::iter::from_fn(|| waiting.lock().ok()?.next());
        taken.map(|(number, item)| (number, work(item))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // A thread that cannot start leaves its turns to the others.
        let start = |_| thread::Builder::new().spawn_scoped(scope, take_turns).ok();
        let others: Vec<_> = (1..count.min(cores())).filter_map(start).collect();
        let mut results = take_turns();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}
