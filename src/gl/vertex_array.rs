//! What to draw, where its attributes come from, and the only draw calls in the project.

use super::{Buffer, Gpu, Usage};
use crate::{Error, Result};
use bytemuck::Pod;
use glow::{FLOAT, HasContext, UNSIGNED_BYTE, UNSIGNED_INT};
use std::{cell::Cell, ops::Range};

/// The type of one shader input.
#[derive(Clone, Copy, Debug)]
pub enum Attribute {
    /// A `float`, or a vector of this many.
    Floats(u8),
    /// Four bytes, read as a `vec4` from 0 to 1.
    Color,
    /// A `uint`.
    Bits,
}

impl Attribute {
    fn bytes(self) -> usize {
        match self {
            Self::Floats(count) => 4 * usize::from(count),
            Self::Color | Self::Bits => 4,
        }
    }
}

/// The fields of a record: tightly packed, and at consecutive shader locations.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The location of the first attribute.
    pub first_location: u32,
    /// The attributes, in order.
    pub attributes: &'static [Attribute],
}

impl Layout {
    fn stride(self) -> usize {
        self.attributes.iter().map(|attribute| attribute.bytes()).sum()
    }

    /// Points the bound vertex array at `buffer`, from record `first` on.
    ///
    /// `divisor` is all that instancing asks of GL: at 0 an attribute advances with each vertex,
    /// and at 1 with each instance.
    fn point_at(self, gpu: &Gpu, buffer: &Buffer, first: usize, divisor: u32) {
        let (gl, stride) = (gpu.raw(), self.stride() as i32);
        buffer.bind(glow::ARRAY_BUFFER);
        let mut offset = first as i32 * stride;
        for (&attribute, location) in self.attributes.iter().zip(self.first_location..) {
            // SAFETY: a buffer is bound, so `offset` is not taken for a pointer.
            unsafe {
                gl.enable_vertex_attrib_array(location);
                match attribute {
                    Attribute::Floats(count) => gl.vertex_attrib_pointer_f32(
                        location,
                        count.into(),
                        FLOAT,
                        false,
                        stride,
                        offset,
                    ),
                    Attribute::Color => gl.vertex_attrib_pointer_f32(
                        location,
                        4,
                        UNSIGNED_BYTE,
                        true,
                        stride,
                        offset,
                    ),
                    Attribute::Bits => {
                        gl.vertex_attrib_pointer_i32(location, 1, UNSIGNED_INT, stride, offset)
                    }
                }
                gl.vertex_attrib_divisor(location, divisor);
            }
            offset += attribute.bytes() as i32;
        }
    }
}

/// What vertices are assembled into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Primitive {
    /// One square for each vertex.
    Points = glow::POINTS,
    /// One triangle for each three.
    Triangles = glow::TRIANGLES,
}

/// The shape that every instance of a draw shares. Clones share its buffers.
#[derive(Clone)]
pub struct Geometry {
    primitive: Primitive,
    count: i32,
    vertices: Option<(Buffer, Layout)>,
    indices: Option<Buffer>,
}

impl Geometry {
    /// Indexed triangles. Fails if an index has no vertex, or `layout` does not describe `V`.
    pub fn triangles<V: Pod>(
        gpu: &Gpu,
        label: &str,
        (vertices, layout): (&[V], Layout),
        indices: &[u32],
    ) -> Result<Self> {
        let highest = indices.iter().copied().max();
        if layout.stride() != size_of::<V>() || highest >= Some(vertices.len() as u32) {
            return Err(Error::Invalid(format!("{label}: vertices, layout and indices disagree")));
        }
        let vertex_buffer = Buffer::new(gpu, &format!("{label} vertices"))?;
        vertex_buffer.fill(vertices, Usage::Static)?;
        let index_buffer = Buffer::new(gpu, &format!("{label} indices"))?;
        index_buffer.fill(indices, Usage::Static)?;
        Ok(Self {
            primitive: Primitive::Triangles,
            count: indices.len() as i32,
            vertices: Some((vertex_buffer, layout)),
            indices: Some(index_buffer),
        })
    }

    /// `count` vertices without attributes, which the shader places by `gl_VertexID`.
    pub fn generated(primitive: Primitive, count: u32) -> Self {
        Self { primitive, count: count as i32, vertices: None, indices: None }
    }
}

