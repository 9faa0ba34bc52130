//! The record of a run: `--stats`, and the original's closing lines.

use super::clock::Clock;
use crate::{
    output::{StatsFile, console::say},
    scenes::Mode,
    stage::Report,
};
use anyhow::Result;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Shared, so that the window's thread can close a run whose last frame is stuck in the driver.
#[derive(Clone)]
pub struct Journal(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    stats: Option<StatsFile>,
    instanced_frames: u64,
    individual_frames: u64,
    last_draws: u64,
    amplitude: Option<f64>,
    clock: Option<Clock>,
}

impl Journal {
    pub fn new(stats: Option<StatsFile>) -> Self {
        Self(Arc::new(Mutex::new(Entries { stats, ..Entries::default() })))
    }

    pub fn add(&self, report: &Report) -> Result<()> {
        let mut entries = self.entries();
        entries.last_draws = report.stats.draws;
        match report.drawn.mode {
            Mode::Instanced => entries.instanced_frames += 1,
            Mode::Individual => entries.individual_frames += 1,
        }
        entries.stats.as_mut().map_or(Ok(()), |file| file.write(&report.stats))
    }

    /// Notes what the closing lines would say of the scene now.
    pub fn set_scene(&self, amplitude: Option<f64>, clock: Clock) {
        let mut entries = self.entries();
        (entries.amplitude, entries.clock) = (amplitude, Some(clock));
    }

    /// Closes `--stats` and prints the closing lines, unless the run has not begun or is closed.
    pub fn conclude(&self) -> Result<()> {
        // Held throughout, so that a second caller cannot exit in the middle of the first's lines.
        let mut entries = self.entries();
        let Entries { instanced_frames, individual_frames, last_draws, amplitude, clock, .. } =
            std::mem::take(&mut *entries);
        let Some(time) = clock.map(|clock| clock.now()) else {
            return Ok(());
        };
        let frames = instanced_frames + individual_frames;
        let amplitude = amplitude.map_or(String::new(), |value| format!(" amplitude={value:.2};"));
        say(format_args!(
            "Completed {frames} frames; last frame draws={last_draws};{amplitude} time={time:.3}\n\
             Instanced frames={instanced_frames}; individual frames={individual_frames}"
        ))
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
