//! How a pass over instances is shared among the cores.

use std::sync::{Mutex, PoisonError};

/// The instances that a thread takes at a time.
pub const CHUNK: usize = 16_384;
/// Waking a thread takes about as long as a light pass over this many instances.
const MIN_PER_THREAD: usize = 2 * CHUNK;

/// How many threads are of use to a pass over `count` instances.
pub fn useful_for(count: usize) -> usize {
    match count / MIN_PER_THREAD {
        // Asking rayon would start its threads, which a small world never needs.
        0 | 1 => 1,
        threads => threads.min(rayon::current_num_threads()),
    }
}

/// Runs all `jobs`, which cover `count` instances between them. The calling thread works too, so no
/// time is lost while the others wake.
pub fn for_each<T>(count: usize, jobs: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let helpers = useful_for(count) - 1;
    if helpers == 0 {
        return jobs.for_each(work);
    }
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).for_each(&work);
    rayon::in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| drain()));
        drain();
    });
}
