//! The original's left-handed orthographic camera, at any direction, zoom and frame size.

use super::grid::{HALF_SIDE, PITCH, TUTORIAL_GRID, last_cell};
use crate::layout;
use glam::{DVec2, DVec3, Mat4, UVec2, Vec2, camera::lh};
use instanced_cubes::gl::Rect;
use std::{f64::consts::FRAC_PI_2, ops::RangeInclusive};

pub const DEFAULT_EYE: DVec3 = DVec3::new(27.0, 25.0, -32.0);
pub const ZOOMS: RangeInclusive<f64> = 0.001..=1e6;

const EXTENT: DVec2 = DVec2::new(25.0, 11.82);
const NEAR: f64 = 0.1;
const FAR: f64 = 120.0;

/// What the user chooses of the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub grid: u32,
    /// The direction to look from. Its length does not matter.
    pub eye: DVec3,
    pub zoom: f64,
}

impl View {
    pub const TUTORIAL: Self = Self { grid: TUTORIAL_GRID, eye: DEFAULT_EYE, zoom: 1.0 };

    /// A cube's side, in pixels.
    pub fn cube_width(&self, frame: UVec2) -> f64 {
        Camera::new(self, frame).cube_width()
    }

    /// Turns the field with a pointer that moved by `pixels`, and stops short of the poles.
    pub fn orbit(&mut self, pixels: Vec2) {
        const RADIANS_PER_PIXEL: f64 = 0.005;
        const STEEPEST: f64 = FRAC_PI_2 - 0.001;
        let (eye, turn) = (self.direction(), pixels.as_dvec2() * RADIANS_PER_PIXEL);
        let bearing = eye.x.atan2(-eye.z) - turn.x;
        let elevation = (eye.y.clamp(-1.0, 1.0).asin() + turn.y).clamp(-STEEPEST, STEEPEST);
        let level = elevation.cos();
        self.eye = DVec3::new(level * bearing.sin(), elevation.sin(), -level * bearing.cos());
    }

    fn direction(&self) -> DVec3 {
        // Scaled first, so that squaring neither overflows nor vanishes.
        (self.eye / self.eye.abs().max_element()).normalize()
    }
}

#[derive(Clone, Debug)]
pub struct Camera {
    pub viewport: Rect,
    pub right: DVec3,
    pub up: DVec3,
    pub forward: DVec3,
    /// Half of the world's width and height that the viewport shows.
    pub extent: DVec2,
    distance: f64,
    far: f64,
}

impl Camera {
    pub fn new(view: &View, frame: UVec2) -> Self {
        let forward = -view.direction();
        let right = DVec3::Y.cross(forward).try_normalize().unwrap_or(DVec3::Z.cross(forward));
        let viewport = layout::scene_viewport(frame);
        // The tighter side keeps the original's extent and the other grows, so cubes stay square.
        let stretch =
            viewport.size.as_dvec2() / layout::scene_viewport(layout::FRAME).size.as_dvec2();
        let scale = (f64::from(view.grid) / f64::from(TUTORIAL_GRID)).max(1.0);
        Self {
            viewport,
            right,
            up: forward.cross(right),
            forward,
            extent: EXTENT * stretch / stretch.min_element() * scale / view.zoom,
            distance: DEFAULT_EYE.length() * scale,
            far: FAR * scale,
        }
    }

    pub fn view_projection(&self) -> Mat4 {
        let (eye, extent) = (-self.forward * self.distance, self.extent.as_vec2());
        let mut view =
            lh::view::look_to_mat4(eye.as_vec3(), self.forward.as_vec3(), self.up.as_vec3());
        // The origin is on the camera's axis. Rounding would move it, which a high zoom shows.
        (view.w_axis.x, view.w_axis.y) = (0.0, 0.0);
        let (near, far) = (NEAR as f32, self.far as f32);
        lh::proj::opengl::orthographic(-extent.x, extent.x, -extent.y, extent.y, near, far) * view
    }

    /// On each axis, the sign of the direction in which the camera looks.
    pub fn away(&self) -> DVec3 {
        self.forward.signum()
    }

    /// The width and height of one pixel in the world.
    pub fn pixel_size(&self) -> DVec2 {
        2.0 * self.extent / self.viewport.size.as_dvec2()
    }

    /// A cube's side, in pixels.
    pub fn cube_width(&self) -> f64 {
        2.0 * HALF_SIDE / self.pixel_size().x
    }

    /// The width and height, in pixels, of the outline of a box of this `size`.
    pub fn outline(&self, size: DVec3) -> DVec2 {
        DVec2::new(self.right.abs().dot(size), self.up.abs().dot(size)) / self.pixel_size()
    }

    /// The pixels inside that outline.
    pub fn area(&self, size: DVec3) -> f64 {
        let faces = DVec3::new(size.y * size.z, size.z * size.x, size.x * size.y);
        self.forward.abs().dot(faces) / self.pixel_size().element_product()
    }

    /// Whether a wave this high could reach the near plane, which cuts cubes open. The far
    /// plane is farther from the origin, so it never cuts first.
    pub fn may_cut_cubes(&self, grid: u32, reach: f64) -> bool {
        let across = last_cell(grid) * PITCH;
        let field = DVec3::new(across, reach, across) + HALF_SIDE;
        self.forward.abs().dot(field) >= self.distance - NEAR
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn z_is_up_from_straight_above_and_below() {
        for eye in [DVec3::Y * 1e300, DVec3::NEG_Y * 1e-300] {
            let camera = Camera::new(&View { grid: 25, eye, zoom: 1.0 }, layout::FRAME);
            assert_eq!(camera.up, DVec3::Z);
        }
    }

    #[test]
    fn pixels_keep_their_shape_at_any_size() {
        for (width, height) in [(333, 211), (200, 900), (4000, 300)] {
            let pixel = Camera::new(&View::TUTORIAL, UVec2::new(width, height)).pixel_size();
            assert!((pixel.x / pixel.y - 1.0).abs() < 0.001);
        }
    }
}
