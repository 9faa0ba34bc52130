//! A program places entities, and the [`World`] decides the draws.
//!
//! Entities share a draw when they have the same mesh handle, level of detail and equal materials.
//! Transform, colour and visibility never split a group, except that mirrored entities form a
//! second one. Opaque groups are drawn in the order in which their meshes and then their materials
//! were added, unmirrored first, finest level first, each in spawn order. Particles follow, and then
//! blended entities, back to front. With [`Settings::grouping`] off, the order and the arithmetic
//! are the same.
//!
//! `storage` keeps the entities in batches, and `visibility` lists those that a camera sees, by
//! level. Both are plain data. `drawing` carries the lists out in GL.

mod camera;
mod drawing;
mod entity;
mod explain;
mod handles;
mod material;
#[cfg(feature = "files")]
mod model_upload;
mod models;
mod picking;
mod settings;
mod storage;
mod visibility;
mod world;

pub use camera::Camera;
pub use drawing::Emitter;
pub use entity::Entity;
pub use explain::{Reason, Single};
pub use handles::{EmitterId, EntityId, MaterialId, MeshId, ModelId, TextureId};
pub use material::{Material, Shader, VertexHook};
pub use picking::Hit;
pub use settings::Settings;
pub use world::World;

/// The name and text of the shader files that a [`World`] uses. To edit them, pass changed copies
/// to [`Gpu::use_shaders`](crate::Gpu::use_shaders).
pub const SHADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/entities_shaders.rs"));
