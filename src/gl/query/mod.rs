//! Counts and times each frame.
//!
//! Draws and uploads are counted where they are issued. Primitives and GPU time come from GL
//! queries, which answer a frame or two later: the [`Meter`] keeps a ring of them, and reads
//! only those that have answered.

mod object;
mod stats;

pub(super) use stats::Counters;
pub use stats::{Count, FrameStats, Submitted};

use super::Gpu;
use crate::Result;
use object::Query;
use std::{collections::VecDeque, time::Instant};

/// Letting the CPU run further ahead would only add latency and memory.
const MAX_FRAMES_IN_FLIGHT: usize = 3;

impl Gpu {
    pub(super) fn count(&self, raise: impl FnOnce(&mut Counters)) {
        let mut counters = self.0.counters.get();
        raise(&mut counters);
        self.0.counters.set(counters);
    }
}

/// One frame's queries, which a later frame reuses.
struct Queries {
    /// The frame's start and end, where the timer can be trusted.
    stamps: Option<[Query; 2]>,
    /// One for each scene pass.
    primitives: Vec<Query>,
    /// One for each census.
    living: Vec<Query>,
}

/// A frame whose queries may not have answered.
struct InFlight {
    stats: FrameStats,
    queries: Queries,
    scene_passes: usize,
    censuses: Vec<Census>,
}

struct Census {
    capacity: u64,
    counts_as_group: bool,
}

impl InFlight {
    fn has_answered(&self) -> bool {
        let Queries { stamps, primitives, living } = &self.queries;
        let used = primitives[..self.scene_passes].iter().chain(&living[..self.censuses.len()]);
        used.chain(stamps.iter().flatten()).rev().all(Query::has_answered)
    }

    fn with_answers(&self) -> FrameStats {
        let Queries { stamps, primitives, living } = &self.queries;
        let mut stats = self.stats;
        stats.primitives = primitives[..self.scene_passes].iter().map(Query::answer).sum();
        let nanoseconds =
            stamps.as_ref().and_then(|[from, to]| to.answer().checked_sub(from.answer()));
        // A timer without counter bits reads 0.
        stats.gpu_ms = nanoseconds.filter(|&time| time > 0).map(|time| time as f64 / 1e6);
        for (census, query) in self.censuses.iter().zip(living) {
            let living = query.answer().min(census.capacity);
            stats.instances -= census.capacity - living;
            stats.instanced_draws -= u64::from(census.capacity > 1 && living <= 1);
            stats.submitted_draws += living;
            stats.instance_groups += u64::from(census.counts_as_group && living > 1);
        }
        stats
    }
}

/// Measures a sequence of frames.
pub struct Meter {
    gpu: Gpu,
    next_frame: u64,
    in_flight: VecDeque<InFlight>,
    spare: Vec<Queries>,
    /// Frames that `begin_frame` had to wait for, and that no one has collected.
    waited_for: VecDeque<FrameStats>,
}

impl Meter {
    /// A meter whose first frame is number 0.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            next_frame: 0,
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            waited_for: VecDeque::new(),
        }
    }

    /// Starts a frame. Waits only if three earlier frames are still on the GPU.
    pub fn begin_frame(&mut self) -> Result<Frame<'_>> {
        if self.in_flight.len() == MAX_FRAMES_IN_FLIGHT {
            let oldest = self.retire_oldest();
            self.waited_for.extend(oldest);
        }
        let started = Instant::now();
        let queries = self.spare.pop().map_or_else(|| self.new_queries(), Ok)?;
        if let Some([start, _]) = &queries.stamps {
            start.stamp();
        }
        let stats = FrameStats { frame: self.next_frame, ..FrameStats::default() };
        let record = InFlight { stats, queries, scene_passes: 0, censuses: Vec::new() };
        Ok(Frame { draws_before: self.gpu.0.counters.get().draws, meter: self, record, started })
    }

    /// The oldest frame not yet collected, if the GPU has finished it. Never waits.
    pub fn poll(&mut self) -> Option<FrameStats> {
        if self.waited_for.is_empty() && !self.in_flight.front()?.has_answered() {
            return None;
        }
        self.wait()
    }

    /// The oldest frame not yet collected, once the GPU has finished it.
    pub fn wait(&mut self) -> Option<FrameStats> {
        self.waited_for.pop_front().or_else(|| self.retire_oldest())
    }

    /// The newest frame that `begin_frame` waited for, which is forgotten with all before it.
    pub(crate) fn take_waited_for(&mut self) -> Option<FrameStats> {
        self.waited_for.drain(..).next_back()
    }

    fn retire_oldest(&mut self) -> Option<FrameStats> {
        let frame = self.in_flight.pop_front()?;
        let stats = frame.with_answers();
        self.spare.push(frame.queries);
        Some(stats)
    }

    fn new_queries(&self) -> Result<Queries> {
        let stamps = match self.gpu.capabilities().software {
            true => None,
            false => {
                Some([Query::new(&self.gpu, "frame start")?, Query::new(&self.gpu, "frame end")?])
            }
        };
        Ok(Queries { stamps, primitives: Vec::new(), living: Vec::new() })
    }
}