/// A vertex array object: a [`Geometry`], and perhaps a buffer of one record per instance.
pub struct VertexArray {
    gpu: Gpu,
    handle: glow::VertexArray,
    geometry: Geometry,
    instances: Option<(Buffer, Layout)>,
    /// The record at which the instance attributes point.
    first_instance: Cell<usize>,
}

impl VertexArray {
    /// Attaches `geometry` with divisor 0 and `instances` with divisor 1.
    pub fn new(
        gpu: &Gpu,
        label: &str,
        geometry: Geometry,
        instances: Option<(Buffer, Layout)>,
    ) -> Result<Self> {
        // SAFETY: takes no arguments.
        let handle = unsafe { gpu.raw().create_vertex_array() }.map_err(Error::Gl)?;
        let array =
            Self { gpu: gpu.clone(), handle, geometry, instances, first_instance: Cell::new(0) };
        array.bind();
        gpu.label(glow::VERTEX_ARRAY, handle.0, label);
        if let Some(indices) = &array.geometry.indices {
            indices.bind(glow::ELEMENT_ARRAY_BUFFER);
        }
        if let Some((buffer, layout)) = &array.geometry.vertices {
            layout.point_at(gpu, buffer, 0, 0);
        }
        if let Some((buffer, layout)) = &array.instances {
            layout.point_at(gpu, buffer, 0, 1);
        }
        Ok(array)
    }

    /// `glBindVertexArray`. Draw through the result before binding another.
    pub fn bind(&self) -> BoundVertexArray<'_> {
        // SAFETY: the array is alive.
        unsafe { self.gpu.raw().bind_vertex_array(Some(self.handle)) };
        BoundVertexArray(self)
    }
}

impl Drop for VertexArray {
    fn drop(&mut self) {
        // SAFETY: this is the array's only owner.
        unsafe { self.gpu.raw().delete_vertex_array(self.handle) };
    }
}

/// The bound [`VertexArray`], ready to draw.
pub struct BoundVertexArray<'a>(&'a VertexArray);

impl BoundVertexArray<'_> {
    /// `glDrawElements` or `glDrawArrays`: the geometry once. Panics if the array has an
    /// instance buffer.
    pub fn draw(&self) {
        let VertexArray { gpu, geometry, instances, .. } = self.0;
        assert!(instances.is_none(), "an array with an instance buffer needs `draw_instanced`");
        let mode = geometry.primitive as u32;
        // SAFETY: `Geometry` checked its indices.
        unsafe {
            match geometry.indices {
                Some(_) => gpu.raw().draw_elements(mode, geometry.count, UNSIGNED_INT, 0),
                None => gpu.raw().draw_arrays(mode, 0, geometry.count),
            }
        }
        gpu.count(|counters| counters.add_draw(1));
    }

    /// `glDrawElementsInstanced` or `glDrawArraysInstanced`: the geometry once for each of
    /// `records`, in one call. Panics if the instance buffer lacks any of them.
    pub fn draw_instanced(&self, records: Range<usize>) {
        let VertexArray { gpu, geometry, instances, first_instance, .. } = self.0;
        let gl = gpu.raw();
        let has_base = gpu.capabilities().base_instance && geometry.indices.is_some();
        let base = if has_base { records.start } else { 0 };
        if let Some((buffer, layout)) = instances {
            assert!(records.end * layout.stride() <= buffer.bytes(), "draw past the last record");
            // OpenGL 3.3 itself always starts at record 0, so the attributes move instead.
            let first = records.start - base;
            if first_instance.replace(first) != first {
                layout.point_at(gpu, buffer, first, 1);
            }
        }

        let (mode, count, copies) = (geometry.primitive as u32, geometry.count, records.len() as _);
        let index = UNSIGNED_INT;
        // SAFETY: `Geometry` checked its indices, and the records were checked above.
        unsafe {
            match (&geometry.indices, base) {
                (None, _) => gl.draw_arrays_instanced(mode, 0, count, copies),
                (Some(_), 0) => gl.draw_elements_instanced(mode, count, index, 0, copies),
                (Some(_), _) => gl.draw_elements_instanced_base_vertex_base_instance(
                    mode, count, index, 0, copies, 0, base as _,
                ),
            }
        }
        gpu.count(|counters| counters.add_draw(records.len() as u64));
    }
}
