use super::grid::{PITCH, TUTORIAL_GRID};
use glam::{DVec3, Vec2};
use std::{f64::consts::FRAC_PI_2, ops::RangeInclusive};

pub const ZOOMS: RangeInclusive<f64> = 0.001..=1e6;

/// What the user chooses of the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub grid: u32,
    /// The direction to look from. Its length does not matter.
    pub eye: DVec3,
    /// The point in the middle of the view, which the camera orbits.
    pub target: DVec3,
    pub zoom: f64,
}

impl View {
    pub const TUTORIAL: Self = Self {
        grid: TUTORIAL_GRID,
        eye: DVec3::new(27.0, 25.0, -32.0),
        target: DVec3::ZERO,
        zoom: 1.0,
    };

    /// Turns the field with a pointer that moved by `pixels`, and stops short of the poles.
    pub fn orbit(&mut self, pixels: Vec2) {
        const RADIANS_PER_PIXEL: f64 = 0.005;
        const STEEPEST: f64 = FRAC_PI_2 - 0.001;
        let (eye, turn) = (-self.forward(), pixels.as_dvec2() * RADIANS_PER_PIXEL);
        let bearing = eye.x.atan2(-eye.z) - turn.x;
        let elevation = (eye.y.clamp(-1.0, 1.0).asin() + turn.y).clamp(-STEEPEST, STEEPEST);
        let level = elevation.cos();
        self.eye = DVec3::new(level * bearing.sin(), elevation.sin(), -level * bearing.cos());
    }

    /// Moves the target. It then slides along the line of sight to the ground if that is near the
    /// field, which changes nothing on screen and makes a later orbit turn about what shows.
    pub fn pan(&mut self, by: DVec3) {
        let (moved, forward) = (self.target + by, self.forward());
        let on_ground = moved - forward * (moved.y / forward.y);
        let is_near = on_ground.abs().cmple(DVec3::splat(f64::from(self.grid) * PITCH)).all();
        self.target = if is_near { on_ground } else { moved };
    }

    pub fn forward(&self) -> DVec3 {
        // Scaled first, so that squaring neither overflows nor vanishes.
        -(self.eye / self.eye.abs().max_element()).normalize()
    }
}
