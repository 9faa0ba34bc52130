use super::Gpu;
use crate::{Error, Result};
use bytemuck::Pod;
use glow::HasContext;
use std::{cell::Cell, ops::Range, rc::Rc};

/// How often a buffer's contents will be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Usage {
    /// Rarely.
    Static = glow::STATIC_DRAW,
    /// Perhaps every frame.
    Dynamic = glow::DYNAMIC_DRAW,
}

/// A buffer object. Clones share it.
#[derive(Clone, Debug)]
pub struct Buffer(Rc<Owned>);

#[derive(Debug)]
struct Owned {
    gpu: Gpu,
    handle: glow::Buffer,
    label: String,
    bytes: Cell<usize>,
}

impl Buffer {
    /// An empty buffer.
    pub fn new(gpu: &Gpu, label: &str) -> Result<Self> {
        // SAFETY: takes no arguments.
        let handle = unsafe { gpu.raw().create_buffer() }.map_err(Error::Gl)?;
        let owned = Owned { gpu: gpu.clone(), handle, label: label.into(), bytes: Cell::new(0) };
        let buffer = Self(Rc::new(owned));
        buffer.bind(glow::ARRAY_BUFFER);
        gpu.label(glow::BUFFER, handle.0, label);
        Ok(buffer)
    }

    /// The size of the store.
    pub fn bytes(&self) -> usize {
        self.0.bytes.get()
    }

    /// `glBufferData`: replaces the store with room for `bytes`, which [`Self::write`] fills.
    pub fn allocate(&self, bytes: usize, usage: Usage) -> Result<()> {
        self.allocate_as(glow::ARRAY_BUFFER, bytes, usage as u32)
    }

    /// `glBufferSubData`: each pair is an index, counted in `T`s, and the items to put there.
    ///
    /// # Panics
    ///
    /// If they do not fit.
    pub fn write<'a, T: Pod>(&self, runs: impl IntoIterator<Item = (usize, &'a [T])>) {
        let write = self.writer();
        runs.into_iter().for_each(|(index, items)| write(index, items));
    }

    /// Binds the buffer once for many writes. The caller binds no other until the last of them.
    pub(crate) fn writer<T: Pod>(&self) -> impl Fn(usize, &[T]) {
        let gpu = &self.0.gpu;
        self.bind(glow::ARRAY_BUFFER);
        move |index, items| {
            let offset = index.saturating_mul(size_of::<T>());
            let bytes = bytemuck::cast_slice::<T, u8>(items);
            let end = offset.saturating_add(bytes.len());
            assert!(end <= self.bytes(), "write past the end of {}", self.0.label);
            // SAFETY: glow passes the slice's own length.
            unsafe { gpu.raw().buffer_sub_data_u8_slice(glow::ARRAY_BUFFER, offset as i32, bytes) };
            gpu.count(|counters| counters.uploaded_bytes += bytes.len() as u64);
        }
    }

    /// Makes the store hold exactly `items`.
    pub fn fill<T: Pod>(&self, items: &[T], usage: Usage) -> Result<()> {
        if self.bytes() != size_of_val(items) {
            self.allocate(size_of_val(items), usage)?;
        }
        self.write([(0, items)]);
        Ok(())
    }

    /// `glMapBufferRange`: `fill` writes the first so many `words`, of which there is at least one.
    /// The old store is orphaned, so this does not wait for whatever still reads it.
    pub(super) fn write_mapped(&self, words: usize, fill: impl FnOnce(&mut [u32])) -> Result<()> {
        let (gpu, bytes) = (&self.0.gpu, words.saturating_mul(4));
        self.bind(glow::ARRAY_BUFFER);
        let access = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_BUFFER_BIT;
        // SAFETY: a mapping that is not null holds `bytes` bytes, aligned for any GL type, until it
        // is unmapped. Callers make no GL call in `fill`.
        unsafe {
            let start = gpu.raw().map_buffer_range(glow::ARRAY_BUFFER, 0, bytes as i32, access);
            if start.is_null() {
                return Err(Error::OutOfMemory(self.0.label.clone()));
            }
            fill(std::slice::from_raw_parts_mut(start.cast(), words));
            gpu.raw().unmap_buffer(glow::ARRAY_BUFFER);
        }
        gpu.count(|counters| counters.uploaded_bytes += bytes as u64);
        Ok(())
    }

    /// `glCopyBufferSubData`: copies the bytes `from` in `source` to the offset `to` here, with no
    /// upload.
    ///
    /// # Panics
    ///
    /// If either range is past its buffer's end.
    pub fn copy_from(&self, source: &Self, from: Range<usize>, to: usize) {
        let fits = from.end <= source.bytes() && to.saturating_add(from.len()) <= self.bytes();
        assert!(fits, "copy past the end of {} or {}", source.0.label, self.0.label);
        let (read, write) = (glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER);
        source.bind(read);
        self.bind(write);
        // SAFETY: reads no client memory.
        unsafe {
            self.0.gpu.raw().copy_buffer_sub_data(
                read,
                write,
                from.start as i32,
                to as i32,
                from.len() as i32,
            )
        };
    }

    /// `glGetBufferSubData`: the items in a range, which is counted in `T`s and lies within the store.
    ///
    /// It reads a copy. NVIDIA's driver moves a buffer that is read into the host's memory, from
    /// where drawing takes twenty times as long.
    pub(super) fn read<T: Pod>(&self, range: Range<usize>) -> Result<Vec<T>> {
        let (mut items, copy) =
            (vec![T::zeroed(); range.len()], Self::new(&self.0.gpu, "readback")?);
        let (bytes, from): (&mut [u8], _) =
            (bytemuck::cast_slice_mut(&mut items), range.start * size_of::<T>());
        copy.allocate_as(glow::COPY_WRITE_BUFFER, bytes.len(), glow::STREAM_READ)?;
        copy.copy_from(self, from..from + bytes.len(), 0);
        // SAFETY: glow passes the slice's own length.
        unsafe { self.0.gpu.raw().get_buffer_sub_data(glow::COPY_WRITE_BUFFER, 0, bytes) };
        Ok(items)
    }

    pub(super) fn handle(&self) -> glow::Buffer {
        self.0.handle
    }

    pub(super) fn allocate_as(&self, target: u32, bytes: usize, usage: u32) -> Result<()> {
        let Owned { gpu, label, .. } = &*self.0;
        // glow counts bytes in an i32.
        let size = i32::try_from(bytes).map_err(|_| Error::OutOfMemory(label.clone()))?;
        self.bind(target);
        self.0.bytes.set(0);
        // SAFETY: reads no client memory.
        gpu.allocating(label, |gl| unsafe { gl.buffer_data_size(target, size, usage) })?;
        self.0.bytes.set(bytes);
        Ok(())
    }

    pub(super) fn bind(&self, target: u32) {
        // SAFETY: the buffer is alive.
        unsafe { self.0.gpu.raw().bind_buffer(target, Some(self.0.handle)) };
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this is the buffer's only owner.
        unsafe { self.gpu.raw().delete_buffer(self.handle) };
    }
}
