//! What a run leaves behind: its files, and the original's closing lines.

use super::clock::Clock;
use crate::{
    frame::Report,
    output::{Completion, PictureFile, Recorder, StatsFile, console::say},
    scenes::Mode,
};
use anyhow::{Context, Result, ensure};
use instanced_cubes::Picture;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Shared, so that another thread can close a run whose last frame is stuck in the driver.
#[derive(Clone)]
pub struct RunResults(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    stats: Option<StatsFile>,
    screenshot: Option<PictureFile>,
    recorder: Option<Recorder>,
    planned_frames: Option<u64>,
    instanced_frames: u64,
    individual_frames: u64,
    last_draws: u64,
    amplitude: Option<f64>,
    is_loading: bool,
    /// Set once the run has begun.
    clock: Option<Clock>,
}

impl RunResults {
    pub fn new(stats: Option<StatsFile>, screenshot: Option<PictureFile>) -> Self {
        Self(Arc::new(Mutex::new(State {
            stats,
            screenshot,
            is_loading: true,
            ..State::default()
        })))
    }

    /// A run that ends with fewer than `frames` has been cut short.
    pub fn plan(&self, frames: Option<u64>) {
        self.state().planned_frames = frames;
    }

    pub fn set_recorder(&self, recorder: Option<Recorder>) {
        self.state().recorder = recorder;
    }

    pub fn add_report(&self, report: &Report) -> Result<()> {
        let mut state = self.state();
        state.last_draws = report.stats.draws;
        match report.drawn.mode {
            Mode::Instanced => state.instanced_frames += 1,
            Mode::Individual => state.individual_frames += 1,
        }
        state.stats.as_mut().map_or(Ok(()), |file| file.write(&report.stats))
    }

    pub fn record(&self, picture: Option<Picture>) -> Result<()> {
        let mut state = self.state();
        state
            .recorder
            .as_mut()
            .zip(picture)
            .map_or(Ok(()), |(recorder, picture)| recorder.add(picture))
    }

    /// Notes what the closing lines would say of the scene now.
    pub fn set_scene(&self, amplitude: Option<f64>, clock: Clock) {
        let mut state = self.state();
        (state.amplitude, state.clock, state.is_loading) = (amplitude, Some(clock), false);
    }

    /// Whether the scene is still being built.
    pub fn is_loading(&self) -> bool {
        self.state().is_loading
    }

    /// Closes the files and prints the closing lines. A second call does nothing.
    pub fn conclude(&self, last_frame: Option<&Picture>) -> Result<()> {
        // Held throughout, so that a second caller cannot exit in the middle of the first's work.
        let mut held = self.state();
        let state = std::mem::take(&mut *held);
        let State { instanced_frames, individual_frames, last_draws, .. } = state;
        let frames = instanced_frames + individual_frames;
        let is_short = state.planned_frames.is_some_and(|planned| frames < planned);
        let run = if is_short { Completion::CutShort } else { Completion::Whole };

        // One file's failure must not cost the others.
        let recorded = state.recorder.map_or(Ok(()), |recorder| {
            ensure!(frames > 0, "interrupted before the first frame was recorded");
            recorder.finish(run)
        });
        let counted = state.stats.map_or(Ok(()), |file| file.finish(run));
        let saved = state.screenshot.map_or(Ok(()), |file| {
            let unsaved = || {
                format!(
                    "interrupted before a frame was finished, so {} was not saved",
                    file.path().display()
                )
            };
            file.save(last_frame.with_context(unsaved)?, run)
        });
        recorded.and(counted).and(saved)?;

        let Some(time) = state.clock.map(|clock| clock.now()) else {
            return Ok(());
        };
        let amplitude =
            state.amplitude.map_or(String::new(), |value| format!(" amplitude={value:.2};"));
        say(format_args!(
            "Completed {frames} frames; last frame draws={last_draws};{amplitude} time={time:.3}\n\
             Instanced frames={instanced_frames}; individual frames={individual_frames}"
        ))
    }

    /// Ends a run that failed. Its files replace nothing.
    pub fn discard(&self) {
        *self.state() = State::default();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
