use glam::{Affine3A, BVec3, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, camera::rh};
use instanced_cubes::Camera;
use std::f32::consts::TAU;

/// Each model fits a sphere of radius 1, so at this spacing no two touch.
const SPACING: f32 = 2.1;
/// The part of the frame, in clip coordinates, that the overlay leaves free.
const FREE_AREA: [Vec2; 2] = [Vec2::new(-0.97, -0.8), Vec2::new(0.97, 0.6)];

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

    /// The nearest camera that keeps every copy clear of the overlay.
    pub fn camera(&self, aspect_ratio: f32) -> Camera {
        let half = Vec3::new(self.half_size().x, self.swell(), self.half_size().y);
        let radius = half.length() + 1.0;
        let direction = Vec3::new(0.0, if self.cells.y == 1 { 0.35 } else { 1.0 }, 1.0).normalize();
        let at = |distance: f32| {
            let (near, far) = ((distance - radius).max(0.05 * radius), distance + radius);
            let view = rh::view::look_at_mat4(direction * distance, Vec3::ZERO, Vec3::Y);
            let lens = rh::proj::opengl::perspective(0.6, aspect_ratio, near, far);
            // Each corner of the formation, and around it the square that holds a model there.
            let (mut least, mut most) = (Vec2::MAX, Vec2::MIN);
            for corner in 0..8 {
                let flips = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
                let centre = view.transform_point3(Vec3::select(flips, -half, half));
                for offset in [Vec3::new(-1.1, -1.1, 0.0), Vec3::new(1.1, 1.1, 0.0)] {
                    let spot = lens.project_point3(centre + offset).xy();
                    (least, most) = (least.min(spot), most.max(spot));
                }
            }
            let [from, to] = FREE_AREA;
            let shift =
                Mat4::from_translation((from.midpoint(to) - least.midpoint(most)).extend(0.0));
            ((most - least).cmple(to - from).all(), Camera { view, projection: shift * lens })
        };
        let mut distance = 1.2 * radius;
        loop {
            match at(distance) {
                (true, camera) => return camera,
                (false, _) => distance *= 1.01,
            }
        }
    }
}
