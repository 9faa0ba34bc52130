//! A run of frames, with or without a window: the clock, the mode, and what is reported.

use super::{
    clock::Clock,
    command_line::CommandLine,
    context::RunContext,
    figures::{Figures, Measurement, Timing},
};
use crate::{
    frame::{FrameRenderer, FrameRequest, OverlayStyle, Report, Samples, target_for},
    gl_session::ShaderFolder,
    output::{
        console::{note, printable, say},
        save_screenshot,
    },
    scenes::{Flag, Input, Key, Mode, TechniqueUsed},
};
use anyhow::Result;
use glam::UVec2;
use instanced_cubes::{Gpu, gl::Target};
use std::{
    collections::VecDeque,
    path::PathBuf,
    time::{Duration, Instant},
};

/// After a frame this slow, nothing is gained by running ahead of the GPU.
pub const SLOW_FRAME: Duration = Duration::from_millis(250);

pub struct Player<'a> {
    gpu: &'a Gpu,
    context: &'a RunContext,
    /// Without one, frames go to the window.
    target: Option<&'a Target>,
    renderer: FrameRenderer,
    shaders: Option<ShaderFolder>,
    clock: Clock,
    size: UVec2,
    mode: Mode,
    samples: Option<Samples>,
    has_overlay: bool,
    figures: Option<Figures>,
    revision: u64,
    /// One for each frame that is not yet reported.
    timings: VecDeque<Timing>,
    frame_started: Instant,
    /// The last frame's, so that a fallback is remarked on once.
    technique: Option<TechniqueUsed>,
    issued: u64,
}

impl<'a> Player<'a> {
    /// Builds the scene, prints the opening line, and starts the clock.
    pub fn new(
        gpu: &'a Gpu,
        context: &'a RunContext,
        target: Option<&'a Target>,
        shaders: Option<ShaderFolder>,
    ) -> Result<Self> {
        let options = &context.options;
        let renderer = options.show.open(gpu, &context.outputs)?;
        let (driver, (objects, count)) = (gpu.capabilities(), options.show.scene.objects());
        let count = renderer.scene.object_count().unwrap_or(count);
        say(format_args!(
            "Renderer: OpenGL {} on {}; {objects}={count}",
            driver.version, driver.renderer
        ))?;
        let mut player = Self {
            gpu,
            context,
            target,
            renderer,
            shaders,
            clock: Clock::new(options.show.time),
            size: options.show.size,
            mode: options.mode,
            samples: options.show.samples,
            has_overlay: options.show.overlay,
            figures: (options.show.overlay && (options.windowed || options.figures))
                .then(Figures::default),
            revision: 0,
            timings: VecDeque::new(),
            frame_started: Instant::now(),
            technique: None,
            issued: 0,
        };
        player.publish_scene();
        if options.figures && !options.windowed {
            player.measure_ahead()?;
        }
        Ok(player)
    }

    /// A frame shows the figures of those before it, so a capture's first needs some. The first
    /// of these pays for compiling the shaders.
    fn measure_ahead(&mut self) -> Result<()> {
        for _ in 0..2 {
            self.figures = Some(Figures::default());
            self.render(&|| false)?;
            self.gpu.finish();
            self.end_frame();
            if let Some(report) = self.renderer.wait() {
                self.show_in_figures(report);
            }
        }
        self.renderer.restart_numbering();
        self.issued = 0;
        Ok(())
    }

    pub fn frames_issued(&self) -> u64 {
        self.issued
    }

    pub fn period(&self) -> f64 {
        self.renderer.scene.period()
    }

    pub fn is_flying(&self) -> bool {
        self.renderer.scene.is_flying()
    }

    pub fn hold_time(&mut self, time: f64) {
        self.clock = Clock::new(Some(time));
        self.publish_scene();
    }

    pub fn resize(&mut self, size: UVec2) {
        self.revision += u64::from(std::mem::replace(&mut self.size, size) != size);
    }

    pub fn input(&mut self, input: Input) -> Result<()> {
        match input {
            Input::Press(Key::Space) if self.renderer.scene.space_pauses() => {
                self.clock.toggle_pause()
            }
            Input::Press(Key::Reset) => {
                (self.clock, self.samples) = (Clock::new(None), self.context.options.show.samples)
            }
            Input::Press(Key::Overlay) => self.has_overlay ^= true,
            // A full disk must not cost the user the view that they found.
            Input::Press(Key::Screenshot) => {
                let time = self.clock.now();
                match self.screenshot(time) {
                    Ok(path) => say(format_args!("Saved {}", printable(path.display())))?,
                    Err(error) => note(format_args!("The screenshot was not saved: {error:#}")),
                }
                match self.command_for(time) {
                    Some(command) => say(command)?,
                    None => say("No flags give this view")?,
                }
            }
            Input::Press(Key::Figures) if self.has_overlay => {
                self.figures = self.figures.is_none().then(Figures::default)
            }
            Input::Press(Key::Mode) if self.mode == Mode::Instanced => self.mode = Mode::Individual,
            Input::Press(Key::Mode) => self.mode = Mode::Instanced,
            Input::Press(Key::Samples) => {
                let next = Some(self.samples().next());
                self.samples = next
                    .filter(|next| next.limited(self.gpu, self.size) == *next)
                    .or(Some(Samples::One));
            }
            _ => {}
        }
        self.revision += u64::from(!matches!(input, Input::Hold(..)));
        if let (Input::Press(_), Some(figures)) = (input, &mut self.figures) {
            figures.forget_before(self.revision);
        }
        self.renderer.scene.input(input)?;
        self.publish_scene();
        Ok(())
    }

