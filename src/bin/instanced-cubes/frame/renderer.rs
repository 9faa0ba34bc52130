use super::supersampling::{Samples, Supersampler};
use crate::{
    gl_session::ShaderFiles,
    overlay::{self, Overlay, Panel},
    scenes::{DrawRequest, Drawn, Mode, Scene, SceneSettings, wave},
};
use anyhow::{Context, Result};
use glam::UVec2;
use instanced_cubes::{
    Gpu, Picture, entities,
    gl::{
        Target,
        query::{FrameStats, Meter},
    },
};
use std::collections::VecDeque;

/// Every shader file that a frame can use.
pub fn shader_files() -> ShaderFiles {
    ShaderFiles {
        embedded: [entities::SHADERS, overlay::SHADERS, wave::SHADERS].concat(),
        validate: |edited| wave::wave_reach(edited).map(drop),
    }
}

/// A target that `scene` can be drawn straight into, with no copy.
pub fn target_for(gpu: &Gpu, scene: &SceneSettings, size: UVec2) -> Result<Target> {
    let create =
        if scene.wants_reversed_depth() { Target::with_reversed_depth } else { Target::new };
    Ok(create(gpu, size)?)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverlayStyle {
    None,
    /// The instanced frame's card in either mode, since the tutorial's check compares every pixel.
    Capture,
    /// A card that describes this very frame.
    Live,
}

#[derive(Clone, Copy)]
pub struct FrameRequest<'a> {
    /// Without one, the frame goes to the window.
    pub target: Option<&'a Target>,
    pub size: UVec2,
    /// See [`DrawRequest::width_share`].
    pub width_share: f32,
    pub time: f64,
    pub mode: Mode,
    pub samples: Samples,
    /// See [`DrawRequest::allows_shadows`].
    pub allows_shadows: bool,
    /// See [`DrawRequest::is_transparent`].
    pub is_transparent: bool,
    pub overlay: OverlayStyle,
    pub panel: Option<&'a Panel>,
    /// The query that counts them can slow the frame down.
    pub count_primitives: bool,
    /// A slow frame may ask this whether it is still wanted.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl<'a> FrameRequest<'a> {
    /// The scene alone, instanced, at one sample, and drawn to the end however long that takes.
    pub fn new(target: &'a Target, time: f64) -> Self {
        Self {
            target: Some(target),
            size: target.size(),
            width_share: 1.0,
            time,
            mode: Mode::Instanced,
            samples: Samples::One,
            allows_shadows: true,
            is_transparent: false,
            overlay: OverlayStyle::None,
            panel: None,
            count_primitives: true,
            is_cancelled: &|| false,
        }
    }
}

/// A frame that the GPU has finished.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    pub stats: FrameStats,
    pub drawn: Drawn,
}

pub struct FrameRenderer {
    gpu: Gpu,
    pub scene: Box<dyn Scene>,
    reversed_depth: bool,
    supersampler: Supersampler,
    overlay: Option<Overlay>,
    meter: Meter,
    /// One for each frame that the meter has yet to report.
    unreported: VecDeque<Drawn>,
}

impl FrameRenderer {
    pub fn new(gpu: &Gpu, scene: &SceneSettings) -> Result<Self> {
        let _pass = gpu.pass("set-up");
        Ok(Self {
            gpu: gpu.clone(),
            scene: scene.build(gpu)?,
            reversed_depth: scene.wants_reversed_depth() && gpu.capabilities().clip_control,
            supersampler: Supersampler::default(),
            overlay: None,
            meter: Meter::new(gpu),
            unreported: VecDeque::new(),
        })
    }

    /// Issues one frame. Returns `false` if it was cancelled, in which case it must not be shown
    /// and is never reported.
    pub fn render(&mut self, request: &FrameRequest) -> Result<bool> {
        let Self { gpu, scene, reversed_depth, supersampler, overlay, meter, unreported } = self;
        let &FrameRequest { target, size, width_share, time, mode, samples, is_cancelled, .. } =
            request;
        let _pass = gpu.pass("frame");
        meter.count_primitives = request.count_primitives;
        let (mut frame, mut drawn) = (meter.begin_frame()?, None);
        for tile in samples.tiles(gpu, size) {
            match supersampler.prepare(gpu, target, tile.size, samples, *reversed_depth)?.or(target)
            {
                Some(target) => target.bind(),
                None => gpu.bind_window(),
            }
            let draw = DrawRequest {
                allows_shadows: request.allows_shadows,
                is_transparent: request.is_transparent,
                size,
                tile,
                scale: samples.per_side(),
                width_share,
                time,
                mode,
                is_cancelled,
            };
            drawn = scene.draw(&mut frame, &draw)?;
            if drawn.is_none() {
                break;
            }
            supersampler.resolve(gpu, target, tile.origin);
        }
        let Some(drawn) = drawn else { return Ok(false) };
        if request.overlay != OverlayStyle::None {
            let overlay = match overlay {
                Some(overlay) => overlay,
                None => overlay.insert(Overlay::new(gpu)?),
            };
            let is_live = request.overlay == OverlayStyle::Live;
            let card = scene.card(if is_live { drawn.mode } else { Mode::Instanced });
            overlay.draw(size, card, request.panel)?;
        }
        frame.end();
        unreported.push_back(drawn);
        Ok(true)
    }

    /// Renders one frame and waits until the GPU has finished it.
    pub fn render_to_completion(&mut self, request: &FrameRequest) -> Result<Report> {
        self.render(request)?;
        self.gpu.finish();
        self.wait().context("the frame was cancelled")
    }

    /// The same, and reads the frame back from its target.
    pub fn capture(&mut self, request: &FrameRequest) -> Result<(Report, Picture)> {
        let report = self.render_to_completion(request)?;
        Ok((report, request.target.context("a capture needs a target")?.read()?))
    }

    /// Captures a frame that is no part of the run, and is neither numbered nor reported.
    pub fn capture_aside(&mut self, request: &FrameRequest) -> Result<Picture> {
        let meter = std::mem::replace(&mut self.meter, Meter::new(&self.gpu));
        let unreported = std::mem::take(&mut self.unreported);
        let captured = self.capture(request);
        (self.meter, self.unreported) = (meter, unreported);
        Ok(captured?.1)
    }

    /// The oldest frame not yet reported, if the GPU has finished it.
    pub fn poll(&mut self) -> Option<Report> {
        Some(Report { stats: self.meter.poll()?, drawn: self.unreported.pop_front()? })
    }

    /// The oldest frame not yet reported, once the GPU has finished it.
    pub fn wait(&mut self) -> Option<Report> {
        Some(Report { stats: self.meter.wait()?, drawn: self.unreported.pop_front()? })
    }

    /// Frees the large targets of supersampling, until a frame needs them again.
    pub fn release_targets(&mut self) {
        self.supersampler = Supersampler::default();
    }

    /// Numbers the next frame 0. Every earlier one must have been reported.
    pub fn restart_numbering(&mut self) {
        self.meter = Meter::new(&self.gpu);
    }
}
