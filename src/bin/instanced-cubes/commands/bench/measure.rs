//! Takes the timings. At each size, every series draws one frame, which warms it up and is
//! checked. Then they take turns, so that a machine whose speed drifts treats them alike.

use super::{
    picture_check::PictureCheck,
    results::{Capacity, Outcome, Results, Row},
    runner::Runner,
    schedule::{Estimate, extrapolate, extrapolate_levels, slowest_affordable},
    series::{Method, Series, Sizes, resized},
};
use crate::{commands::show_options::ShowOptions, text::grouped};
use anyhow::Result;
use indicatif::ProgressBar;
use instanced_cubes::{Error, Gpu, gl::Target};
use std::{collections::BTreeSet, time::Instant};

/// This much of the time is shared out evenly. The rest goes on checks and slow frames.
const SHARED_TIME: f64 = 0.35;
/// How much of the time that is left one size may take, and the last size.
const SIZE_BUDGETS: [f64; 2] = [0.55, 0.8];
/// How much of the time that is left the reference pictures of one size may take.
const REFERENCE_BUDGET: f64 = 0.4;
/// The same for a size that has no rows.
const PROBE_REFERENCE_BUDGET: f64 = 0.03;
/// The scene's time in the first frame, unless it is held.
const START_TIME: f64 = 2.0;

pub struct Bench<'a> {
    pub gpu: &'a Gpu,
    pub target: &'a Target,
    pub show: &'a ShowOptions,
    pub sizes: &'a BTreeSet<u32>,
    /// The user named no sizes, so those that the scene cannot hold are left out.
    pub sizes_are_default: bool,
    pub seconds: f64,
    /// Whether to leave out what would pass `seconds`.
    pub is_limited: bool,
    pub started: Instant,
    pub progress: &'a ProgressBar,
    pub results: Results,
}

impl<'a> Bench<'a> {
    pub fn run(mut self) -> Result<Results> {
        let largest = self.sizes.last().copied().unwrap_or(1);
        let probes = Sizes::of(&self.show.scene)
            .probes
            .iter()
            .filter(|&&size| self.is_limited && size < largest);
        let all: BTreeSet<_> = self.sizes.iter().chain(probes).copied().collect();
        let smallest = all.first().copied().unwrap_or(1);
        for &size in &all {
            let budget_ms = self.remaining_ms() * SIZE_BUDGETS[usize::from(size == largest)];
            match self.run_size(size, budget_ms) {
                Err(error) if self.sizes_are_default && size > smallest && is_limit(&error) => {
                    self.results.limit = Some((resized(&self.show.scene, size).objects().1, error));
                    break;
                }
                outcome => outcome?,
            }
        }
        self.search_downward(smallest)?;
        self.results.rows.sort_by_key(|row| row.size);
        self.progress.finish_and_clear();
        Ok(self.results)
    }

    fn show_at(&self, size: u32) -> ShowOptions {
        ShowOptions { scene: resized(&self.show.scene, size), ..self.show.clone() }
    }

    fn remaining_ms(&self) -> f64 {
        let left = 1e3 * (self.seconds - self.started.elapsed().as_secs_f64());
        if self.is_limited { left } else { f64::INFINITY }
    }

    fn run_size(&mut self, size: u32, budget_ms: f64) -> Result<()> {
        let show = self.show_at(size);
        let (count, all_series) = (show.scene.objects().1, self.results.series.clone());
        let estimates: Vec<_> =
            all_series.iter().map(|&series| self.estimate(series, count)).collect();
        let slowest = self.slowest_to_run(&estimates, budget_ms);
        let is_run =
            |estimate: &Option<Estimate>| estimate.is_none_or(|it| Some(it.frame_ms) <= slowest);
        let chosen = all_series.iter().zip(&estimates).filter(|(_, estimate)| is_run(estimate));
        let chosen: Vec<_> = chosen.map(|(&series, _)| series).collect();
        if !self.sizes.contains(&size) {
            return self.probe(&show, &chosen);
        }

        let mut runners = self.warm_up(&show, &chosen)?;
        if !runners.is_empty() {
            self.check(&show, &mut runners, REFERENCE_BUDGET)?;
        }
        let share = self.seconds * SHARED_TIME / (self.sizes.len() * all_series.len()) as f64;
        self.take_turns(&mut runners, count, share)?;

        // A series that proved slower than one that was left out is reported as too slow too.
        let left_out = estimates.iter().filter(|estimate| !is_run(estimate)).flatten();
        let limit = left_out.map(|estimate| estimate.frame_ms).fold(f64::INFINITY, f64::min);
        for (&series, estimate) in all_series.iter().zip(&estimates) {
            let outcome =
                match runners.iter().find(|runner| runner.series == series).map(Runner::outcome) {
                    Some(Outcome::Timed(timing)) if timing.frame_ms.median > limit => {
                        Outcome::TooSlow { predicted_ms: Some(timing.frame_ms.median) }
                    }
                    Some(outcome) => outcome,
                    None => Outcome::TooSlow { predicted_ms: estimate.map(|it| it.frame_ms) },
                };
            self.results.rows.push(Row { size: count, series, outcome });
        }
        Ok(())
    }

