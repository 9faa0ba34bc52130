//! Takes the timings. At each size, every series draws one frame, which warms it up and is
//! checked. Then they take turns, so that a machine whose speed drifts treats them alike.

use crate::{
    cli::SceneOptions,
    commands::{
        likeness::{self, Verdict},
        spread::Spread,
    },
    scenes::{Mode, Shot, wave::Technique},
    stage::{Report, Stage},
    text::grouped,
};
use anyhow::Result;
use glam::UVec2;
use indicatif::ProgressBar;
use instanced_cubes::{Gpu, Picture, gl::Target};
use std::time::Instant;

pub const PROGRESS_STEPS: u64 = 1000;

/// Half of the time asked for is shared out evenly. The rest goes on checks and slow frames.
const SHARED_TIME: f64 = 0.5;
/// A frame predicted to take more than this share of the time is left out, where that is allowed.
const TOO_SLOW: f64 = 1.0 / 35.0;
const LEAST_SAMPLES: usize = 3;
const TURN_SECONDS: f64 = 0.025;
/// A frame this slow is timed once, unwarmed: beside it, warming up is lost in the noise.
const HUGE_FRAME_SECONDS: f64 = 5.0;

/// One line of the plot.
#[derive(Clone, Copy, PartialEq)]
pub struct Series {
    pub technique: Option<Technique>,
    pub mode: Mode,
}

impl Series {
    pub fn name(self) -> String {
        match (self.technique, self.mode) {
            (Some(technique), Mode::Instanced) => technique.name().into(),
            (Some(technique), mode) => format!("{}, {}", technique.name(), mode.name()),
            (None, mode) => mode.name().into(),
        }
    }
}

pub struct Results {
    pub renderer: String,
    pub frame: UVec2,
    /// What the sizes count.
    pub things: &'static str,
    /// The baseline is first.
    pub series: Vec<Series>,
    pub rows: Vec<Row>,
}

impl Results {
    /// The size and timing of each row of `series` that was timed, smallest first.
    pub fn timings(&self, series: Series) -> impl Iterator<Item = (u64, &Timing)> {
        self.rows.iter().filter(move |row| row.series == series).filter_map(|row| {
            match &row.outcome {
                Outcome::Timed(timing) => Some((row.size, timing)),
                _ => None,
            }
        })
    }
}

pub struct Row {
    pub size: u64,
    pub series: Series,
    pub outcome: Outcome,
}

pub enum Outcome {
    Timed(Timing),
    TooSlow,
    WrongPicture(String),
}

pub struct Timing {
    pub last_frame: Report,
    pub frame_ms: Spread,
    pub cpu_ms: Option<f64>,
    pub gpu_ms: Option<f64>,
}

pub struct Bench<'a> {
    pub gpu: &'a Gpu,
    pub series: &'a [Series],
    pub sizes: &'a [SceneOptions],
    pub seconds: f64,
    pub may_skip: bool,
}

impl Bench<'_> {
    pub fn run(&self, progress: &ProgressBar) -> Result<Results> {
        let target = Target::new(self.gpu, self.sizes[0].size)?;
        let mut results = Results {
            renderer: self.gpu.capabilities().renderer.clone(),
            frame: target.size(),
            things: "",
            series: self.series.to_vec(),
            rows: Vec::new(),
        };
        for (done, options) in self.sizes.iter().enumerate() {
            let show = |message: String, fraction: f64| {
                let overall = (done as f64 + fraction) / self.sizes.len() as f64;
                progress.set_position((overall * PROGRESS_STEPS as f64) as u64);
                progress.set_message(message);
            };
            self.run_size(options, &target, &mut results, &show)?;
        }
        progress.finish_and_clear();
        Ok(results)
    }

    fn run_size(
        &self,
        options: &SceneOptions,
        target: &Target,
        results: &mut Results,
        show: &dyn Fn(String, f64),
    ) -> Result<()> {
        let mut runners: Vec<Runner> = Vec::new();
        let mut size = 0;
        for &series in self.series {
            if runners.is_empty()
                || !self.may_skip
                || predicted_ms(results, series, size) < 1e3 * self.seconds * TOO_SLOW
            {
                let mut runner = Runner::new(self.gpu, options, series)?;
                (results.things, size) = runner.stage.scene.population();
                show(
                    format!("{} {}: checking {}", grouped(size), results.things, series.name()),
                    0.0,
                );
                runner.warm_up(target, &runners)?;
                runners.push(runner);
            }
        }

        let share = self.seconds * SHARED_TIME / (self.sizes.len() * self.series.len()) as f64;
        while runners.iter().any(|runner| runner.wants_turn(share)) {
            let done = runners.iter().map(|runner| (runner.seconds / share).min(1.0)).sum::<f64>();
            show(
                format!("{} {}: timing", grouped(size), results.things),
                done / runners.len() as f64,
            );
            for runner in runners.iter_mut().filter(|runner| runner.wants_turn(share)) {
                runner.take_turn()?;
            }
        }

        results.rows.extend(self.series.iter().map(|&series| {
            let runner = runners.iter().find(|runner| runner.series == series);
            Row { size, series, outcome: runner.map_or(Outcome::TooSlow, Runner::outcome) }
        }));
        Ok(())
    }
}

