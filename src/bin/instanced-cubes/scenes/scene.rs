//! The trait that every scene implements.

use super::{flags::Flag, input::Input};
use crate::overlay::Card;
use anyhow::Result;
use glam::{Mat4, UVec2, Vec2};
use instanced_cubes::gl::{Rect, query::Frame};
use std::{fmt, path::PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Instanced,
    Individual,
}

impl Mode {
    pub const ALL: [Self; 2] = [Self::Instanced, Self::Individual];

    pub fn name(self) -> &'static str {
        match self {
            Self::Instanced => "instanced",
            Self::Individual => "individual",
        }
    }
}

/// What a scene is asked to draw.
#[derive(Clone, Copy)]
pub struct DrawRequest<'a> {
    /// The frame, in pixels.
    pub size: UVec2,
    /// The part of the frame that the framebuffer holds, which is nearly always the whole.
    pub tile: Rect,
    /// The framebuffer is this many times as wide and as high as that, when it is supersampled.
    pub scale: u32,
    /// Below 1, the frame is an upright strip through the middle of a wider view. The wave
    /// cannot be cropped so.
    pub width_share: f32,
    pub time: f64,
    pub mode: Mode,
    /// False leaves the shadows out, as the check of the picture rule needs.
    pub allows_shadows: bool,
    /// The frame is cleared to transparent, in place of the scene's background.
    pub is_transparent: bool,
    /// A slow frame may ask this whether it is still wanted.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl DrawRequest<'_> {
    /// Of the whole view.
    pub fn aspect_ratio(&self) -> f32 {
        self.size.x as f32 / self.width_share / self.size.y as f32
    }

    /// From the whole view's clip coordinates to the framebuffer's.
    pub fn crop(&self) -> Mat4 {
        let [frame, origin, tile] =
            [self.size, self.tile.origin, self.tile.size].map(|it| it.as_vec2());
        let scale = frame / tile / Vec2::new(self.width_share, 1.0);
        let shift = (frame - tile - 2.0 * origin) / tile;
        Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale(scale.extend(1.0))
    }

    /// How far its time is through a `period` that repeats, from 0 to 1.
    pub fn turns(&self, period: f64) -> f32 {
        (self.time.rem_euclid(period) / period) as f32
    }
}

/// How a frame was in fact drawn, which a fallback may make differ from what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drawn {
    pub mode: Mode,
    pub technique: Option<TechniqueUsed>,
    /// The most objects that one instance stood for.
    pub objects_per_instance: u64,
}

/// The name of the technique that was asked for, and of the one that drew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TechniqueUsed {
    pub asked: &'static str,
    pub used: &'static str,
    /// `asked` named a technique that cannot draw this view.
    pub is_fallback: bool,
}

impl fmt::Display for TechniqueUsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { asked, used, .. } if asked == used => f.write_str(asked),
            Self { asked, used, .. } => write!(f, "{asked} ({used})"),
        }
    }
}

pub trait Scene {
    /// Clears the bound framebuffer and draws. Returns `None` if the frame was cancelled.
    fn draw(&mut self, frame: &mut Frame, request: &DrawRequest) -> Result<Option<Drawn>>;

    /// The overlay's words for a frame that was drawn in `mode`.
    fn card(&self, mode: Mode) -> Card;

    /// The seconds after which the scene repeats.
    fn period(&self) -> f64;

    /// Whether every time shows the same.
    fn is_still(&self) -> bool {
        false
    }

    /// The scene's own keys, for the live figures.
    fn key_help(&self) -> &'static [&'static str] {
        &[]
    }

    fn input(&mut self, _input: Input) -> Result<()> {
        Ok(())
    }

    /// If so, the keys for flying take priority over the commands on the same keys.
    fn is_flying(&self) -> bool {
        false
    }

    /// The flags that give what the user has changed, or `None` if none can.
    fn changed_flags(&self) -> Option<Vec<Flag>> {
        Some(Vec::new())
    }

    /// Whether Space pauses the clock, or is the scene's own.
    fn space_pauses(&self) -> bool {
        true
    }

    /// Whether it is compared with frames of one sample a pixel, and so has one by default.
    fn prefers_one_sample(&self) -> bool {
        false
    }

    fn shaders_changed(&mut self) -> Result<()> {
        Ok(())
    }

    fn amplitude(&self) -> Option<f64> {
        None
    }

    /// How many objects it has, where that may be fewer than its settings ask for.
    fn object_count(&self) -> Option<u64> {
        None
    }

    /// The files that it was built from, which no output may replace.
    fn input_files(&self) -> &[PathBuf] {
        &[]
    }

    /// What was wrong with those files, short of an error.
    fn warnings(&self) -> &[String] {
        &[]
    }

    /// What it has to tell the terminal since it was last asked.
    fn take_notice(&mut self) -> Option<String> {
        None
    }

    /// Why each of the last frame's single draws was not grouped.
    fn explanation(&self) -> Result<String> {
        Ok(String::new())
    }
}
