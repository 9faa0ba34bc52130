//! Whether a box can be in view.

use crate::entities::storage::Bounds;
use glam::{Mat4, Vec3A, Vec4};

/// The view's six planes, laid out so that four are tested at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Each column holds one coefficient of four planes.
    planes: [Mat4; 2],
    magnitudes: [Mat4; 2],
}

impl Frustum {
    /// Takes [`unit_planes`].
    pub fn new([a, b, c, d, near, far]: [Vec4; 6]) -> Self {
        let planes = [Mat4::from_cols(a, b, c, d), Mat4::from_cols(near, far, Vec4::W, Vec4::W)];
        let planes = planes.map(|planes| planes.transpose());
        Self { planes, magnitudes: planes.map(|planes| planes.abs()) }
    }

    pub fn intersects(&self, Bounds { centre, half_size }: Bounds) -> bool {
        let apply = |matrix: &Mat4, v: Vec3A| {
            matrix.x_axis * v.x + matrix.y_axis * v.y + matrix.z_axis * v.z
        };
        // Far from the origin, the centre itself is only known this well.
        let half_size = half_size + centre.abs() * 1e-6;
        let farthest_inside = |set: usize| {
            self.planes[set].w_axis
                + apply(&self.planes[set], centre)
                + apply(&self.magnitudes[set], half_size)
        };
        !(farthest_inside(0).cmplt(Vec4::ZERO) | farthest_inside(1).cmplt(Vec4::ZERO)).any()
    }
}

/// Each gives a point's distance inside the view.
pub fn unit_planes(view_projection: Mat4) -> [Vec4; 6] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row).as_dvec4());
    // A little wider than GL's own clipping, so that rounding never culls what it would draw.
    let w = w * 1.000_01;
    [w + x, w - x, w + y, w - y, w + z, w - z].map(|plane| {
        Some((plane / plane.truncate().length()).as_vec4())
            .filter(|plane| plane.is_finite())
            .unwrap_or(NO_PLANE)
    })
}

/// Everything is far inside it.
pub const NO_PLANE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::MAX);
