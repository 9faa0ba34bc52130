//! One entity as the shaders read it.

use crate::{Error, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3A, Vec4};

/// As in `shaders/entities/record.glsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// Each axis of the transform, followed by one component of the translation.
    axes: [[f32; 4]; 3],
    /// With the opacity last.
    pub color: [u8; 4],
}

impl Record {
    pub const WORDS: usize = size_of::<Self>() / 4;
    pub const COLOR_WORD: usize = Self::WORDS - 1;

    #[inline]
    pub fn new(transform: &Affine3A, color: [u8; 4]) -> Self {
        let mut record = Self { color, ..Self::zeroed() };
        record.set_transform(transform);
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

    #[inline]
    pub fn transform(&self) -> Affine3A {
        let [x, y, z] = self.axes.map(|axis| Vec3A::from_vec4(Vec4::from(axis)));
        Affine3A::from_cols(x, y, z, Vec3A::from(self.axes.map(|axis| axis[3])))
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
    let determinant = matrix3.determinant();
    // The determinant of a tiny or a huge entity underflows or overflows an `f32`.
    Ok(if determinant.is_normal() {
        determinant < 0.0
    } else {
        matrix3.as_dmat3().determinant() < 0.0
    })
}

#[cold]
pub fn not_finite() -> Error {
    Error::Invalid("a transform must be finite".into())
}