/// A frame being issued. One that drops without [`Frame::end`] is not reported.
pub struct Frame<'a> {
    meter: &'a mut Meter,
    record: InFlight,
    started: Instant,
    draws_before: u64,
}

impl Frame<'_> {
    /// Runs `draw` as a scene pass: its draws, uploads and primitives are the ones reported.
    pub fn scene_pass(&mut self, draw: impl FnOnce() -> Result<Submitted>) -> Result<()> {
        let gpu = &self.meter.gpu;
        let InFlight { stats, queries, scene_passes, .. } = &mut self.record;
        let _pass = gpu.pass("scene");
        let query = nth_query(gpu, &mut queries.primitives, *scene_passes, "scene primitives")?;
        let before = gpu.0.counters.get();
        let submitted = query.count_primitives(draw)?;
        let after = gpu.0.counters.get();

        *scene_passes += 1;
        stats.draw_calls += after.draws - before.draws;
        stats.instanced_draws += after.instanced_draws - before.instanced_draws;
        stats.instances += after.instances - before.instances;
        stats.uploaded_bytes += after.uploaded_bytes - before.uploaded_bytes;
        stats.submitted_draws += submitted.objects;
        stats.instance_groups += submitted.groups;
        Ok(())
    }

    /// Finds out how many instances are alive in a draw of `capacity` instances, which a scene
    /// pass of this frame has made. `draw` runs with the rasteriser off, and must generate one
    /// primitive for each of the living.
    pub(crate) fn census(
        &mut self,
        capacity: u64,
        counts_as_group: bool,
        draw: impl FnOnce(),
    ) -> Result<()> {
        let gpu = &self.meter.gpu;
        let InFlight { queries, censuses, .. } = &mut self.record;
        let _pass = gpu.pass("particle census");
        let query = nth_query(gpu, &mut queries.living, censuses.len(), "living particles")?;
        gpu.switch(glow::RASTERIZER_DISCARD, true);
        query.count_primitives(draw);
        gpu.switch(glow::RASTERIZER_DISCARD, false);
        censuses.push(Census { capacity, counts_as_group });
        Ok(())
    }

    /// Ends the frame, and returns what is known of it already.
    pub fn end(self) -> FrameStats<Count> {
        let Self { meter, mut record, started, draws_before } = self;
        if let Some([_, end]) = &record.queries.stamps {
            end.stamp();
        }
        record.stats.draws = meter.gpu.0.counters.get().draws - draws_before;
        record.stats.cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        let known = record.stats.before_answers(!record.censuses.is_empty());
        meter.next_frame += 1;
        meter.in_flight.push_back(record);
        known
    }
}

fn nth_query<'a>(
    gpu: &Gpu,
    pool: &'a mut Vec<Query>,
    index: usize,
    label: &'static str,
) -> Result<&'a Query> {
    if index == pool.len() {
        pool.push(Query::new(gpu, label)?);
    }
    Ok(&pool[index])
}
