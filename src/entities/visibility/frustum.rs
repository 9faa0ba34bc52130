//! Whether a volume can be in view.

use crate::spatial::{Aabb, Overlap, Polygon, Spheres4, clip_polygon};
use glam::{Affine3A, Mat4, Vec3A, Vec4};

/// Everything is far inside it.
const NO_PLANE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::MAX);
const NEAR: usize = 4;
/// A float's rounding, as a share of its value, with room to spare.
const ROUNDING: f32 = 1e-6;

pub struct Frustum {
    /// The point that the planes take positions from.
    pub origin: Vec3A,
    /// Each gives the distance to its inside.
    planes: [Vec4; 6],
    /// The same four at a time, one in each row, to test one box against.
    rows: [Mat4; 2],
    /// The same with each coefficient in all lanes, to test four spheres against.
    splats: [[Vec4; 4]; 6],
    /// Far from the world's origin, a position is only known this well.
    slack: f32,
    /// Smaller spheres count as out of view.
    pub min_radius: f32,
}

impl Frustum {
    /// Without a matrix, it holds everything. With a `min_caster_radius` it is the sun's, and has no
    /// near plane.
    pub fn new(
        origin: Vec3A,
        view_projection: Option<Mat4>,
        min_caster_radius: Option<f32>,
    ) -> Self {
        let mut planes = view_projection.map_or([NO_PLANE; 6], |matrix| {
            std::array::from_fn(|index| {
                let plane = matrix.row(3) + matrix.row(index / 2) * [1.0, -1.0][index % 2];
                // A far plane at infinity has no normal.
                Some(plane / plane.truncate().length())
                    .filter(|plane| plane.is_finite())
                    .unwrap_or(NO_PLANE)
            })
        });
        if min_caster_radius.is_some() {
            planes[NEAR] = NO_PLANE;
        }
        let rows = [0, 2].map(|first| {
            Mat4::from_cols(planes[first], planes[first + 1], planes[first + 2], planes[first + 3])
                .transpose()
        });
        let splats = planes.map(|plane| plane.to_array().map(Vec4::splat));
        Self {
            origin,
            planes,
            rows,
            splats,
            min_radius: min_caster_radius.unwrap_or(0.0),
            slack: origin.abs().max_element() * ROUNDING,
        }
    }

    /// A bit for each sphere that may be in view, and one for each of those that a plane cuts.
    #[inline(always)]
    pub fn test_spheres(&self, spheres: &Spheres4) -> (u32, u32) {
        let distance =
            |[x, y, z, w]: &[Vec4; 4]| spheres.x * x + spheres.y * y + (spheres.z * z + w);
        let [first, others @ ..] = &self.splats;
        let inside = others.iter().fold(distance(first), |min, plane| min.min(distance(plane)));
        let radius = spheres.radius + self.slack;
        let shown =
            (inside.cmpge(-radius) & spheres.radius.cmpge(Vec4::splat(self.min_radius))).bitmask();
        (shown, shown & inside.cmplt(radius).bitmask())
    }

    /// For a box in the world's coordinates.
    pub fn overlap(&self, aabb: Aabb) -> Overlap {
        let (centre, half_size) = (aabb.centre(), aabb.half_size());
        let half_size = half_size + (centre.abs() + half_size) * ROUNDING;
        let reaches_inside = |half_size: Vec3A| {
            self.reaches_inside(centre - self.origin, |rows| rows.abs() * half_size.extend(0.0))
        };
        match reaches_inside(half_size) {
            true if reaches_inside(-half_size) => Overlap::Whole,
            true => Overlap::Partial,
            false => Overlap::None,
        }
    }

    /// For a box that is transformed, and then grown by `margin`.
    pub fn intersects_oriented(&self, aabb: Aabb, transform: &Affine3A, margin: f32) -> bool {
        let centre = transform.matrix3 * aabb.centre() + (transform.translation - self.origin);
        let half_size = aabb.half_size() * (1.0 + ROUNDING);
        let margin = margin + centre.abs().max_element() * ROUNDING;
        self.reaches_inside(centre, |rows| {
            let along = |axis| (*rows * transform.matrix3.col(axis).extend(0.0)).abs();
            along(0) * half_size.x + along(1) * half_size.y + along(2) * half_size.z + margin
        })
    }

    /// Whether all of a box that is transformed is inside.
    pub fn contains_oriented(&self, aabb: Aabb, transform: &Affine3A) -> bool {
        // A box of negative size reaches inside each plane only if its outermost corner does.
        self.intersects_oriented(Aabb { min: aabb.max, max: aabb.min }, transform, 0.0)
    }

    /// The part of a triangle that is inside, or within `margin` of that. Its corners are taken from
    /// `origin`.
    pub fn clip_triangle(&self, corners: [Vec3A; 3], margin: f32) -> Polygon {
        clip_polygon(
            Polygon::from_slice(&corners),
            self.planes.map(|plane| plane + Vec4::W * margin),
        )
    }

    /// `extent` gives how far a volume reaches from its centre, along the normals of four planes.
    #[inline]
    fn reaches_inside(&self, centre: Vec3A, extent: impl Fn(&Mat4) -> Vec4) -> bool {
        let inside = |rows: &Mat4| *rows * centre.extend(1.0) + extent(rows);
        !inside(&self.rows[0]).min(inside(&self.rows[1])).cmplt(Vec4::splat(-self.slack)).any()
    }
}
