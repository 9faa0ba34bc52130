//! The fixed-function switches that a draw depends on.

use super::Gpu;
use glam::UVec2;
use glow::HasContext;

/// Pixels of a framebuffer, from its bottom-left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The bottom-left pixel.
    pub origin: UVec2,
    /// Width and height.
    pub size: UVec2,
}

impl From<UVec2> for Rect {
    /// The whole of a framebuffer of this size.
    fn from(size: UVec2) -> Self {
        Self { origin: UVec2::ZERO, size }
    }
}

/// How a draw uses the depth buffer. The test is always `GL_LESS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    /// Later draws cover earlier ones.
    Off,
    /// Hidden by what is nearer, but hides nothing itself.
    Test,
    /// The nearest surface wins.
    TestAndWrite,
}

/// Which triangles face the camera, and whether the others are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cull {
    /// Drop triangles that face away.
    pub back_faces: bool,
    /// A triangle faces the camera if its corners run clockwise on screen.
    pub clockwise_front: bool,
}

impl Cull {
    /// Keep every triangle.
    pub const NONE: Self = Self { back_faces: false, clockwise_front: false };
}

impl Gpu {
    /// Clears the whole of the bound framebuffer to an opaque colour and the farthest depth.
    pub fn clear(&self, color: [u8; 3]) {
        // Depth and stencil share their bytes, and llvmpipe is slow to clear one without the other.
        self.clear_buffers(color, glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT);
    }

    /// Clears only the colour, for a frame that does not test depth.
    pub fn clear_color(&self, color: [u8; 3]) {
        self.clear_buffers(color, 0);
    }

    fn clear_buffers(&self, color: [u8; 3], other_buffers: u32) {
        let [red, green, blue] = color.map(|level| f32::from(level) / 255.0);
        self.set_enabled(glow::SCISSOR_TEST, false);
        let gl = self.raw();
        // SAFETY: sets state only.
        unsafe {
            gl.depth_mask(true);
            gl.clear_color(red, green, blue, 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT | other_buffers);
        }
    }

    /// Sets the viewport, and a scissor to match: wide points spill past a viewport alone.
    pub fn viewport(&self, area: Rect) {
        let (origin, size) = (area.origin.as_ivec2(), area.size.as_ivec2());
        self.set_enabled(glow::SCISSOR_TEST, true);
        // SAFETY: sets state only.
        unsafe {
            self.raw().viewport(origin.x, origin.y, size.x, size.y);
            self.raw().scissor(origin.x, origin.y, size.x, size.y);
        }
    }

    /// Sets the depth test and mask.
    pub fn depth(&self, depth: Depth) {
        self.set_enabled(glow::DEPTH_TEST, depth != Depth::Off);
        // SAFETY: sets state only.
        unsafe {
            self.raw().depth_func(glow::LESS);
            self.raw().depth_mask(depth != Depth::Test);
        }
    }

    /// Turns alpha blending on or off. An opaque frame stays opaque under it.
    pub fn blend(&self, on: bool) {
        self.set_enabled(glow::BLEND, on);
        if on {
            let behind = glow::ONE_MINUS_SRC_ALPHA;
            // SAFETY: sets state only.
            unsafe {
                self.raw().blend_equation(glow::FUNC_ADD);
                self.raw().blend_func_separate(glow::SRC_ALPHA, behind, glow::ONE, behind);
            }
        }
    }

    /// Sets face culling and the front face.
    pub fn cull(&self, cull: Cull) {
        self.set_enabled(glow::CULL_FACE, cull.back_faces);
        // SAFETY: sets state only.
        unsafe {
            self.raw().cull_face(glow::BACK);
            self.raw().front_face(if cull.clockwise_front { glow::CW } else { glow::CCW });
        }
    }

    /// Lets vertex shaders set `gl_PointSize`.
    pub fn program_point_size(&self, on: bool) {
        self.set_enabled(glow::PROGRAM_POINT_SIZE, on);
    }

    /// Undoes what would surprise a host program's own clears and draws.
    pub(crate) fn release_state(&self) {
        self.set_enabled(glow::SCISSOR_TEST, false);
        // SAFETY: sets state only.
        unsafe {
            self.raw().depth_mask(true);
            self.raw().front_face(glow::CCW);
        }
        self.bind_vertex_array(None);
    }

    /// Sends later draws to the window again, after a [`Target`](super::Target) was bound.
    pub fn bind_window(&self) {
        // SAFETY: sets state only.
        unsafe { self.raw().bind_framebuffer(glow::FRAMEBUFFER, None) };
    }

    /// `glFlush`: starts the work issued so far.
    pub fn flush(&self) {
        // SAFETY: takes no arguments.
        unsafe { self.raw().flush() };
    }

    /// `glFinish`: waits until the work issued so far is done.
    pub fn finish(&self) {
        // SAFETY: takes no arguments.
        unsafe { self.raw().finish() };
    }

    pub(super) fn set_enabled(&self, feature: u32, on: bool) {
        // SAFETY: sets state only.
        unsafe { if on { self.raw().enable(feature) } else { self.raw().disable(feature) } }
    }
}
