//! The limit on the pixels of all of a model's textures.

use crate::Cause;
use glam::UVec2;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Holds pictures, which may be made on several threads, to a number of pixels in all.
pub(crate) struct PixelBudget {
    limit: usize,
    taken: AtomicUsize,
}

impl PixelBudget {
    pub fn new(limit: usize) -> Self {
        Self { limit, taken: AtomicUsize::new(0) }
    }

    /// Call before the pixels are made.
    pub fn take(&self, size: UVec2) -> Result<(), Cause> {
        let pixels = size.x as usize * size.y as usize;
        if self.taken.fetch_add(pixels, Relaxed) + pixels > self.limit {
            return Err(
                format!("the textures are over the limit of {} pixels in all", self.limit).into()
            );
        }
        Ok(())
    }
}
