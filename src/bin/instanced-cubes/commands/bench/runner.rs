//! Times one series at one size.

use super::{
    results::{Checked, Outcome, Point, Timing},
    schedule::min_frames,
    series::{Method, Series},
};
use crate::{
    commands::show_options::ShowOptions,
    frame::{FrameRenderer, FrameRequest, Report},
    quartiles::Quartiles,
};
use anyhow::Result;
use instanced_cubes::{Gpu, Picture, gl::Target};
use std::time::Instant;

const TURN_SECONDS: f64 = 0.025;

pub struct Runner<'a> {
    pub series: Series,
    pub renderer: FrameRenderer,
    /// The first frame, which warms it up and is not timed.
    pub picture: Picture,
    pub fault: Option<String>,
    pub checked: Checked,
    size: u64,
    request: FrameRequest<'a>,
    time_is_held: bool,
    primitives: u64,
    warm_up_ms: f64,
    /// Each timed frame, and its milliseconds.
    frames: Vec<(Report, f64)>,
    seconds: f64,
}

impl<'a> Runner<'a> {
    pub fn new(
        gpu: &Gpu,
        target: &'a Target,
        show: &ShowOptions,
        series: Series,
        time: f64,
    ) -> Result<Self> {
        let started = Instant::now();
        let mut renderer = FrameRenderer::new(gpu, &series.apply(&show.scene))?;
        let request = show.request(target, time, series.mode);
        let (first, picture) = renderer.capture(&request)?;
        Ok(Self {
            series,
            renderer,
            picture,
            fault: None,
            checked: Checked::Nothing,
            size: show.scene.objects().1,
            request: FrameRequest { count_primitives: false, ..request },
            time_is_held: show.time.is_some(),
            primitives: first.stats.primitives,
            warm_up_ms: started.elapsed().as_secs_f64() * 1e3,
            frames: Vec::new(),
            seconds: 0.0,
        })
    }

    /// `share` is the seconds that each series is given.
    pub fn wants_turn(&self, share: f64) -> bool {
        let lacks_frames =
            self.frames.first().is_none_or(|&(_, ms)| self.frames.len() < min_frames(ms));
        self.fault.is_none() && !self.lacks_check() && (self.seconds < share || lacks_frames)
    }

    /// Levels of detail can trade any amount of quality for speed, so they are not timed unchecked.
    fn lacks_check(&self) -> bool {
        self.series.method == Method::Levels && self.checked == Checked::Nothing
    }

    pub fn take_turn(&mut self, share: f64) -> Result<()> {
        let until = self.seconds + TURN_SECONDS;
        while self.seconds < until && self.wants_turn(share) {
            if !self.time_is_held {
                self.request.time += 1.0 / 60.0;
            }
            let started = Instant::now();
            let report = self.renderer.render_to_completion(&self.request)?;
            let seconds = started.elapsed().as_secs_f64();
            self.frames.push((report, seconds * 1e3));
            self.seconds += seconds;
        }
        Ok(())
    }

    pub fn point(&self) -> Option<Point> {
        let Self { series, size, warm_up_ms, checked, .. } = *self;
        Some(Point { series, size, warm_up_ms, checked, frame_ms: self.frame_ms()?.median })
    }

    pub fn outcome(&self) -> Outcome {
        let median = |figure: fn(&Report) -> Option<f64>| {
            Quartiles::of(self.frames.iter().filter_map(|(report, _)| figure(report)))
                .map(|it| it.median)
        };
        let Some((&(mut last_frame, _), frame_ms)) = self.frames.last().zip(self.frame_ms()) else {
            return self.fault.clone().map_or(Outcome::Unchecked, Outcome::WrongPicture);
        };
        last_frame.stats.primitives = self.primitives;
        Outcome::Timed(Box::new(Timing {
            last_frame,
            checked: self.checked,
            frame_ms,
            cpu_ms: median(|report| Some(report.stats.cpu_ms)),
            gpu_ms: median(|report| report.stats.gpu_ms),
        }))
    }

    fn frame_ms(&self) -> Option<Quartiles> {
        Quartiles::of(self.frames.iter().map(|&(_, ms)| ms))
    }
}
