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

/// How a draw uses the depth buffer. The test is `GL_LESS`, or `GL_GREATER` while
/// [depth is reversed](Gpu::depth_is_reversed).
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
        self.clear_buffers(None, opaque(color), self.depth_and_stencil());
    }

    /// The same, to transparent black. What is then drawn or [blended](Self::blend) has
    /// premultiplied alpha, which [`Picture::unpremultiply`](crate::Picture::unpremultiply) undoes.
    pub fn clear_transparent(&self) {
        self.clear_buffers(None, [0; 4], self.depth_and_stencil());
    }

    /// The same within `area` only, as for an inset view.
    pub fn clear_rect(&self, area: Rect, color: [u8; 3]) {
        self.clear_buffers(Some(area), opaque(color), self.depth_and_stencil());
        self.scissor(None);
    }

    /// Clears only the colour, for a frame that does not test depth.
    pub fn clear_color(&self, color: [u8; 3]) {
        self.clear_buffers(None, opaque(color), 0);
    }

    /// The two share their bytes, and llvmpipe is slow to clear one without the other. Reversed
    /// depth has no stencil.
    fn depth_and_stencil(&self) -> u32 {
        glow::DEPTH_BUFFER_BIT | if self.depth_is_reversed() { 0 } else { glow::STENCIL_BUFFER_BIT }
    }

    fn clear_buffers(&self, area: Option<Rect>, color: [u8; 4], other_buffers: u32) {
        let [red, green, blue, alpha] = color.map(|level| f32::from(level) / 255.0);
        self.scissor(area);
        let gl = self.raw();
        // SAFETY: sets state only.
        unsafe {
            gl.depth_mask(true);
            gl.clear_depth_f64(self.farthest_depth());
            gl.clear_color(red, green, blue, alpha);
            gl.clear(glow::COLOR_BUFFER_BIT | other_buffers);
        }
    }

    /// Sets the viewport, and a scissor to match: wide points spill past a viewport alone.
    pub fn viewport(&self, area: Rect) {
        let (origin, size) = (area.origin.as_ivec2(), area.size.as_ivec2());
        self.scissor(Some(area));
        // SAFETY: sets state only.
        unsafe { self.raw().viewport(origin.x, origin.y, size.x, size.y) };
    }

    fn scissor(&self, area: Option<Rect>) {
        self.set_enabled(glow::SCISSOR_TEST, area.is_some());
        if let Some(area) = area {
            let (origin, size) = (area.origin.as_ivec2(), area.size.as_ivec2());
            // SAFETY: sets state only.
            unsafe { self.raw().scissor(origin.x, origin.y, size.x, size.y) };
        }
    }

    /// Sets the depth test and mask.
    pub fn depth(&self, depth: Depth) {
        self.set_enabled(glow::DEPTH_TEST, depth != Depth::Off);
        // SAFETY: sets state only.
        unsafe {
            self.raw().depth_func(self.depth_function());
            self.raw().depth_mask(depth != Depth::Test);
        }
    }

    /// Whether a [`Target`](super::Target) with reversed depth is bound. If so, a vertex shader's
    /// z must run from w on the near plane to 0 on the far one.
    pub fn depth_is_reversed(&self) -> bool {
        self.0.reversed_framebuffer.get().is_some()
    }

    fn depth_function(&self) -> u32 {
        if self.depth_is_reversed() { glow::GREATER } else { glow::LESS }
    }

    fn farthest_depth(&self) -> f64 {
        if self.depth_is_reversed() { 0.0 } else { 1.0 }
    }

    /// Whether the bound draw framebuffer has several samples for each pixel.
    pub(crate) fn is_multisampled(&self) -> bool {
        // SAFETY: the name is one integer.
        unsafe { self.raw().get_parameter_i32(glow::SAMPLE_BUFFERS) > 0 }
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
        self.bind_framebuffer(None, false);
    }

    /// Binds for drawing and reading, with the depth convention that the framebuffer was made for.
    pub(super) fn bind_framebuffer(&self, framebuffer: Option<glow::Framebuffer>, reversed: bool) {
        let gl = self.raw();
        // SAFETY: sets state only.
        unsafe { gl.bind_framebuffer(glow::FRAMEBUFFER, framebuffer) };
        let before = self.0.reversed_framebuffer.replace(framebuffer.filter(|_| reversed));
        if let Some(clip_control) = self.0.clip_control.filter(|_| before.is_some() != reversed) {
            let range = if reversed { glow::ZERO_TO_ONE } else { glow::NEGATIVE_ONE_TO_ONE };
            // SAFETY: sets state only, and the function is this context's.
            unsafe {
                clip_control(glow::LOWER_LEFT, range);
                // A caller's own draws and clears may rely on these two without setting them.
                gl.depth_func(self.depth_function());
                gl.clear_depth_f64(self.farthest_depth());
            }
        }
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

fn opaque([red, green, blue]: [u8; 3]) -> [u8; 4] {
    [red, green, blue, u8::MAX]
}
