//! A program places entities, and the [`World`] decides the draws.
//!
//! Entities share a draw when they have the same mesh handle and equal materials. Transform,
//! colour and visibility never split a group, except that mirrored entities form a second one.
//! Opaque groups are drawn in the order in which their meshes and then their materials were
//! added, unmirrored first, each in spawn order. Particles follow, and then blended entities,
//! back to front. With [`Settings::grouping`] off, the order and the arithmetic are the same.
//!
//! `batcher`, `batch`, `frustum` and `explain` plan a frame as plain data. `assets`, `buffers`,
//! `renderer` and `particles` carry the plan out in GL.

mod assets;
mod batch;
mod batcher;
mod buffers;
mod camera;
mod entity;
mod explain;
mod frustum;
mod handles;
mod material;
mod particles;
mod renderer;
mod settings;
mod world;

pub use camera::Camera;
pub use entity::Entity;
pub use explain::{Reason, Single};
pub use handles::{EmitterId, EntityId, MaterialId, MeshId, TextureId};
pub use material::{Material, Shader};
pub use particles::Emitter;
pub use settings::Settings;
pub use world::World;

/// The name and text of the shader files that a [`World`] uses. To edit them, pass changed copies
/// to [`Gpu::use_shaders`](crate::Gpu::use_shaders).
pub const SHADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/entities_shaders.rs"));
