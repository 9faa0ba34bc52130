//! Draws very many objects on OpenGL 3.3. You place entities in a [`World`]. It draws those that
//! share a mesh and a material with one instanced draw call, and reports what it did.
//!
//! ```
#![doc = include_str!("../examples/crates.rs")]
//! ```
//!
//! With a context of your own, start from [`Gpu::from_glow`] instead.
//!
//! | To | See the example at |
//! |---|---|
//! | Add assets | [`World::add_mesh`], [`World::add_material`], and `World::add_model` for a file |
//! | Place them | [`World::spawn`], [`World::spawn_model`], [`World::set_transforms`] |
//! | Draw | [`World::render`], [`Settings::shadows`](entities::Settings::shadows) |
//! | Animate | [`World::play`], [`VertexHook`](entities::VertexHook) |
//! | Change the shading | [`Shader::Surface`](entities::Shader::Surface) |
//! | Find what is under the pointer | [`World::pick`], [`World::pick_rectangle`] |
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `headless` | `context::headless`, an EGL context that needs no display |
//! | `window` | `context::SimpleWindow` and `context::GlWindow`, X11 windows, and `winit` |
//! | `levels` | `Mesh::levels`, which makes levels of detail |
//! | `files` | `levels`, `mesh::Model::load`, `Picture::load` and `Picture::save` |
//! | `cli` (default) | all of these, and the `instanced-cubes` program |
#![warn(missing_docs, missing_debug_implementations)]

#[cfg(feature = "headless")]
pub mod context;
pub mod entities;
mod error;
pub mod gl;
pub mod mesh;
mod picture;
pub mod picture_rule;
mod spatial;

pub use entities::{Camera, Entity, Material, World};
pub use error::{Cause, Error, Result};
pub use gl::{
    Gpu,
    query::{Count, FrameStats},
};
pub use mesh::Mesh;
pub use picture::{Picture, Sampling, Wrap};
#[cfg(feature = "window")]
pub use winit;
pub use {glam, glow};
