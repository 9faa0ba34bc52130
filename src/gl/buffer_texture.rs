use super::{Buffer, Gpu};
use crate::{Error, Result};
use glow::{HasContext, TEXTURE_BUFFER};

/// A [`Buffer`] that a shader reads through a `usamplerBuffer`, a `uvec4` at a time. It can read
/// the first [`max_buffer_texels`](super::Capabilities::max_buffer_texels) of them.
#[derive(Debug)]
pub struct BufferTexture {
    gpu: Gpu,
    handle: glow::Texture,
    buffer: Buffer,
}

impl BufferTexture {
    /// The bytes in one texel.
    pub const TEXEL_BYTES: usize = 16;

    /// The most that a shader can read of one, up to a gibibyte.
    pub(crate) fn max_bytes(gpu: &Gpu) -> usize {
        (gpu.capabilities().max_buffer_texels as usize * Self::TEXEL_BYTES).min(1 << 30)
    }

    /// Attaches `buffer`, and leaves the texture bound to `unit`.
    pub fn new(gpu: &Gpu, label: &str, buffer: Buffer, unit: u8) -> Result<Self> {
        // SAFETY: takes no arguments.
        let handle = unsafe { gpu.raw().create_texture() }.map_err(Error::Gl)?;
        let texture = Self { gpu: gpu.clone(), handle, buffer };
        texture.bind(unit);
        gpu.label(glow::TEXTURE, handle.0, label);
        // SAFETY: the buffer is alive.
        unsafe {
            gpu.raw().tex_buffer(TEXTURE_BUFFER, glow::RGBA32UI, Some(texture.buffer.handle()))
        };
        Ok(texture)
    }

    /// What it reads.
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Binds to a texture unit, which becomes the active one.
    pub fn bind(&self, unit: u8) {
        // SAFETY: the texture is alive.
        unsafe {
            self.gpu.raw().active_texture(glow::TEXTURE0 + u32::from(unit));
            self.gpu.raw().bind_texture(TEXTURE_BUFFER, Some(self.handle));
        }
    }
}

impl Drop for BufferTexture {
    fn drop(&mut self) {
        // SAFETY: this is the texture's only owner.
        unsafe { self.gpu.raw().delete_texture(self.handle) };
    }
}
