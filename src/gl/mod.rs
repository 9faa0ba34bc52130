//! Owned OpenGL 3.3 objects, kept close to the calls that they wrap.
//!
//! - Every object holds its [`Gpu`], so the context outlives it and is current when it drops.
//! - Every draw goes through [`BoundVertexArray`] and every buffer upload through [`Buffer`].
//!   They count, and [`query`] reports what they counted.
//! - Anything newer than 3.3 core is optional, and detected in [`Capabilities`].
//!
//! Each `unsafe` block here needs a current context. `Gpu` guarantees that: it cannot leave the
//! thread on which its context is current. The comments give only what a block needs besides.
#![allow(unsafe_code)]

mod buffer;
mod buffer_texture;
mod capabilities;
mod data_target;
mod debug;
mod depth_array;
mod geometry_pool;
mod glsl;
mod layout;
mod program;
pub mod query;
mod readback;
mod state;
mod stream_buffer;
mod target;
pub(crate) mod texel_pool;
mod texture;
mod uniform;
mod vertex_array;

pub use buffer::{Buffer, Usage};
pub use buffer_texture::BufferTexture;
pub use capabilities::Capabilities;
pub use data_target::DataTarget;
pub use debug::{DebugMessage, DebugSink, Pass, Severity};
pub(crate) use depth_array::DepthArray;
pub(crate) use geometry_pool::{GeometryPool, Page, PooledGeometry};
pub use glsl::ShaderSet;
pub use layout::{Attribute, Layout};
pub use program::{BoundProgram, Program, Recipe, Snippet};
pub use readback::Readback;
pub use state::{Cull, Depth, Rect};
pub(crate) use stream_buffer::StreamBuffer;
pub use target::Target;
pub(crate) use texel_pool::{PooledTexels, TexelPool};
pub use texture::{Filter, Texture};
pub use uniform::{Uniform, UniformValue};
pub use vertex_array::{BoundVertexArray, Geometry, Primitive, VertexArray};

use crate::Result;
use std::{
    any::Any,
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Arc,
};

/// A current OpenGL context. Clones share it.
#[derive(Clone)]
pub struct Gpu(Rc<Shared>);

struct Shared {
    gl: Arc<glow::Context>,
    capabilities: Capabilities,
    counters: Cell<query::Counters>,
    debug: debug::DebugState,
    shaders: RefCell<program::Registry>,
    /// What was bound last, so that a guard can tell when another has taken its place.
    bound_program: Cell<Option<glow::Program>>,
    bound_vertex_array: Cell<Option<glow::VertexArray>>,
    clip_control: Option<capabilities::ClipControl>,
    /// The bound framebuffer, if it is that of a [`Target`] with reversed depth.
    reversed_framebuffer: Cell<Option<glow::Framebuffer>>,
    /// Declared last so that it drops last: glow calls GL as it drops.
    _context: Box<dyn Any>,
}

impl Gpu {
    /// Adopts a context that the caller made. Fails if it is older than OpenGL 3.3.
    ///
    /// # Safety
    ///
    /// The context must be current on this thread whenever the `Gpu`, or anything made from it,
    /// is used or dropped. While a [`BoundVertexArray`] is in use, only this `Gpu` may bind
    /// vertex arrays.
    pub unsafe fn from_glow(gl: impl Into<Arc<glow::Context>>) -> Result<Self> {
        // SAFETY: the caller keeps the context current.
        unsafe { Self::assemble(gl.into(), debug::DebugState::default(), None, Box::new(())) }
    }

    /// Loads GL and takes ownership of `context`.
    ///
    /// # Safety
    ///
    /// `context` must keep a context current on this thread until it drops, and `load` must
    /// give that context's functions.
    #[cfg(feature = "headless")]
    pub(crate) unsafe fn own(
        context: Box<dyn Any>,
        mut load: impl FnMut(&std::ffi::CStr) -> *const std::ffi::c_void,
        sink: Option<DebugSink>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise is what all these calls need.
        unsafe {
            let mut gl = glow::Context::from_loader_function_cstr(&mut load);
            let debug = debug::DebugState::install(&mut gl, sink);
            let clip_control = capabilities::load_clip_control(&gl, load);
            Self::assemble(Arc::new(gl), debug, clip_control, context)
        }
    }

    unsafe fn assemble(
        gl: Arc<glow::Context>,
        debug: debug::DebugState,
        clip_control: Option<capabilities::ClipControl>,
        context: Box<dyn Any>,
    ) -> Result<Self> {
        // SAFETY: both callers promise a current context.
        let capabilities = unsafe { Capabilities::detect(&gl, clip_control.is_some()) };
        let gpu = Self(Rc::new(Shared {
            gl,
            capabilities,
            counters: Cell::default(),
            debug,
            shaders: RefCell::default(),
            bound_program: Cell::default(),
            bound_vertex_array: Cell::default(),
            clip_control,
            reversed_framebuffer: Cell::default(),
            _context: context,
        }));
        gpu.capabilities().require_floor(gpu.raw())?;
        Ok(gpu)
    }

    /// What the driver is, and what it can do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    /// The glow context, for calls of your own. Those are not counted.
    pub fn raw(&self) -> &glow::Context {
        &self.0.gl
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.capabilities().renderer).finish()
    }
}
