//! A texture that one pass computes and a later one reads.

use super::{Gpu, Texture};
use crate::{Error, Result};
use glam::UVec2;
use glow::{DRAW_FRAMEBUFFER, HasContext};

/// A framebuffer whose one attachment is a texture of two floats a texel, for `texelFetch`.
#[derive(Debug)]
pub struct DataTarget {
    gpu: Gpu,
    framebuffer: glow::Framebuffer,
    texture: Texture,
    size: UVec2,
}

impl DataTarget {
    /// Its texels are undefined until they are drawn. The bound framebuffer stays bound.
    pub fn new(gpu: &Gpu, label: &str, size: UVec2) -> Result<Self> {
        let texture = Texture::of_float_pairs(gpu, label, size)?;
        // SAFETY: takes no arguments.
        let framebuffer = unsafe { gpu.raw().create_framebuffer() }.map_err(Error::Gl)?;
        let target = Self { gpu: gpu.clone(), framebuffer, texture, size };
        target.draw_into(|| {
            gpu.label(glow::FRAMEBUFFER, framebuffer.0, label);
            let (slot, texture) = (glow::COLOR_ATTACHMENT0, Some(target.texture.handle));
            // SAFETY: the texture is alive.
            unsafe { gpu.raw().framebuffer_texture(DRAW_FRAMEBUFFER, slot, texture, 0) };
        });
        Ok(target)
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// What was drawn.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// Sends the draws of `draw` here, then binds the earlier framebuffer again. Sets the viewport.
    pub fn draw_into(&self, draw: impl FnOnce()) {
        let gl = self.gpu.raw();
        // SAFETY: reads state only.
        let earlier = unsafe { gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING) };
        // SAFETY: the framebuffer is alive.
        unsafe { gl.bind_framebuffer(DRAW_FRAMEBUFFER, Some(self.framebuffer)) };
        self.gpu.viewport(self.size.into());
        draw();
        // SAFETY: GL refuses a framebuffer that has been deleted since.
        unsafe { gl.bind_framebuffer(DRAW_FRAMEBUFFER, earlier) };
    }
}

impl Drop for DataTarget {
    fn drop(&mut self) {
        // SAFETY: this is the framebuffer's only owner.
        unsafe { self.gpu.raw().delete_framebuffer(self.framebuffer) };
    }
}
