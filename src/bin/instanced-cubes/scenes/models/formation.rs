use crate::scenes::copies::{CopiesSettings, FittedCamera, Subject};
use glam::{Affine3A, DVec3, UVec2, Vec2, Vec3, Vec3A};
use std::f32::consts::TAU;

/// Each model fits a sphere of radius 1, so at this spacing no two touch.
const SPACING: f32 = 2.1;

/// Where the copies stand: in rows on the ground, nearest first.
pub struct Formation {
    pub count: u32,
    cells: UVec2,
}

impl Formation {
    pub fn new(count: u32) -> Self {
        let rows = ((count as f32 / 1.6).sqrt().round() as u32).max(1);
        Self { count, cells: UVec2::new(count.div_ceil(rows), rows) }
    }

    /// From the middle to the outermost centres.
    fn half_size(&self) -> Vec2 {
        (self.cells - 1).as_vec2() * SPACING / 2.0
    }

    fn place(&self, copy: u32) -> Vec2 {
        let cell = UVec2::new(copy % self.cells.x, copy / self.cells.x);
        (cell.as_vec2() * SPACING - self.half_size()) * Vec2::new(1.0, -1.0)
    }

    /// How many turns a copy is ahead of the one in the middle.
    pub fn ripple(&self, copy: u32) -> f32 {
        self.place(copy).length() / (self.half_size().length() * 0.7 + SPACING)
    }

    /// A copy's model matrix, so many `turns` through the period.
    pub fn pose(&self, copy: u32, turns: f32) -> Affine3A {
        let (sin, cos) = (TAU * (turns + self.ripple(copy)) + 0.6).sin_cos();
        let place = self.place(copy);
        let (x_axis, z_axis) = (Vec3A::new(cos, 0.0, -sin), Vec3A::new(sin, 0.0, cos));
        Affine3A::from_cols(
            x_axis,
            Vec3A::Y,
            z_axis,
            Vec3A::new(place.x, self.swell() * sin, place.y),
        )
    }

    /// How far a copy rises and sinks.
    fn swell(&self) -> f32 {
        0.035 * self.half_size().length()
    }

    /// The camera that keeps every copy in view.
    pub fn camera(&self, settings: &CopiesSettings) -> FittedCamera {
        let half_size = Vec3::new(self.half_size().x, self.swell(), self.half_size().y);
        let usual_eye = DVec3::new(0.0, if self.cells.y == 1 { 0.35 } else { 1.0 }, 1.0);
        FittedCamera::new(
            Subject { half_size, margin: 1.0, ..Subject::default() },
            usual_eye,
            settings.camera,
        )
    }
}
