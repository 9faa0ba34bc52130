use glam::{Affine3A, Mat3A, Mat4, Vec3A, Vec3Swizzles, Vec4};

/// It fails every test, and no hierarchy holds it.
pub const NO_SPHERE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::NEG_INFINITY);

/// The most that `matrix` lengthens any vector, by Gershgorin's bound. That is exact unless the
/// axes are sheared.
#[inline]
pub fn max_scale(matrix: &Mat3A) -> f32 {
    let rows = matrix.transpose();
    let dots = |other: fn(Vec3A) -> Vec3A| {
        rows.x_axis * other(rows.x_axis)
            + rows.y_axis * other(rows.y_axis)
            + rows.z_axis * other(rows.z_axis)
    };
    let (squares, shears) = (dots(|row| row), dots(Vec3A::yzx).abs());
    (squares + shears + shears.zxy()).max_element().sqrt()
}

/// A sphere around `sphere`, however that is turned, scaled or sheared.
#[inline]
pub fn transform_sphere(sphere: Vec4, transform: &Affine3A) -> Vec4 {
    let centre = transform.transform_point3a(Vec3A::from_vec4(sphere));
    centre.extend(sphere.w * max_scale(&transform.matrix3))
}

/// Four spheres, one in each SIMD lane.
#[derive(Clone, Copy)]
pub struct Spheres4 {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
    pub radius: Vec4,
}

impl Spheres4 {
    /// Their centres become relative to `origin`.
    #[inline(always)]
    pub fn new([a, b, c, d]: [Vec4; 4], origin: Vec3A) -> Self {
        let origin = origin.extend(0.0);
        let lanes = Mat4::from_cols(a - origin, b - origin, c - origin, d - origin).transpose();
        Self { x: lanes.x_axis, y: lanes.y_axis, z: lanes.z_axis, radius: lanes.w_axis }
    }

    /// A plane's equation at each centre.
    #[inline(always)]
    pub fn dot(&self, plane: Vec4) -> Vec4 {
        self.x * plane.x + self.y * plane.y + (self.z * plane.z + plane.w)
    }
}