    /// Checks the runners' pictures, in `budget` of the time that is left.
    fn check(&self, show: &ShowOptions, runners: &mut [Runner], budget: f64) -> Result<()> {
        let (count, series) = (show.scene.objects().1, &self.results.series);
        let frame_ms = |series: &Series| Some(self.estimate(*series, count)?.frame_ms);
        self.announce(count, "checking");
        PictureCheck {
            gpu: self.gpu,
            target: self.target,
            scene: &show.scene,
            time: self.time(),
            budget_ms: budget * self.remaining_ms(),
            baseline_ms: frame_ms(&series[0]),
            full_detail_ms: series.iter().find(|it| it.method == Method::Culled).and_then(frame_ms),
        }
        .run(runners)
    }

    fn estimate(&self, series: Series, count: u64) -> Option<Estimate> {
        let predict =
            if series.method == Method::Levels { extrapolate_levels } else { extrapolate };
        Some(Estimate {
            frame_ms: predict(&self.results.frame_times(series), count)?,
            warm_up_ms: extrapolate(&self.results.curve(series, |it| it.warm_up_ms), count)?,
        })
    }

    fn slowest_to_run(&self, estimates: &[Option<Estimate>], budget_ms: f64) -> Option<f64> {
        let estimates: Vec<_> = estimates.iter().flatten().copied().collect();
        let slowest = slowest_affordable(&estimates, budget_ms)?;
        // One size says nothing of how the series will rank at the next, so all run or none does.
        let sizes_known: BTreeSet<_> = self.results.points.iter().map(|point| point.size).collect();
        let leaves_some_out = estimates.iter().any(|estimate| estimate.frame_ms > slowest);
        (sizes_known.len() > 1 || !leaves_some_out).then_some(slowest)
    }

    /// For a series that misses 60 Hz at every size so far, tries smaller ones.
    fn search_downward(&mut self, mut size: u32) -> Result<()> {
        while size > 1 {
            size /= 2;
            let show = self.show_at(size);
            let mut slow = self.results.series.clone();
            slow.retain(|&series| {
                matches!(self.results.capacity(series), Some(Capacity::Under(_)))
            });
            if slow.is_empty() {
                break;
            }
            let first_warm_up =
                |&series: &Series| self.results.curve(series, |it| it.warm_up_ms)[0].1;
            // A warm-up includes one frame, so three of them bound the timed frames too.
            if 3.0 * slow.iter().map(first_warm_up).sum::<f64>() > self.remaining_ms() {
                break;
            }
            self.probe(&show, &slow)?;
        }
        Ok(())
    }

    /// Times a few frames at a size that has no rows, unless it is to report a wrong picture.
    fn probe(&mut self, show: &ShowOptions, series: &[Series]) -> Result<()> {
        let (mut runners, size) = (self.warm_up(show, series)?, show.scene.objects().1);
        if let Some(levels) = runners.iter_mut().find(|it| it.series.method == Method::Levels) {
            self.check(show, std::slice::from_mut(levels), PROBE_REFERENCE_BUDGET)?;
            if levels.fault.is_some() {
                self.results.rows.push(Row {
                    size,
                    series: levels.series,
                    outcome: levels.outcome(),
                });
            }
        }
        self.take_turns(&mut runners, size, 0.0)
    }

    fn take_turns(&mut self, runners: &mut [Runner], count: u64, share: f64) -> Result<()> {
        while runners.iter().any(|runner| runner.wants_turn(share)) {
            self.announce(count, "timing");
            runners.iter_mut().try_for_each(|runner| runner.take_turn(share))?;
        }
        self.results.points.extend(runners.iter().filter_map(Runner::point));
        Ok(())
    }

    fn time(&self) -> f64 {
        self.show.time.unwrap_or(START_TIME)
    }

    fn announce(&self, count: u64, activity: &str) {
        self.progress.set_position((1e3 * self.started.elapsed().as_secs_f64()) as u64);
        self.progress.set_message(format!(
            "{} {}: {activity}",
            grouped(count),
            self.results.objects
        ));
    }

    fn warm_up(&self, show: &ShowOptions, series: &[Series]) -> Result<Vec<Runner<'a>>> {
        let runner = |&series: &Series| {
            self.announce(show.scene.objects().1, &format!("warming up {}", series.name()));
            Runner::new(self.gpu, self.target, show, series, self.time())
        };
        series.iter().map(runner).collect()
    }
}

/// Whether a scene that worked at a smaller size met a limit, and not a fault of a shader or of GL.
fn is_limit(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), None | Some(Error::Invalid(_) | Error::OutOfMemory(_)))
}
