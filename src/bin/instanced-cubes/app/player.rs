//! A run of frames, with or without a window: the clock, the mode, and what is reported.

use super::{RunOptions, clock::Clock, journal::Journal};
use crate::{
    driver::ShaderFolder,
    output::console::{note, say},
    scenes::{Choice, Input, Key, Mode, Shot},
    stage::{Report, Stage},
};
use anyhow::Result;
use glam::UVec2;
use instanced_cubes::Gpu;

pub struct Player {
    gpu: Gpu,
    stage: Stage,
    shaders: Option<ShaderFolder>,
    journal: Journal,
    clock: Clock,
    mode: Mode,
    explain: bool,
    /// The last frame's, so that a stand-in is remarked on once.
    technique: Option<Choice>,
    issued: u64,
}

impl Player {
    /// Builds the scene, prints the opening line, and starts the clock.
    pub fn new(
        gpu: &Gpu,
        shaders: Option<ShaderFolder>,
        options: &RunOptions,
        journal: Journal,
    ) -> Result<Self> {
        let stage = Stage::new(gpu, &options.scene)?;
        let (driver, (things, count)) = (gpu.capabilities(), stage.scene.population());
        say(format_args!(
            "Renderer: OpenGL {} on {}; {things}={count}",
            driver.version, driver.renderer
        ))?;
        let player = Self {
            gpu: gpu.clone(),
            stage,
            shaders,
            journal,
            clock: Clock::new(options.scene.time),
            mode: if options.individual { Mode::Individual } else { Mode::Instanced },
            explain: options.explain,
            technique: None,
            issued: 0,
        };
        player.update_journal();
        Ok(player)
    }

    pub fn frames_issued(&self) -> u64 {
        self.issued
    }

    pub fn period(&self) -> f64 {
        self.stage.scene.period()
    }

    pub fn hold_time(&mut self, time: f64) {
        self.clock = Clock::new(Some(time));
        self.update_journal();
    }

    pub fn input(&mut self, input: Input) -> Result<()> {
        match input {
            Input::Press(Key::Space) if self.stage.scene.space_pauses() => {
                self.clock.toggle_pause()
            }
            Input::Press(Key::Reset) => self.clock = Clock::new(None),
            Input::Press(Key::Figures) => self.stage.toggle_figures(),
            Input::Press(Key::Mode) if self.mode == Mode::Instanced => self.mode = Mode::Individual,
            Input::Press(Key::Mode) => self.mode = Mode::Instanced,
            _ => {}
        }
        self.stage.scene.input(input)?;
        self.update_journal();
        Ok(())
    }

    /// Issues a frame, and says whether it is whole.
    pub fn render(&mut self, size: UVec2, give_up: &dyn Fn() -> bool) -> Result<bool> {
        if self.shaders.as_mut().is_some_and(|folder| folder.reload_if_saved(&self.gpu)) {
            self.stage.scene.shaders_changed()?;
        }
        let whole =
            self.stage.render(&Shot { size, time: self.clock.now(), mode: self.mode, give_up })?;
        self.issued += u64::from(whole);
        Ok(whole)
    }

    /// Reports the frames that the GPU has finished, without waiting for the others.
    pub fn collect(&mut self) -> Result<()> {
        while let Some(report) = self.stage.poll() {
            self.report(&report)?;
        }
        Ok(())
    }

    /// Waits for the remaining frames, reports them, and stops the clock.
    pub fn finish(mut self) -> Result<()> {
        self.gpu.finish();
        while let Some(report) = self.stage.wait() {
            self.report(&report)?;
        }
        self.hold_time(self.clock.now());
        if self.explain {
            say(self.stage.scene.explanation()?)?;
        }
        Ok(())
    }

    fn report(&mut self, report: &Report) -> Result<()> {
        let before = std::mem::replace(&mut self.technique, report.drawn.technique);
        if let Some(Choice { asked, used }) =
            self.technique.filter(|&choice| Some(choice) != before)
            && asked.rung().is_some_and(|rung| rung.name() != used)
        {
            note(format_args!(
                "`{}` cannot draw this view correctly, so `{used}` draws it",
                asked.name()
            ));
        }
        self.journal.add(report)
    }

    fn update_journal(&self) {
        self.journal.set_scene(self.stage.scene.amplitude(), self.clock);
    }
}
