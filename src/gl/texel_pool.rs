//! Many tables in one buffer texture, so that one draw can read any of them.

use super::{Buffer, BufferTexture, Gpu, Usage};
use crate::{Error, Result};
use range_alloc::RangeAllocator;
use std::{cell::RefCell, ops::Range, rc::Rc};

/// An address takes this many bits, and the pool at most a gibibyte.
pub const ADDRESS_BITS: u32 = 26;

/// It makes no GL object until something is added.
pub struct TexelPool {
    label: &'static str,
    unit: u8,
    texture: Option<BufferTexture>,
    free: Rc<RefCell<RangeAllocator<usize>>>,
}

/// One table's part of a [`TexelPool`].
pub struct PooledTexels {
    range: Range<usize>,
    free: Rc<RefCell<RangeAllocator<usize>>>,
}

impl TexelPool {
    /// It is only ever bound to the texture `unit`.
    pub fn new(label: &'static str, unit: u8) -> Self {
        Self { label, unit, texture: None, free: Rc::new(RefCell::new(RangeAllocator::new(0..1))) }
    }

    /// The most texels that it can hold.
    pub fn capacity(gpu: &Gpu) -> usize {
        (BufferTexture::max_bytes(gpu) / BufferTexture::TEXEL_BYTES).min(1 << ADDRESS_BITS)
    }

    /// Uploads `texels`, of which there is at least one.
    pub fn add(&mut self, gpu: &Gpu, texels: &[[u32; 4]]) -> Result<PooledTexels> {
        let found = self.free.borrow_mut().allocate_range(texels.len());
        let (range, texture) = match (found, &self.texture) {
            (Ok(range), Some(texture)) => (range, texture),
            (found, _) => {
                found.into_iter().for_each(|range| self.free.borrow_mut().free_range(range));
                self.grow(gpu, texels.len())?;
                return self.add(gpu, texels);
            }
        };
        texture.buffer().write([(range.start, texels)]);
        Ok(PooledTexels { range, free: self.free.clone() })
    }

    pub fn bind(&self) {
        self.texture.iter().for_each(|texture| texture.bind(self.unit));
    }

    /// Frees the texture if it holds nothing.
    pub fn trim(&mut self) {
        if Rc::strong_count(&self.free) == 1 {
            *self = Self::new(self.label, self.unit);
        }
    }

    fn grow(&mut self, gpu: &Gpu, more: usize) -> Result<()> {
        let held = self.free.borrow().initial_range().end;
        let size = (held + more.max(held / 2)).min(Self::capacity(gpu));
        if size == held {
            return Err(Error::OutOfMemory(self.label.into()));
        }
        let buffer = Buffer::new(gpu, self.label)?;
        buffer.allocate(size * BufferTexture::TEXEL_BYTES, Usage::Dynamic)?;
        if let Some(old) = self.texture.as_ref().map(BufferTexture::buffer) {
            buffer.copy_from(old, 0..old.bytes(), 0);
        }
        self.texture = Some(BufferTexture::new(gpu, self.label, buffer, self.unit)?);
        self.free.borrow_mut().grow_to(size);
        Ok(())
    }
}

impl PooledTexels {
    /// That of its first texel.
    pub fn address(&self) -> u32 {
        self.range.start as u32
    }
}

impl Drop for PooledTexels {
    fn drop(&mut self) {
        self.free.borrow_mut().free_range(self.range.clone());
    }
}
