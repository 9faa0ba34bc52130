//! What to draw, and the only draw calls in the library and the program.

use super::{Buffer, Gpu, Layout, Usage, geometry_pool::PooledGeometry};
use crate::{Error, Result};
use bytemuck::Pod;
use glow::{HasContext, UNSIGNED_INT};
use std::{cell::Cell, ops::Range};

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
#[derive(Clone, Debug)]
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
        layout.check_mesh(gpu, label, vertices, indices)?;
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

    /// Buffers that many meshes share, for [`BoundVertexArray::draw_pooled`].
    pub(super) fn shared(vertices: (Buffer, Layout), indices: Buffer) -> Self {
        Self {
            primitive: Primitive::Triangles,
            count: 0,
            vertices: Some(vertices),
            indices: Some(indices),
        }
    }

    /// `count` vertices without attributes, which the shader places by `gl_VertexID`.
    pub fn generated(primitive: Primitive, count: u32) -> Self {
        // A count past GL's range turns negative, which GL refuses: see `Gpu::check`.
        Self { primitive, count: count as i32, vertices: None, indices: None }
    }

    fn triangles_in(&self, count: i32) -> u64 {
        if self.primitive == Primitive::Triangles { count.max(0) as u64 / 3 } else { 0 }
    }
}

/// A vertex array object: a [`Geometry`], and perhaps a buffer of one record per instance.
#[derive(Debug)]
pub struct VertexArray {
    gpu: Gpu,
    handle: glow::VertexArray,
    geometry: Geometry,
    instances: Option<(Buffer, Layout)>,
    /// 1, or 0 where each record is one point.
    divisor: u32,
    /// The record at which the instance attributes point.
    first_instance: Cell<usize>,
}

impl VertexArray {
    /// Attaches `geometry` with divisor 0 and `instances` with divisor 1. Fails if GL cannot
    /// take the instances' layout, or it shares a location with the vertices'.
    pub fn new(
        gpu: &Gpu,
        label: &str,
        geometry: Geometry,
        instances: Option<(Buffer, Layout)>,
    ) -> Result<Self> {
        Self::with_divisor(gpu, label, geometry, instances, 1)
    }

    /// Each of `records` is one point, for [`BoundVertexArray::draw_records`]. A GPU starts a
    /// vertex about ten times as fast as an instance.
    pub fn of_points(gpu: &Gpu, label: &str, records: (Buffer, Layout)) -> Result<Self> {
        Self::with_divisor(gpu, label, Geometry::generated(Primitive::Points, 1), Some(records), 0)
    }

    fn with_divisor(
        gpu: &Gpu,
        label: &str,
        geometry: Geometry,
        instances: Option<(Buffer, Layout)>,
        divisor: u32,
    ) -> Result<Self> {
        let [per_vertex, per_instance] = [&geometry.vertices, &instances].map(|source| {
            source.as_ref().map_or(Ok(0..0), |(_, layout)| layout.validate(gpu, label))
        });
        let (per_vertex, mut per_instance) = (per_vertex?, per_instance?);
        if let Some(shared) = per_instance.find(|location| per_vertex.contains(location)) {
            return Err(Error::Invalid(format!("{label}: two attributes have location {shared}")));
        }
        // SAFETY: takes no arguments.
        let handle = unsafe { gpu.raw().create_vertex_array() }.map_err(Error::Gl)?;
        let array = Self {
            gpu: gpu.clone(),
            handle,
            geometry,
            instances,
            divisor,
            first_instance: Cell::new(0),
        };
        array.bind();
        gpu.label(glow::VERTEX_ARRAY, handle.0, label);
        if let Some(indices) = &array.geometry.indices {
            indices.bind(glow::ELEMENT_ARRAY_BUFFER);
        }
        if let Some((buffer, layout)) = &array.geometry.vertices {
            layout.point_at(gpu, buffer, 0, 0);
        }
        if let Some((buffer, layout)) = &array.instances {
            layout.point_at(gpu, buffer, 0, divisor);
        }
        Ok(array)
    }

    /// `glBindVertexArray`.
    pub fn bind(&self) -> BoundVertexArray<'_> {
        self.gpu.bind_vertex_array(Some(self.handle));
        BoundVertexArray(self)
    }
}

impl Drop for VertexArray {
    fn drop(&mut self) {
        // SAFETY: this is the array's only owner.
        unsafe { self.gpu.raw().delete_vertex_array(self.handle) };
    }
}

impl Gpu {
    pub(super) fn bind_vertex_array(&self, array: Option<glow::VertexArray>) {
        self.0.bound_vertex_array.set(array);
        // SAFETY: callers pass an array that is alive.
        unsafe { self.raw().bind_vertex_array(array) };
    }
}

/// Draws a [`VertexArray`], and binds it again first if another has been bound since.
#[derive(Debug)]
pub struct BoundVertexArray<'a>(&'a VertexArray);