/// Carries on the line through the last two timings.
fn predicted_ms(results: &Results, series: Series, size: u64) -> f64 {
    let points: Vec<_> = results
        .timings(series)
        .map(|(size, timing)| (size as f64, timing.frame_ms.median))
        .collect();
    match points[..] {
        [] => 0.0,
        [(_, ms)] => ms,
        [.., (small, fast), (large, slow)] => {
            slow + (slow - fast) / (large - small) * (size as f64 - large)
        }
    }
}

/// One series at one size.
struct Runner {
    series: Series,
    options: SceneOptions,
    stage: Stage,
    picture: Option<Picture>,
    fault: Option<String>,
    /// Each timed frame, and its milliseconds.
    samples: Vec<(Report, f64)>,
    seconds: f64,
}

impl Runner {
    fn new(gpu: &Gpu, options: &SceneOptions, series: Series) -> Result<Self> {
        let options = SceneOptions { technique: series.technique, ..options.clone() };
        let stage = Stage::new(gpu, &options)?;
        Ok(Self {
            series,
            options,
            stage,
            picture: None,
            fault: None,
            samples: Vec::new(),
            seconds: 0.0,
        })
    }

    /// Draws the first frame, and checks it against those that `earlier` runners drew.
    fn warm_up(&mut self, target: &Target, earlier: &[Runner]) -> Result<()> {
        self.time_frame(0)?;
        if self.seconds < HUGE_FRAME_SECONDS {
            self.samples.clear();
            self.seconds = 0.0;
        }
        let picture = target.read()?;
        let twin = earlier.iter().find(|other| other.series.technique == self.series.technique);
        let [twin, baseline] = [twin, earlier.first()].map(|other| other?.picture.as_ref());
        let cube_width = self.options.wave_settings().view.cube_width(target.size());
        let verdicts = [
            Some(Verdict {
                passed: !likeness::is_blank(&picture),
                detail: "the scene is blank".into(),
            }),
            twin.map(|twin| likeness::identical(twin, &picture)),
            baseline.map(|baseline| likeness::same_wave(baseline, &picture, cube_width)),
        ];
        self.fault = verdicts
            .into_iter()
            .flatten()
            .find(|verdict| !verdict.passed)
            .map(|verdict| verdict.detail);
        self.picture = Some(picture);
        Ok(())
    }

    fn wants_turn(&self, share: f64) -> bool {
        let lacks_samples = self.samples.len() < LEAST_SAMPLES && self.seconds < HUGE_FRAME_SECONDS;
        self.fault.is_none() && (self.seconds < share || lacks_samples)
    }

    fn take_turn(&mut self) -> Result<()> {
        let until = self.seconds + TURN_SECONDS;
        while self.seconds < until {
            self.time_frame(self.samples.len() + 1)?;
        }
        Ok(())
    }

    fn time_frame(&mut self, number: usize) -> Result<()> {
        let time = self.options.time.unwrap_or(2.0 + number as f64 / 60.0);
        let started = Instant::now();
        let report = self.stage.render_to_completion(&Shot::new(
            self.options.size,
            time,
            self.series.mode,
        ))?;
        let seconds = started.elapsed().as_secs_f64();
        self.samples.push((report, seconds * 1e3));
        self.seconds += seconds;
        Ok(())
    }

    fn outcome(&self) -> Outcome {
        let median = |figure: fn(&Report) -> Option<f64>| {
            Spread::of(self.samples.iter().filter_map(|(report, _)| figure(report)))
                .map(|spread| spread.median)
        };
        match (
            &self.fault,
            self.samples.last().zip(Spread::of(self.samples.iter().map(|&(_, ms)| ms))),
        ) {
            (Some(fault), _) => Outcome::WrongPicture(fault.clone()),
            (None, None) => Outcome::TooSlow,
            (None, Some((&(last_frame, _), frame_ms))) => Outcome::Timed(Timing {
                last_frame,
                frame_ms,
                cpu_ms: median(|report| Some(report.stats.cpu_ms)),
                gpu_ms: median(|report| report.stats.gpu_ms),
            }),
        }
    }
}