    /// Saves the view as `--screenshot` would, and so without the live figures.
    fn screenshot(&mut self, time: f64) -> Result<PathBuf> {
        let options = &self.context.options;
        let target = target_for(self.gpu, &options.show.scene, self.size)?;
        let mut picture = self.renderer.capture_aside(&FrameRequest {
            mode: self.mode,
            samples: self.samples(),
            overlay: if self.has_overlay { OverlayStyle::Capture } else { OverlayStyle::None },
            is_transparent: options.transparent,
            ..FrameRequest::new(&target, time)
        })?;
        picture.unpremultiply();
        save_screenshot(&picture)
    }

    /// The command that shows the present view at `time`, if there is one.
    fn command_for(&self, time: f64) -> Option<CommandLine> {
        let mut command = self.context.options.command_line.clone();
        let of_frame = [
            Flag::new("time", time),
            Flag::new("size", format_args!("{}x{}", self.size.x, self.size.y)),
            Flag::new("samples", self.samples().name()),
        ];
        let flags = self.renderer.scene.changed_flags()?.into_iter().chain(of_frame);
        flags.for_each(|flag| command.apply(flag));
        match self.has_overlay {
            true => command.remove("no-overlay"),
            false => command.set("no-overlay", None),
        }
        Some(command)
    }

    fn samples(&self) -> Samples {
        let usual = || match self.renderer.scene.prefers_one_sample() {
            true => Samples::One,
            false => Samples::default_for(self.gpu, self.size),
        };
        self.samples.unwrap_or_else(usual).limited(self.gpu, self.size)
    }

    /// Issues a frame, and says whether it is whole. If so, call `end_frame` once it is shown.
    pub fn render(&mut self, is_cancelled: &dyn Fn() -> bool) -> Result<bool> {
        if self.shaders.as_mut().is_some_and(|folder| folder.reload_if_saved(self.gpu)) {
            self.renderer.scene.shaders_changed()?;
            self.revision += 1;
        }
        let (options, samples) = (&self.context.options, self.samples());
        let count_primitives =
            options.stats.is_some() || self.figures.as_ref().is_some_and(Figures::wants_primitives);
        let overlay = match (self.has_overlay, options.windowed || options.figures) {
            (false, _) => OverlayStyle::None,
            (true, false) => OverlayStyle::Capture,
            (true, true) => OverlayStyle::Live,
        };
        let help = self.renderer.scene.key_help();
        let is_whole = self.renderer.render(&FrameRequest {
            allows_shadows: true,
            is_transparent: options.transparent,
            target: self.target,
            size: self.size,
            width_share: 1.0,
            time: self.clock.now(),
            mode: self.mode,
            samples,
            overlay,
            panel: self.figures.as_mut().map(|figures| figures.panel(help)),
            count_primitives,
            is_cancelled,
        })?;
        self.renderer.scene.take_notice().map(say).transpose()?;
        if is_whole {
            self.issued += 1;
            let revision = self.revision;
            self.timings.push_back(Timing {
                frame_ms: 0.0,
                samples,
                counted_primitives: count_primitives,
                revision,
            });
        } else {
            self.frame_started = Instant::now();
        }
        Ok(is_whole)
    }

    /// Says whether the frame was slow, in which case it has also been waited for.
    pub fn end_frame(&mut self) -> bool {
        let is_slow = self.frame_started.elapsed() > SLOW_FRAME;
        if is_slow {
            self.gpu.finish();
        }
        let started = std::mem::replace(&mut self.frame_started, Instant::now());
        if let Some(timing) = self.timings.back_mut() {
            timing.frame_ms = (self.frame_started - started).as_secs_f64() * 1e3;
        }
        is_slow
    }

    /// Reports the frames that the GPU has finished, without waiting for the others.
    pub fn collect(&mut self) -> Result<()> {
        while let Some(report) = self.renderer.poll() {
            self.report(report)?;
        }
        Ok(())
    }

    /// Waits for the remaining frames, reports them, and stops the clock.
    pub fn finish(mut self) -> Result<()> {
        self.gpu.finish();
        while let Some(report) = self.renderer.wait() {
            self.report(report)?;
        }
        self.hold_time(self.clock.now());
        if self.context.options.explain {
            say(self.renderer.scene.explanation()?)?;
        }
        Ok(())
    }

    fn report(&mut self, report: Report) -> Result<()> {
        let before = std::mem::replace(&mut self.technique, report.drawn.technique);
        if let Some(TechniqueUsed { asked, used, is_fallback: true }) =
            self.technique.filter(|_| self.technique != before)
        {
            note(format_args!("`{asked}` cannot draw this view correctly, so `{used}` draws it"));
        }
        self.show_in_figures(report);
        self.context.results.add_report(&report)
    }

    fn show_in_figures(&mut self, report: Report) {
        if let (Some(timing), Some(figures)) = (self.timings.pop_front(), &mut self.figures) {
            figures.add(Measurement { report, timing });
        }
    }

    fn publish_scene(&self) {
        self.context.results.set_scene(self.renderer.scene.amplitude(), self.clock);
    }
}
