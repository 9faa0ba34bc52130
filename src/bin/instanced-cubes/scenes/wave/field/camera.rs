//! The original's left-handed orthographic camera, at any direction, zoom and frame size.

use super::{
    grid::{HALF_SIDE, PITCH, TUTORIAL_GRID, last_cell},
    view::View,
};
use crate::layout;
use glam::{DVec2, DVec3, Mat4, UVec2, camera::lh};
use instanced_cubes::gl::Rect;

const EXTENT: DVec2 = DVec2::new(25.0, 11.82);
const NEAR: f64 = 0.1;
const FAR: f64 = 120.0;

/// Its pixels are the framebuffer's: in a supersampled frame, the samples.
#[derive(Clone, Debug)]
pub struct Camera {
    pub viewport: Rect,
    pub right: DVec3,
    pub up: DVec3,
    pub forward: DVec3,
    /// The middle of the viewport, along `right` and `up`.
    pub centre: DVec2,
    /// Half of the world's width and height that the viewport shows.
    extent: DVec2,
    /// Cubes beyond this may be left out.
    pub cull_extent: DVec2,
    distance: f64,
    far: f64,
}

impl Camera {
    /// For a framebuffer `scale` times the size of the `frame`.
    pub fn new(view: &View, frame: UVec2, scale: u32) -> Self {
        let forward = view.forward();
        let right = DVec3::Y.cross(forward).try_normalize().unwrap_or(DVec3::Z.cross(forward));
        let up = forward.cross(right);
        let Rect { origin, size } = layout::scene_viewport(frame);
        // The tighter side keeps the original's extent and the other grows, so cubes stay square.
        let stretch = size.as_dvec2() / layout::scene_viewport(layout::FRAME).size.as_dvec2();
        let fit = (f64::from(view.grid) / f64::from(TUTORIAL_GRID)).max(1.0);
        let extent = EXTENT * stretch / stretch.min_element() * fit / view.zoom;
        Self {
            viewport: Rect { origin: origin * scale, size: size * scale },
            right,
            up,
            forward,
            centre: DVec2::new(right.dot(view.target), up.dot(view.target)),
            extent,
            cull_extent: extent,
            distance: View::TUTORIAL.eye.length() * fit,
            far: FAR * fit,
        }
    }

    /// The same for a framebuffer that holds only `area`, which must reach into the viewport.
    pub fn cropped(self, area: Rect) -> Self {
        let min = self.viewport.origin.max(area.origin);
        let max = (self.viewport.origin + self.viewport.size).min(area.origin + area.size);
        let size = max.saturating_sub(min).max(UVec2::ONE);
        let shift = min.as_dvec2() + size.as_dvec2() / 2.0 - self.viewport_centre();
        let extent = self.extent * (size.as_dvec2() / self.viewport.size.as_dvec2());
        Self {
            viewport: Rect { origin: min - area.origin, size },
            centre: self.centre + shift * self.pixel_size(),
            extent,
            cull_extent: extent.min(self.cull_extent + shift.abs() * self.pixel_size()),
            ..self
        }
    }

    pub fn view_projection(&self) -> Mat4 {
        let (eye, extent) = (-self.forward * self.distance, self.extent.as_vec2());
        let mut view =
            lh::view::look_to_mat4(eye.as_vec3(), self.forward.as_vec3(), self.up.as_vec3());
        // Set directly: a high zoom would show the rounding of a product with the eye.
        [view.w_axis.x, view.w_axis.y] = (DVec2::ZERO - self.centre).as_vec2().to_array();
        let (near, far) = (NEAR as f32, self.far as f32);
        lh::proj::opengl::orthographic(-extent.x, extent.x, -extent.y, extent.y, near, far) * view
    }

    /// The move in the world that is so many `pixels` to the right and up.
    pub fn world_offset(&self, pixels: DVec2) -> DVec3 {
        let offset = pixels * self.pixel_size();
        self.right * offset.x + self.up * offset.y
    }

    /// The middle of the viewport, in pixels from the framebuffer's bottom-left corner.
    pub fn viewport_centre(&self) -> DVec2 {
        self.viewport.origin.as_dvec2() + self.viewport.size.as_dvec2() / 2.0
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

    /// The longer side of a cube's outline, in pixels.
    pub fn cube_outline(&self) -> f64 {
        let spans = DVec2::new(self.right.abs().element_sum(), self.up.abs().element_sum());
        (2.0 * HALF_SIDE * spans / self.pixel_size()).max_element()
    }

    /// About how many cells a ray crosses on its way through a wave this high.
    pub fn cells_crossed(&self, reach: f64) -> f64 {
        2.0 * (reach + HALF_SIDE) / self.forward.y.abs() / PITCH
    }

    /// How many rows of pixels a wave this high takes up, or would if the viewport had them.
    pub fn rows_covered(&self, grid: u32, reach: f64) -> f64 {
        2.0 * self.up.abs().dot(half_field(grid, reach)) / self.pixel_size().y
    }

    /// Whether a wave this high could reach the near plane, which cuts cubes open. The far
    /// plane is farther from the origin, so it never cuts first.
    pub fn may_cut_cubes(&self, grid: u32, reach: f64) -> bool {
        self.forward.abs().dot(half_field(grid, reach)) >= self.distance - NEAR
    }
}

/// From the middle to a corner of the box that holds every cube.
fn half_field(grid: u32, reach: f64) -> DVec3 {
    let across = last_cell(grid) * PITCH;
    DVec3::new(across, reach, across) + HALF_SIDE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn z_is_up_from_straight_above_and_below() {
        for eye in [DVec3::Y * 1e300, DVec3::NEG_Y * 1e-300] {
            let camera = Camera::new(&View { eye, ..View::TUTORIAL }, layout::FRAME, 1);
            assert_eq!(camera.up, DVec3::Z);
        }
    }

    #[test]
    fn pixels_keep_their_shape_at_any_size() {
        for (width, height) in [(333, 211), (200, 900), (4000, 300)] {
            let pixel = Camera::new(&View::TUTORIAL, UVec2::new(width, height), 1).pixel_size();
            assert!((pixel.x / pixel.y - 1.0).abs() < 0.001);
        }
    }
}
