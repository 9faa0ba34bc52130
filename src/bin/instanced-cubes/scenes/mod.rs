//! What can be shown, behind one trait.

mod entity_scene;
mod groups;
mod models;
mod squares;
pub mod wave;

use crate::{
    cli::{SceneName, SceneOptions},
    overlay::Card,
};
use anyhow::Result;
use glam::{UVec2, Vec2};
use instanced_cubes::{Gpu, gl::query::Frame};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// Objects that share a mesh share a draw
    Instanced,
    /// One draw for each object
    Individual,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Instanced => "instanced",
            Self::Individual => "individual",
        }
    }
}

/// What one frame should show.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub size: UVec2,
    pub time: f64,
    pub mode: Mode,
    /// A slow frame may ask this whether it is still wanted.
    pub give_up: &'a dyn Fn() -> bool,
}

impl Shot<'static> {
    /// A frame that is drawn to the end, however long that takes.
    pub fn new(size: UVec2, time: f64, mode: Mode) -> Self {
        Self { size, time, mode, give_up: &|| false }
    }
}

impl Shot<'_> {
    fn aspect_ratio(&self) -> f32 {
        self.size.x as f32 / self.size.y as f32
    }
}

/// How a frame was in fact drawn, which a fallback may make differ from what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drawn {
    pub mode: Mode,
    pub technique: Option<Choice>,
}

/// The technique that was asked for, and the one that drew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub asked: wave::Technique,
    pub used: &'static str,
}

impl std::fmt::Display for Choice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.asked.name() {
            asked if asked == self.used => f.write_str(asked),
            asked => write!(f, "{asked} ({})", self.used),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Space,
    Up,
    Down,
    Left,
    Right,
    Reset,
    Mode,
    Technique,
    Figures,
}

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Press(Key),
    /// The key has been down for this many more seconds.
    Hold(Key, f32),
    /// The pointer moved this many pixels with the left button down.
    Drag(Vec2),
    /// The wheel turned this many notches away from the user.
    Wheel(f32),
}

pub trait Scene {
    /// Clears the bound framebuffer and draws. Returns `None` if the frame was given up.
    fn draw(&mut self, frame: &mut Frame, shot: &Shot) -> Result<Option<Drawn>>;

    /// The overlay's words. They must not depend on the mode, the time or any measurement.
    fn card(&self) -> Card;

    /// What the scene is made of, and how many.
    fn population(&self) -> (&'static str, u64);

    /// The seconds after which the scene repeats.
    fn period(&self) -> f64;

    fn input(&mut self, _input: Input) -> Result<()> {
        Ok(())
    }

    /// Whether Space pauses the clock, or is the scene's own.
    fn space_pauses(&self) -> bool {
        true
    }

    fn shaders_changed(&mut self) -> Result<()> {
        Ok(())
    }

    fn amplitude(&self) -> Option<f64> {
        None
    }

    /// Why each of the last frame's single draws was not grouped.
    fn explanation(&self) -> Result<String> {
        Ok(String::new())
    }
}

pub fn build(gpu: &Gpu, options: &SceneOptions) -> Result<Box<dyn Scene>> {
    Ok(match options.scene {
        SceneName::Wave => {
            let budget = options.instance_budget.unwrap_or(u64::MAX);
            Box::new(wave::Wave::new(gpu, options.wave_settings(), options.size, budget)?)
        }
        SceneName::Groups => Box::new(groups::Groups::new(gpu, options.particles.unwrap_or(0))?),
        SceneName::Models => {
            Box::new(models::Models::new(gpu, options.model.as_deref(), options.count)?)
        }
        SceneName::Squares => Box::new(squares::Squares::new(gpu, options.texture.as_deref())?),
    })
}

/// A bright colour for the generated model and texture. It comes round again after one turn.
fn rainbow(turns: f32) -> [u8; 3] {
    [0.0, 1.0, 2.0]
        .map(|third| (165.0 + 90.0 * (std::f32::consts::TAU * (turns - third / 3.0)).cos()) as u8)
}
