//! How a buffer's bytes become shader inputs: `glVertexAttribPointer` and the divisor.

use super::{Buffer, Gpu};
use crate::{Error, Result};
use glow::{FLOAT, HasContext, UNSIGNED_BYTE, UNSIGNED_INT};
use std::ops::Range;

/// The type of one shader input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// From 1 to 4, a `float` or a vector. 9 is a `mat3` and 16 a `mat4`, which take a location
    /// for each column.
    Floats(u8),
    /// Four bytes, read as a `vec4` from 0 to 1.
    Color,
    /// A `uint`.
    Bits,
    /// A `uvec4`.
    Words,
}

impl Attribute {
    /// What each of its locations holds.
    fn columns(self) -> impl Iterator<Item = Self> {
        match self {
            Self::Floats(9) => std::iter::repeat_n(Self::Floats(3), 3),
            Self::Floats(16) => std::iter::repeat_n(Self::Floats(4), 4),
            other => std::iter::repeat_n(other, 1),
        }
    }

    fn bytes(self) -> usize {
        match self {
            Self::Floats(count) => 4 * usize::from(count),
            Self::Color | Self::Bits => 4,
            Self::Words => 16,
        }
    }
}

/// The fields of a record: tightly packed, and at consecutive shader locations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// The location of the first attribute.
    pub first_location: u32,
    /// The attributes, in order.
    pub attributes: &'static [Attribute],
}

impl Layout {
    pub(super) fn stride(self) -> usize {
        self.attributes.iter().map(|attribute| attribute.bytes()).sum()
    }

    fn columns(self) -> impl Iterator<Item = Attribute> {
        self.attributes.iter().flat_map(|attribute| attribute.columns())
    }

    /// The locations that it takes. Fails unless GL can take it.
    pub(super) fn validate(self, gpu: &Gpu, label: &str) -> Result<Range<u64>> {
        let first = u64::from(self.first_location);
        let (end, limit) =
            (first + self.columns().count() as u64, gpu.capabilities().max_attributes);
        let rule = if self.columns().any(|column| matches!(column, Attribute::Floats(0 | 5..))) {
            "an attribute is 1 to 4 floats, 9 for a mat3 or 16 for a mat4".into()
        } else if end > limit.into() {
            format!("attribute locations must be below {limit}")
        } else {
            return Ok(first..end);
        };
        Err(Error::Invalid(format!("{label}: {rule}")))
    }

    /// Fails unless it describes `V`, and each of `indices` has a vertex.
    pub(super) fn check_mesh<V>(
        self,
        gpu: &Gpu,
        label: &str,
        vertices: &[V],
        indices: &[u32],
    ) -> Result<()> {
        self.validate(gpu, label)?;
        let highest = indices.iter().max().map(|&index| index as usize);
        if self.stride() != size_of::<V>() || highest >= Some(vertices.len()) {
            return Err(Error::Invalid(format!("{label}: vertices, layout and indices disagree")));
        }
        Ok(())
    }

    /// Points the bound vertex array at `buffer`, from record `first` on, which must lie in it.
    ///
    /// `divisor` is all that instancing asks of GL: at 0 an attribute advances with each vertex,
    /// and at 1 with each instance.
    pub(super) fn point_at(self, gpu: &Gpu, buffer: &Buffer, first: usize, divisor: u32) {
        let (gl, stride) = (gpu.raw(), self.stride() as i32);
        buffer.bind(glow::ARRAY_BUFFER);
        let mut offset = first * self.stride();
        for (column, location) in self.columns().zip(self.first_location..) {
            let at = offset as i32;
            // SAFETY: a buffer is bound, so `at` is not taken for a pointer.
            unsafe {
                gl.enable_vertex_attrib_array(location);
                match column {
                    Attribute::Floats(size) => gl.vertex_attrib_pointer_f32(
                        location,
                        size.into(),
                        FLOAT,
                        false,
                        stride,
                        at,
                    ),
                    Attribute::Color => {
                        gl.vertex_attrib_pointer_f32(location, 4, UNSIGNED_BYTE, true, stride, at)
                    }
                    Attribute::Bits | Attribute::Words => {
                        let size = column.bytes() as i32 / 4;
                        gl.vertex_attrib_pointer_i32(location, size, UNSIGNED_INT, stride, at)
                    }
                }
                gl.vertex_attrib_divisor(location, divisor);
            }
            offset += column.bytes();
        }
    }
}
