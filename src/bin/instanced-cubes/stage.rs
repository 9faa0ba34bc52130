//! The one frame function, which serves the window, capture, `verify` and `bench`.

use crate::{
    cli::SceneOptions,
    overlay::Overlay,
    scenes::{self, Drawn, Scene, Shot},
};
use anyhow::{Context, Result};
use instanced_cubes::{
    Gpu,
    gl::query::{FrameStats, Meter},
};
use std::collections::VecDeque;

/// A frame that the GPU has finished.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    pub stats: FrameStats,
    pub drawn: Drawn,
}

pub struct Stage {
    gpu: Gpu,
    pub scene: Box<dyn Scene>,
    overlay: Option<Overlay>,
    meter: Meter,
    /// One for each frame that the meter has yet to report.
    unreported: VecDeque<Drawn>,
}

impl Stage {
    pub fn new(gpu: &Gpu, options: &SceneOptions) -> Result<Self> {
        let _pass = gpu.pass("set-up");
        Ok(Self {
            gpu: gpu.clone(),
            scene: scenes::build(gpu, options)?,
            overlay: (!options.no_overlay).then(|| Overlay::new(gpu)).transpose()?,
            meter: Meter::new(gpu),
            unreported: VecDeque::new(),
        })
    }

    /// Issues one frame to the bound framebuffer. Returns `false` if it was given up, in which
    /// case it must not be shown and is never reported.
    pub fn render(&mut self, shot: &Shot) -> Result<bool> {
        let _pass = self.gpu.pass("frame");
        let mut frame = self.meter.begin_frame()?;
        let Some(drawn) = self.scene.draw(&mut frame, shot)? else {
            return Ok(false);
        };
        if let Some(overlay) = &mut self.overlay {
            overlay.draw(shot.size, self.scene.card())?;
        }
        frame.end();
        self.unreported.push_back(drawn);
        Ok(true)
    }

    /// Renders one frame and waits until the GPU has finished it.
    pub fn render_to_completion(&mut self, shot: &Shot) -> Result<Report> {
        self.render(shot)?;
        self.gpu.finish();
        self.wait().context("the frame was given up")
    }

    /// The oldest frame not yet reported, if the GPU has finished it.
    pub fn poll(&mut self) -> Option<Report> {
        let stats = self.meter.poll()?;
        self.report(stats)
    }

    /// The oldest frame not yet reported, once the GPU has finished it.
    pub fn wait(&mut self) -> Option<Report> {
        let stats = self.meter.wait()?;
        self.report(stats)
    }

    pub fn toggle_figures(&mut self) {
        if let Some(overlay) = &mut self.overlay {
            overlay.toggle_figures();
        }
    }

    fn report(&mut self, stats: FrameStats) -> Option<Report> {
        let report = Report { stats, drawn: self.unreported.pop_front()? };
        if let Some(overlay) = &mut self.overlay {
            overlay.note_report(report);
        }
        Some(report)
    }
}
