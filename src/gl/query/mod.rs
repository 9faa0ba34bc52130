//! Counts and times each frame.
//!
//! Draws and uploads are counted where they are issued. Primitives and GPU time come from GL
//! queries, whose results come a frame or two later: the [`Meter`] keeps a ring of them, and
//! reads only those that are available.

mod live_count;
mod object;
mod stats;

pub(super) use stats::Counters;
pub use stats::{Count, FrameStats, Submitted};

use super::Gpu;
use crate::Result;
use live_count::LiveCount;
use object::Query;
use std::{collections::VecDeque, time::Instant};

/// Letting the CPU run further ahead would only add latency and memory.
const MAX_FRAMES_IN_FLIGHT: usize = 3;
/// A caller that never collects its frames must not fill the memory.
const MAX_UNCOLLECTED: usize = 256;

impl Gpu {
    pub(super) fn count(&self, raise: impl FnOnce(&mut Counters)) {
        let mut counters = self.0.counters.get();
        raise(&mut counters);
        self.0.counters.set(counters);
    }
}

/// One frame's queries, which a later frame reuses.
#[derive(Debug)]
struct Queries {
    /// The frame's start and end, where the timer can be trusted.
    timestamps: Option<[Query; 2]>,
    /// One for each scene pass.
    primitives: Vec<Query>,
    /// One for each draw whose live instances the GPU counts.
    live: Vec<Query>,
}

/// A frame whose queries may not have their results.
#[derive(Debug)]
struct InFlight {
    stats: FrameStats,
    queries: Queries,
    /// How many of the `primitives` queries were used.
    counted_passes: usize,
    live_counts: Vec<LiveCount>,
}

impl InFlight {
    fn is_available(&self) -> bool {
        let Queries { timestamps, primitives, live } = &self.queries;
        let used = primitives[..self.counted_passes].iter().chain(&live[..self.live_counts.len()]);
        used.chain(timestamps.iter().flatten()).rev().all(Query::is_available)
    }

    fn with_results(&self) -> FrameStats {
        let Queries { timestamps, primitives, live } = &self.queries;
        let mut stats = self.stats;
        stats.primitives = primitives[..self.counted_passes].iter().map(Query::result).sum();
        let nanoseconds =
            timestamps.as_ref().and_then(|[from, to]| to.result().checked_sub(from.result()));
        // A timer without counter bits reads 0.
        stats.gpu_ms = nanoseconds.filter(|&time| time > 0).map(|time| time as f64 / 1e6);
        for (count, query) in self.live_counts.iter().zip(live) {
            count.apply(query.result(), &mut stats);
        }
        stats
    }
}

/// Measures a sequence of frames. It keeps the newest 256 that have not been collected.
#[derive(Debug)]
pub struct Meter {
    /// Whether scene passes count their primitives, as they do by default. The query turns off a
    /// fast geometry path on some AMD GPUs, so turn it off for frames that are timed.
    pub count_primitives: bool,
    max_in_flight: usize,
    gpu: Gpu,
    next_frame: u64,
    in_flight: VecDeque<InFlight>,
    spare: Vec<Queries>,
    /// Frames that `begin_frame` had to wait for, and that no one has collected.
    uncollected: VecDeque<FrameStats>,
}

impl Meter {
    /// A meter whose first frame is number 0.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            count_primitives: true,
            max_in_flight: MAX_FRAMES_IN_FLIGHT,
            gpu: gpu.clone(),
            next_frame: 0,
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            uncollected: VecDeque::new(),
        }
    }

    /// For passes, of which a displayed frame may have many: the six faces of a cube map must not
    /// wait for each other. It retires what has finished, and waits only behind 64 of them.
    pub(crate) fn for_passes(gpu: &Gpu) -> Self {
        Self { max_in_flight: 64, ..Self::new(gpu) }
    }

    /// Starts a frame. Waits only if three earlier frames are still on the GPU.
    pub fn begin_frame(&mut self) -> Result<Frame<'_>> {
        while self.in_flight.len() >= MAX_FRAMES_IN_FLIGHT
            && (self.in_flight.len() == self.max_in_flight || self.in_flight[0].is_available())
        {
            let oldest = self.retire_oldest();
            if self.uncollected.len() == MAX_UNCOLLECTED {
                self.uncollected.pop_front();
            }
            self.uncollected.extend(oldest);
        }
        let started = Instant::now();
        let queries = self.spare.pop().map_or_else(|| self.new_queries(), Ok)?;
        if let Some([start, _]) = &queries.timestamps {
            start.timestamp();
        }
        let stats = FrameStats { frame: self.next_frame, ..FrameStats::default() };
        let record = InFlight { stats, queries, counted_passes: 0, live_counts: Vec::new() };
        Ok(Frame { draws_before: self.gpu.0.counters.get().draws, meter: self, record, started })
    }

    /// The oldest frame not yet collected, if the GPU has finished it. Never waits.
    pub fn poll(&mut self) -> Option<FrameStats> {
        if self.uncollected.is_empty() && !self.in_flight.front()?.is_available() {
            return None;
        }
        self.wait()
    }

    /// The oldest frame not yet collected, once the GPU has finished it.
    pub fn wait(&mut self) -> Option<FrameStats> {
        self.uncollected.pop_front().or_else(|| self.retire_oldest())
    }

    fn retire_oldest(&mut self) -> Option<FrameStats> {
        let frame = self.in_flight.pop_front()?;
        let stats = frame.with_results();
        self.spare.push(frame.queries);
        Some(stats)
    }

    fn new_queries(&self) -> Result<Queries> {
        let timestamps = match self.gpu.capabilities().software {
            true => None,
            false => {
                Some([Query::new(&self.gpu, "frame start")?, Query::new(&self.gpu, "frame end")?])
            }
        };
        Ok(Queries { timestamps, primitives: Vec::new(), live: Vec::new() })
    }
}

/// A frame being issued. One that drops without [`Frame::end`] is not reported.
#[derive(Debug)]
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
        let InFlight { stats, queries, counted_passes, .. } = &mut self.record;
        let _pass = gpu.pass("scene");
        let before = gpu.0.counters.get();
        let submitted = if self.meter.count_primitives {
            let pool = &mut queries.primitives;
            let query = nth_query(gpu, pool, *counted_passes, "scene primitives")?;
            *counted_passes += 1;
            query.count_primitives(draw)?
        } else {
            draw()?
        };
        let after = gpu.0.counters.get();

        stats.draw_calls += after.draws - before.draws;
        stats.instanced_draws += after.instanced_draws - before.instanced_draws;
        stats.instances += after.instances - before.instances;
        stats.triangles += after.triangles - before.triangles;
        stats.uploaded_bytes += after.uploaded_bytes - before.uploaded_bytes;
        stats.submitted_draws += submitted.objects;
        stats.instance_groups += submitted.groups;
        Ok(())
    }

    /// Adds to [`FrameStats::full_detail_triangles`], which GL cannot tell from the draws.
    pub fn add_full_detail_triangles(&mut self, triangles: u64) {
        self.record.stats.full_detail_triangles += triangles;
    }

    /// Ends the frame, and returns what is known of it already.
    pub fn end(self) -> FrameStats<Count> {
        let Self { meter, mut record, started, draws_before } = self;
        if let Some([_, end]) = &record.queries.timestamps {
            end.timestamp();
        }
        record.stats.draws = meter.gpu.0.counters.get().draws - draws_before;
        record.stats.cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        let known = record.stats.before_results(!record.live_counts.is_empty());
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