impl BoundVertexArray<'_> {
    /// Another array may have no index buffer, and GL would then read indices from address 0.
    #[inline]
    fn current(&self) -> &VertexArray {
        if self.0.gpu.0.bound_vertex_array.get() != Some(self.0.handle) {
            self.0.bind();
        }
        self.0
    }

    /// `glDrawElements` or `glDrawArrays`: the geometry once, with the first instance record if
    /// the array has an instance buffer.
    ///
    /// # Panics
    ///
    /// If that buffer is empty.
    pub fn draw(&self) {
        let VertexArray { gpu, geometry, instances, .. } = self.current();
        if instances.is_some() {
            return self.draw_instanced(0..1);
        }
        let mode = geometry.primitive as u32;
        // SAFETY: `Geometry` checked its indices.
        unsafe {
            match geometry.indices {
                Some(_) => gpu.raw().draw_elements(mode, geometry.count, UNSIGNED_INT, 0),
                None => gpu.raw().draw_arrays(mode, 0, geometry.count),
            }
        }
        gpu.count(|counters| counters.add_draw(1, geometry.triangles_in(geometry.count)));
    }

    /// `glDrawElementsInstanced` or `glDrawArraysInstanced`: the geometry once for each of
    /// `records`, in one call. An empty range draws nothing.
    ///
    /// # Panics
    ///
    /// If the instance buffer lacks any of the records, or they pass `i32::MAX`.
    pub fn draw_instanced(&self, records: Range<usize>) {
        self.draw_range(0, self.0.geometry.count, records);
    }

    /// The same for one mesh of a pool.
    ///
    /// # Panics
    ///
    /// Also if the array was not made from the mesh's page.
    pub(crate) fn draw_pooled(&self, mesh: &PooledGeometry, records: Range<usize>) {
        let handle = |geometry: &Geometry| geometry.indices.as_ref().map(Buffer::handle);
        assert!(
            handle(&self.0.geometry) == handle(mesh.page().geometry()),
            "draw from another page"
        );
        self.draw_range(4 * mesh.indices().start as i32, mesh.indices().len() as i32, records);
    }

    /// `count` indices from the byte `offset` on, or so many vertices if there are no indices.
    #[inline]
    fn draw_range(&self, offset: i32, count: i32, records: Range<usize>) {
        let VertexArray { gpu, geometry, instances, first_instance, divisor, .. } = self.current();
        let records = self.checked(records);
        let gl = gpu.raw();
        let has_base = gpu.capabilities().base_instance && geometry.indices.is_some();
        let base = if has_base { records.start } else { 0 };
        if let Some((buffer, layout)) = instances {
            // OpenGL 3.3 itself has no base instance, so the attributes move instead.
            let first = records.start - base;
            if first_instance.replace(first) != first {
                layout.point_at(gpu, buffer, first, *divisor);
            }
        }

        let (mode, copies) = (geometry.primitive as u32, records.len() as _);
        let index = UNSIGNED_INT;
        // SAFETY: `Geometry` or the pool checked the indices, and the records were checked above.
        unsafe {
            match (&geometry.indices, base) {
                (None, _) => gl.draw_arrays_instanced(mode, 0, count, copies),
                (Some(_), 0) => gl.draw_elements_instanced(mode, count, index, offset, copies),
                (Some(_), _) => gl.draw_elements_instanced_base_vertex_base_instance(
                    mode, count, index, offset, copies, 0, base as _,
                ),
            }
        }
        gpu.count(|counters| counters.add_draw(records.len() as u64, geometry.triangles_in(count)));
    }

    /// One call for all of `records`: a point for each if the array is
    /// [of points](VertexArray::of_points), and otherwise an instance.
    ///
    /// # Panics
    ///
    /// As [`Self::draw_instanced`].
    pub fn draw_records(&self, records: Range<usize>) {
        let VertexArray { gpu, instances, first_instance, divisor, .. } = self.current();
        let (0, Some((buffer, layout))) = (divisor, instances) else {
            return self.draw_instanced(records);
        };
        let records = self.checked(records);
        if first_instance.replace(0) != 0 {
            layout.point_at(gpu, buffer, 0, 0);
        }
        // SAFETY: the records were checked above.
        unsafe { gpu.raw().draw_arrays(glow::POINTS, records.start as i32, records.len() as i32) };
        gpu.count(|counters| counters.add_draw(1, 0));
    }

    fn checked(&self, records: Range<usize>) -> Range<usize> {
        let records = if records.is_empty() { 0..0 } else { records };
        let stored = self
            .0
            .instances
            .as_ref()
            .and_then(|(buffer, layout)| buffer.bytes().checked_div(layout.stride()));
        assert!(records.end <= stored.unwrap_or(i32::MAX as usize), "draw past the last record");
        records
    }
}
