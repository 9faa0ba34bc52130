use super::grid::{PITCH, TUTORIAL_GRID};
use crate::scenes::pointer::unit;
use glam::DVec3;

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

    /// Moves the target. It then slides along the line of sight to the ground if that is near the
    /// field, which changes nothing on screen and makes a later orbit turn about what shows.
    pub fn pan(&mut self, by: DVec3) {
        let (moved, forward) = (self.target + by, self.forward());
        let on_ground = moved - forward * (moved.y / forward.y);
        let is_near = on_ground.abs().cmple(DVec3::splat(f64::from(self.grid) * PITCH)).all();
        self.target = if is_near { on_ground } else { moved };
    }

    pub fn forward(&self) -> DVec3 {
        -unit(self.eye)
    }
}
