//! An off-screen frame, and the way its pixels come back.

use super::{Buffer, Gpu, capabilities::require_sides};
use crate::{Error, Picture, Result};
use glam::UVec2;
use glow::{FRAMEBUFFER, HasContext, PIXEL_PACK_BUFFER, RENDERBUFFER};

/// A framebuffer object with 8-bit colour and 24-bit depth.
#[derive(Debug)]
pub struct Target {
    gpu: Gpu,
    framebuffer: glow::Framebuffer,
    attachments: Vec<glow::Renderbuffer>,
    size: UVec2,
}

impl Target {
    /// Makes a target and binds it.
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        require_sides("the frame", size, gpu.capabilities().max_target_side)?;
        // SAFETY: takes no arguments.
        let framebuffer = unsafe { gpu.raw().create_framebuffer() }.map_err(Error::Gl)?;
        let mut target = Self { gpu: gpu.clone(), framebuffer, attachments: Vec::new(), size };
        target.bind();
        gpu.label(glow::FRAMEBUFFER, framebuffer.0, "frame");
        target.attach("frame colour", glow::RGBA8, glow::COLOR_ATTACHMENT0)?;
        target.attach("frame depth", glow::DEPTH24_STENCIL8, glow::DEPTH_STENCIL_ATTACHMENT)?;
        // SAFETY: reads state only.
        match unsafe { gpu.raw().check_framebuffer_status(FRAMEBUFFER) } {
            glow::FRAMEBUFFER_COMPLETE => Ok(target),
            // OpenGL 3.3 requires these formats, so only their storage can be missing.
            _ => Err(Error::OutOfMemory(format!("a {}x{} frame", size.x, size.y))),
        }
    }

    fn attach(&mut self, label: &str, format: u32, slot: u32) -> Result<()> {
        // SAFETY: takes no arguments.
        let renderbuffer = unsafe { self.gpu.raw().create_renderbuffer() }.map_err(Error::Gl)?;
        self.attachments.push(renderbuffer);
        // SAFETY: allocates on the GPU only.
        self.gpu.allocating(label, |gl| unsafe {
            gl.bind_renderbuffer(RENDERBUFFER, Some(renderbuffer));
            self.gpu.label(RENDERBUFFER, renderbuffer.0, label);
            gl.renderbuffer_storage(RENDERBUFFER, format, self.size.x as i32, self.size.y as i32);
            gl.framebuffer_renderbuffer(FRAMEBUFFER, slot, RENDERBUFFER, Some(renderbuffer));
        })
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Sends later draws here.
    pub fn bind(&self) {
        // SAFETY: the framebuffer is alive.
        unsafe { self.gpu.raw().bind_framebuffer(FRAMEBUFFER, Some(self.framebuffer)) };
    }

    /// `glBlitFramebuffer`: copies the colours at half the width and height into `to`, or else
    /// the window, which is then bound. Each pixel there is the mean of four here.
    pub fn downsample(&self, to: Option<&Self>) {
        let [width, height] = self.size.as_ivec2().to_array();
        let (gl, to) = (self.gpu.raw(), to.map(|to| to.framebuffer));
        let (color, filter) = (glow::COLOR_BUFFER_BIT, glow::LINEAR);
        self.gpu.set_enabled(glow::SCISSOR_TEST, false);
        // SAFETY: both framebuffers are alive, and GL clips the copy to them.
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, to);
            gl.blit_framebuffer(0, 0, width, height, 0, 0, width / 2, height / 2, color, filter);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, to);
        }
    }

    /// Waits for the frame, and returns its pixels.
    pub fn read(&self) -> Result<Picture> {
        let readback = Readback::new(self)?;
        readback.start(self);
        readback.finish()
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of these objects.
        unsafe {
            self.gpu.raw().delete_framebuffer(self.framebuffer);
            for &renderbuffer in &self.attachments {
                self.gpu.raw().delete_renderbuffer(renderbuffer);
            }
        }
    }
}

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
        let Target { gpu, size, .. } = target;
        let buffer = Buffer::new(gpu, "frame readback")?;
        let bytes = 4 * size.x as usize * size.y as usize;
        let _unbind = UnbindPackBuffer(gpu);
        buffer.allocate_as(PIXEL_PACK_BUFFER, bytes, glow::STREAM_READ)?;
        Ok(Self { gpu: gpu.clone(), buffer, size: *size })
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
        // SAFETY: GL checks a copy into a buffer object against the buffer's size.
        unsafe {
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 4);
            for name in [glow::PACK_ROW_LENGTH, glow::PACK_SKIP_ROWS, glow::PACK_SKIP_PIXELS] {
                gl.pixel_store_i32(name, 0);
            }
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
