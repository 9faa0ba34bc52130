//! Many meshes in a few shared buffers. A driver keeps kilobytes for each buffer and vertex array,
//! which is far more than a small mesh takes, and draws from one array need no binding between
//! them.

use super::{Buffer, Geometry, Gpu, Layout, Usage};
use crate::Result;
use bytemuck::Pod;
use range_alloc::RangeAllocator;
use std::{
    cell::RefCell,
    ops::Range,
    rc::{Rc, Weak},
};

/// The vertices and the indices of a page, unless one mesh needs more: under a megabyte.
const PAGE_SIZE: [usize; 2] = [1 << 14, 3 << 14];

/// A vertex buffer and an index buffer. They are freed with the last of their meshes.
pub struct Page {
    geometry: Geometry,
    layout: Layout,
    buffers: [Buffer; 2],
    free: RefCell<[RangeAllocator<usize>; 2]>,
}

impl Page {
    /// What to make a vertex array from.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    fn new(gpu: &Gpu, layout: Layout, [vertices, indices]: [usize; 2]) -> Result<Rc<Self>> {
        let buffers = [Buffer::new(gpu, "mesh vertices")?, Buffer::new(gpu, "mesh indices")?];
        buffers[0].allocate(vertices * layout.stride(), Usage::Static)?;
        buffers[1].allocate(4 * indices, Usage::Static)?;
        Ok(Rc::new(Self {
            geometry: Geometry::shared((buffers[0].clone(), layout), buffers[1].clone()),
            layout,
            buffers,
            free: RefCell::new([vertices, indices].map(|count| RangeAllocator::new(0..count))),
        }))
    }

    fn allocate(self: Rc<Self>, [vertices, indices]: [usize; 2]) -> Option<PooledGeometry> {
        let mut free = self.free.borrow_mut();
        let vertices = free[0].allocate_range(vertices).ok()?;
        let Ok(indices) = free[1].allocate_range(indices) else {
            free[0].free_range(vertices);
            return None;
        };
        Some(PooledGeometry { page: self.clone(), vertices, indices })
    }
}

/// One mesh's part of a [`Page`].
pub struct PooledGeometry {
    page: Rc<Page>,
    vertices: Range<usize>,
    indices: Range<usize>,
}

impl PooledGeometry {
    pub fn page(&self) -> &Rc<Page> {
        &self.page
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    /// Reads back the vertices, which must be `V`s, and the triangles.
    pub fn read<V: Pod>(&self) -> Result<(Vec<V>, Vec<[u32; 3]>)> {
        let ([vertices, indices], first) = (&self.page.buffers, self.vertices.start as u32);
        let mut indices: Vec<u32> = indices.read(self.indices.clone())?;
        indices.iter_mut().for_each(|index| *index -= first);
        Ok((vertices.read(self.vertices.clone())?, indices.as_chunks().0.to_vec()))
    }

    pub(super) fn indices(&self) -> &Range<usize> {
        &self.indices
    }
}

impl Drop for PooledGeometry {
    fn drop(&mut self) {
        let [vertices, indices] = &mut *self.page.free.borrow_mut();
        vertices.free_range(self.vertices.clone());
        indices.free_range(self.indices.clone());
    }
}

#[derive(Default)]
pub struct GeometryPool {
    pages: Vec<Weak<Page>>,
    staging: Option<Buffer>,
}

impl GeometryPool {
    /// Uploads indexed triangles, of which there is at least one.
    pub fn add<V: Pod>(
        &mut self,
        gpu: &Gpu,
        (vertices, layout): (&[V], Layout),
        indices: &[u32],
    ) -> Result<PooledGeometry> {
        layout.check_mesh(gpu, "a mesh", vertices, indices)?;
        let size = [vertices.len(), indices.len()];
        let pages = self.pages.iter().rev().filter_map(Weak::upgrade);
        let found = pages.filter(|page| page.layout == layout).find_map(|page| page.allocate(size));
        let geometry = match found {
            Some(geometry) => geometry,
            None => {
                let page =
                    Page::new(gpu, layout, [0, 1].map(|part| size[part].max(PAGE_SIZE[part])))?;
                self.pages.retain(|page| page.strong_count() > 0);
                self.pages.push(Rc::downgrade(&page));
                page.allocate(size).expect("the page was made to fit")
            }
        };
        let [vertex_buffer, index_buffer] = &geometry.page.buffers;
        let rebased: Vec<_> =
            indices.iter().map(|index| index + geometry.vertices.start as u32).collect();
        let first = geometry.vertices.start == 0;
        self.write(gpu, vertex_buffer, (geometry.vertices.start, vertices), first)?;
        self.write(gpu, index_buffer, (geometry.indices.start, &rebased), first)?;
        Ok(geometry)
    }

    /// Drivers warn of a static buffer that is written again and again, but not of copies into it.
    fn write<T: Pod>(
        &mut self,
        gpu: &Gpu,
        buffer: &Buffer,
        (at, items): (usize, &[T]),
        is_first: bool,
    ) -> Result<()> {
        if is_first {
            buffer.write([(at, items)]);
            return Ok(());
        }
        let staging = match &mut self.staging {
            Some(staging) => staging,
            none => none.insert(Buffer::new(gpu, "mesh staging")?),
        };
        staging.allocate(size_of_val(items), Usage::Dynamic)?;
        staging.write([(0, items)]);
        buffer.copy_from(staging, 0..size_of_val(items), at * size_of::<T>());
        Ok(())
    }
}
