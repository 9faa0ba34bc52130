//! The way that a frame's pixels come back from the GPU.

use super::{Buffer, Gpu, Target};
use crate::{Error, Picture, Result};
use glam::UVec2;
use glow::{HasContext, PIXEL_PACK_BUFFER};

/// A pixel buffer that a frame is copied into while the next frame is drawn.
#[derive(Debug)]
pub struct Readback {
    gpu: Gpu,
    buffer: Buffer,
    size: UVec2,
}

impl Readback {
    /// Room for one frame of `target`.
    pub fn new(target: &Target) -> Result<Self> {
        let (gpu, size) = (&target.gpu, target.size());
        let buffer = Buffer::new(gpu, "frame readback")?;
        let bytes = 4 * size.x as usize * size.y as usize;
        let _unbind = UnbindPackBuffer(gpu);
        buffer.allocate_as(PIXEL_PACK_BUFFER, bytes, glow::STREAM_READ)?;
        Ok(Self { gpu: gpu.clone(), buffer, size })
    }

    /// Queues the copy, without waiting for it.
    pub fn start(&self, target: &Target) {
        let gl = self.gpu.raw();
        let [width, height] = self.size.as_ivec2().to_array();
        let _pass = self.gpu.pass("readback");
        let _unbind = UnbindPackBuffer(&self.gpu);
        target.bind();
        self.buffer.bind(PIXEL_PACK_BUFFER);
        let into_buffer = glow::PixelPackData::BufferOffset(0);
        self.gpu.reset_pack_state();
        // SAFETY: GL checks a copy into a buffer object against the buffer's size.
        unsafe {
            gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, into_buffer);
        }
    }

    /// Waits for the copy, and returns it.
    pub fn finish(&self) -> Result<Picture> {
        let (gl, bytes) = (self.gpu.raw(), self.buffer.bytes());
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(bytes / 4).map_err(|_| Error::OutOfMemory("a frame".into()))?;
        let _unbind = UnbindPackBuffer(&self.gpu);
        self.buffer.bind(PIXEL_PACK_BUFFER);
        // SAFETY: a mapping that is not null holds `bytes` bytes until it is unmapped.
        unsafe {
            let start = gl.map_buffer_range(PIXEL_PACK_BUFFER, 0, bytes as i32, glow::MAP_READ_BIT);
            if start.is_null() {
                return Err(Error::Gl("the frame could not be read back".into()));
            }
            let mapped = std::slice::from_raw_parts(start.cast::<[u8; 4]>(), bytes / 4);
            // GL's rows run from the bottom.
            for row in mapped.chunks_exact(self.size.x as usize).rev() {
                pixels.extend_from_slice(row);
            }
            gl.unmap_buffer(PIXEL_PACK_BUFFER);
        }
        Picture::new(self.size, pixels)
    }
}

/// A pack buffer left bound would swallow a host program's own `glReadPixels`.
struct UnbindPackBuffer<'a>(&'a Gpu);

impl Drop for UnbindPackBuffer<'_> {
    fn drop(&mut self) {
        // SAFETY: sets state only.
        unsafe { self.0.raw().bind_buffer(PIXEL_PACK_BUFFER, None) };
    }
}
