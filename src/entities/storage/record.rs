//! One entity as the shaders read it, and the room that it takes.

use crate::{Error, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3A, Vec3Swizzles, Vec4};

/// As in `shaders/entities/record.glsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// Each axis of the transform, followed by one part of the translation.
    axes: [[f32; 4]; 3],
    /// With the opacity last.
    color: [u8; 4],
}

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub centre: Vec3A,
    pub half_size: Vec3A,
}

/// The box around a mesh, and the radius of the sphere around it with the same centre.
#[derive(Clone, Copy, Debug)]
pub struct MeshBounds {
    pub aabb: Bounds,
    pub radius: f32,
}

impl Record {
    pub fn new(transform: &Affine3A, color: [u8; 4]) -> Self {
        let mut record = Self::zeroed();
        record.set_transform(transform);
        record.set_color(color);
        record
    }

    /// Says whether that changed anything.
    #[inline]
    pub fn set_transform(&mut self, Affine3A { matrix3, translation }: &Affine3A) -> bool {
        let new = [0, 1, 2].map(|axis| matrix3.col(axis).extend(translation[axis]));
        let old =
            std::mem::replace(&mut self.axes, new.map(|axis| axis.to_array())).map(Vec4::from);
        (old[0].cmpne(new[0]) | old[1].cmpne(new[1]) | old[2].cmpne(new[2])).any()
    }

    /// Says whether that changed anything.
    pub fn set_color(&mut self, color: [u8; 4]) -> bool {
        std::mem::replace(&mut self.color, color) != color
    }

    #[inline]
    pub fn transform(&self) -> Affine3A {
        let [x, y, z] = self.axes.map(|axis| Vec3A::from_vec4(Vec4::from(axis)));
        Affine3A::from_cols(x, y, z, Vec3A::from(self.axes.map(|axis| axis[3])))
    }

    pub fn color(&self) -> [u8; 4] {
        self.color
    }

    /// A box around `bounds` once it is transformed, with its centre taken from `origin`.
    pub fn place(&self, bounds: Bounds, origin: Vec3A) -> Bounds {
        let Affine3A { matrix3, translation } = self.transform();
        Bounds {
            centre: matrix3 * bounds.centre + (translation - origin),
            half_size: matrix3.abs() * bounds.half_size,
        }
    }
}

impl MeshBounds {
    /// The centre and radius of a sphere around the mesh, however it is turned, scaled or sheared,
    /// and then moved by up to `reach`.
    #[inline]
    pub fn sphere(&self, transform: &Affine3A, reach: f32) -> Vec4 {
        // Gershgorin's bound on the greatest stretch, which is exact unless the axes are sheared.
        let rows = transform.matrix3.transpose();
        let dots = |other: fn(Vec3A) -> Vec3A| {
            rows.x_axis * other(rows.x_axis)
                + rows.y_axis * other(rows.y_axis)
                + rows.z_axis * other(rows.z_axis)
        };
        let (squares, shears) = (dots(|row| row), dots(Vec3A::yzx).abs());
        let stretch = (squares + shears + shears.zxy()).max_element().sqrt();
        transform.transform_point3a(self.aabb.centre).extend(self.radius * stretch + reach)
    }
}

/// Whether `transform` turns a mesh inside out. Fails unless it is finite.
#[inline]
pub fn is_mirrored(transform: &Affine3A) -> Result<bool> {
    let Affine3A { matrix3, translation } = *transform;
    // Anything times 0 is 0, except infinity and NaN.
    if (matrix3.x_axis * 0.0 + matrix3.y_axis * 0.0 + matrix3.z_axis * 0.0 + translation * 0.0)
        .is_nan()
    {
        return Err(not_finite());
    }
    Ok(matrix3.determinant() < 0.0)
}

#[cold]
fn not_finite() -> Error {
    Error::Invalid("a transform must be finite".into())
}
