//! Corrects a frame's figures for a draw whose shader drops some of its instances.

use super::{Frame, FrameStats, InFlight, nth_query};
use crate::Result;

#[derive(Debug)]
pub(super) struct LiveCount {
    capacity: u64,
    /// Its instances count as objects that share a draw.
    is_shared: bool,
}

impl LiveCount {
    /// `stats` has counted the draw at its capacity.
    pub fn apply(&self, primitives: u64, stats: &mut FrameStats) {
        let live = primitives.min(self.capacity);
        stats.instances -= self.capacity - live;
        stats.instanced_draws -= u64::from(self.capacity > 1 && live <= 1);
        stats.submitted_draws += live;
        stats.instance_groups += u64::from(self.is_shared && live > 1);
    }
}

impl Frame<'_> {
    /// Finds out how many instances are alive in a draw of `capacity` instances, which a scene
    /// pass of this frame has made. `draw` runs with the rasteriser off, and must generate one
    /// primitive for each live instance.
    pub(crate) fn count_live_instances(
        &mut self,
        capacity: u64,
        is_shared: bool,
        draw: impl FnOnce(),
    ) -> Result<()> {
        let gpu = &self.meter.gpu;
        let InFlight { queries, live_counts, .. } = &mut self.record;
        let _pass = gpu.pass("live count");
        let query = nth_query(gpu, &mut queries.live, live_counts.len(), "live instances")?;
        gpu.set_enabled(glow::RASTERIZER_DISCARD, true);
        query.count_primitives(draw);
        gpu.set_enabled(glow::RASTERIZER_DISCARD, false);
        live_counts.push(LiveCount { capacity, is_shared });
        Ok(())
    }
}
