//! An off-screen frame.

use super::{Gpu, Readback, Rect, capabilities::require_sides};
use crate::{Error, Picture, Result};
use glam::UVec2;
use glow::{FRAMEBUFFER, HasContext, RENDERBUFFER};

/// A framebuffer with 8-bit colour, and 24-bit or [reversed](Self::with_reversed_depth) depth.
#[derive(Debug)]
pub struct Target {
    pub(super) gpu: Gpu,
    framebuffer: glow::Framebuffer,
    attachments: Vec<glow::Renderbuffer>,
    size: UVec2,
    reversed_depth: bool,
}

impl Target {
    /// Makes a target and binds it.
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        Self::create(gpu, size, false)
    }

    /// Makes and binds a target whose depth is a 32-bit float, from 1 on the near plane to 0 on the
    /// far one. Floats are densest near 0, so thin layers stay apart at any distance, however close
    /// the near plane is.
    ///
    /// A [`World`](crate::World) takes ordinary cameras here too. For draws of your own, see
    /// [`Gpu::depth_is_reversed`]. The convention holds until another target or the window is bound
    /// through this library.
    ///
    /// Without [`clip_control`](super::Capabilities::clip_control) this is [`Self::new`].
    pub fn with_reversed_depth(gpu: &Gpu, size: UVec2) -> Result<Self> {
        Self::create(gpu, size, gpu.capabilities().clip_control)
    }

    fn create(gpu: &Gpu, size: UVec2, reversed_depth: bool) -> Result<Self> {
        require_sides("the frame", size, gpu.capabilities().max_target_side)?;
        // SAFETY: takes no arguments.
        let framebuffer = unsafe { gpu.raw().create_framebuffer() }.map_err(Error::Gl)?;
        let mut target =
            Self { gpu: gpu.clone(), framebuffer, attachments: Vec::new(), size, reversed_depth };
        target.bind();
        gpu.label(glow::FRAMEBUFFER, framebuffer.0, "frame");
        target.attach("frame colour", glow::RGBA8, glow::COLOR_ATTACHMENT0)?;
        let (format, slot) = match reversed_depth {
            true => (glow::DEPTH_COMPONENT32F, glow::DEPTH_ATTACHMENT),
            false => (glow::DEPTH24_STENCIL8, glow::DEPTH_STENCIL_ATTACHMENT),
        };
        target.attach("frame depth", format, slot)?;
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

    /// Whether its depth is in fact reversed.
    pub fn has_reversed_depth(&self) -> bool {
        self.reversed_depth
    }

    /// Sends later draws here.
    pub fn bind(&self) {
        self.gpu.bind_framebuffer(Some(self.framebuffer), self.reversed_depth);
    }

    /// `glBlitFramebuffer`: copies the colours at half the width and height into `to`, or else
    /// the window, which is then bound. Each pixel there is the mean of four here.
    pub fn downsample(&self, to: Option<&Self>) {
        self.downsample_at(to, UVec2::ZERO);
    }

    /// The same, with the copy's bottom-left pixel at `origin`.
    pub fn downsample_at(&self, to: Option<&Self>, origin: UVec2) {
        self.blit(to, Rect { origin, size: self.size / 2 }, glow::LINEAR);
    }

    /// `glBlitFramebuffer`: copies the colours into `to`, or else the window, which is then bound.
    pub fn copy_to(&self, to: Option<&Self>) {
        self.blit(to, self.size.into(), glow::NEAREST);
    }

    fn blit(&self, to: Option<&Self>, area: Rect, filter: u32) {
        let [from, min, max] =
            [self.size, area.origin, area.origin.saturating_add(area.size)].map(|it| it.as_ivec2());
        let (gl, color) = (self.gpu.raw(), glow::COLOR_BUFFER_BIT);
        to.map_or_else(|| self.gpu.bind_window(), Self::bind);
        self.gpu.set_enabled(glow::SCISSOR_TEST, false);
        // SAFETY: both framebuffers are alive, and GL clips the copy to them.
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.blit_framebuffer(0, 0, from.x, from.y, min.x, min.y, max.x, max.y, color, filter);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, to.map(|to| to.framebuffer));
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
        // GL falls back to the window when the bound framebuffer is deleted.
        if self.gpu.0.reversed_framebuffer.get() == Some(self.framebuffer) {
            self.gpu.bind_window();
        }
        // SAFETY: this is the only owner of these objects.
        unsafe {
            self.gpu.raw().delete_framebuffer(self.framebuffer);
            for &renderbuffer in &self.attachments {
                self.gpu.raw().delete_renderbuffer(renderbuffer);
            }
        }
    }
}

#[cfg(all(test, feature = "headless"))]
mod tests {
    use super::*;
    use crate::{context, gl::Depth};

    /// The bound framebuffer's depth at one pixel.
    fn depth_at(gpu: &Gpu, x: i32, y: i32) -> f32 {
        let mut bytes = [0; 4];
        let into = glow::PixelPackData::Slice(Some(&mut bytes));
        // SAFETY: one float is four bytes.
        unsafe { gpu.raw().read_pixels(x, y, 1, 1, glow::DEPTH_COMPONENT, glow::FLOAT, into) };
        f32::from_ne_bytes(bytes)
    }

    #[test]
    fn depth_is_reversed_only_while_such_a_target_is_bound() {
        let gpu = context::headless(Default::default()).unwrap();
        let plain = Target::new(&gpu, UVec2::splat(2)).unwrap();
        let reversed = Target::with_reversed_depth(&gpu, UVec2::splat(4)).unwrap();
        let convention = || {
            gpu.depth(Depth::TestAndWrite);
            // SAFETY: each name is one integer.
            let get = |name| unsafe { gpu.raw().get_parameter_i32(name) } as u32;
            (gpu.depth_is_reversed(), get(glow::CLIP_DEPTH_MODE), get(glow::DEPTH_FUNC))
        };
        let undoings: [&dyn Fn(); 4] = [
            &|| plain.bind(),
            &|| gpu.bind_window(),
            &|| reversed.downsample(Some(&plain)),
            &|| drop(Target::with_reversed_depth(&gpu, UVec2::ONE)),
        ];
        for undo in undoings {
            reversed.bind();
            gpu.clear([9; 3]);
            assert_eq!(convention(), (true, glow::ZERO_TO_ONE, glow::GREATER));
            assert_eq!(depth_at(&gpu, 0, 0), 0.0);
            undo();
            assert_eq!(convention(), (false, glow::NEGATIVE_ONE_TO_ONE, glow::LESS));
        }
        plain.bind();
        gpu.clear([0; 3]);
        assert_eq!((depth_at(&gpu, 0, 0), gpu.is_multisampled()), (1.0, false));
        reversed.copy_to(Some(&plain));
        assert_eq!(plain.read().unwrap().pixels(), [[9, 9, 9, 255]; 4]);
        gpu.check().unwrap();
    }

    #[test]
    fn clearing_a_rectangle_leaves_the_rest() {
        let gpu = context::headless(Default::default()).unwrap();
        let target = Target::new(&gpu, UVec2::new(2, 1)).unwrap();
        gpu.clear([1; 3]);
        // SAFETY: depth takes one float.
        unsafe { gpu.raw().clear_buffer_f32_slice(glow::DEPTH, 0, &[0.0]) };
        gpu.clear_rect(Rect { origin: UVec2::X, size: UVec2::ONE }, [2; 3]);
        assert_eq!([0, 1].map(|x| depth_at(&gpu, x, 0)), [0.0, 1.0]);
        assert_eq!(target.read().unwrap().pixels(), [[1, 1, 1, 255], [2, 2, 2, 255]]);
    }
}
