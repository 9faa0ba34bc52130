//! Allocations whose size a file decides. When one fails, loading gives an error and does not
//! abort.

use crate::Cause;
use std::collections::TryReserveError;

pub const OUT_OF_MEMORY: &str = "there is not enough memory to load it";

impl From<TryReserveError> for Cause {
    fn from(error: TryReserveError) -> Self {
        Self::new(OUT_OF_MEMORY.into(), error)
    }
}

pub fn try_collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Cause> {
    let mut list = Vec::new();
    list.try_reserve_exact(items.len())?;
    list.extend(items);
    Ok(list)
}

/// Call before code that aborts when it cannot have so many bytes, such as another crate's.
pub fn ensure_available(bytes: usize) -> Result<(), Cause> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(bytes)?;
    // An allocation that nothing uses may be optimised away.
    std::hint::black_box(room);
    Ok(())
}
