//! When a pass over instances is shared among the cores.

use rayon::prelude::*;

/// The instances that a thread takes at a time.
pub const CHUNK: usize = 16_384;
/// Waking the other threads takes about as long as a light pass over this many instances.
const MIN_PARALLEL: usize = 8 * CHUNK;

/// How many threads are of use to a pass over `count` instances.
pub fn useful_for(count: usize) -> usize {
    if count < MIN_PARALLEL { 1 } else { rayon::current_num_threads() }
}

/// Does all `jobs`, which cover `count` instances between them.
pub fn for_each<T: Send>(count: usize, jobs: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    match useful_for(count) {
        1 => jobs.for_each(work),
        _ => jobs.collect::<Vec<_>>().into_par_iter().for_each(&work),
    }
}
