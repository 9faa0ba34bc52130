//! A program places entities, and the [`World`] decides the draws.
//!
//! Entities share a draw when they have the same mesh handle, level of detail and equal materials.
//! Transform, colour and visibility never split a group, except that mirrored entities form a
//! second one, as do highlighted ones. Opaque groups are drawn in the order in which their meshes
//! and then their materials were added, unmirrored first, finest level first. Particles follow, and
//! then blended entities, back to front. With [`Settings::grouping`] off, the order and the
//! arithmetic are the same.
//!
//! Three constraints shape the code. OpenGL 3.3 has no compute shaders and no indirect draws, so
//! the CPU culls. A picture depends on the world and the camera, and never on earlier frames, so
//! every cache is exact. And no edit may cost more because of how many other entities there are.
//!
//! A frame has four steps, which `docs/architecture.md` walks through:
//!
//! 1. *Edit*, in `storage`: each call changes one instance, in its own slot.
//! 2. *Prepare*, in `world`: the edits are passed on to the spatial index and the other caches.
//! 3. *Cull*, in `visibility`: each view that has changed lists what it shows, by level. A shadow
//!    map is one more view. An impostor is baked when it is first listed.
//! 4. *Draw*, in `drawing`: the lists are uploaded and drawn.

mod animation;
mod camera;
mod drawing;
mod editing;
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
mod threads;
mod visibility;
mod world;

pub use animation::Playback;
pub use camera::Camera;
pub use drawing::Emitter;
pub use entity::Entity;
pub use explain::{DrawCounts, Reason, Single};
pub use handles::{Binding, EmitterId, EntityId, MaterialId, MeshId, ModelId, TextureId};
pub use material::{Material, Shader, VertexHook};
pub use picking::Hit;
pub use settings::Settings;
pub use world::World;

/// The name and text of the shader files that a [`World`] uses. To edit them, pass changed copies
/// to [`Gpu::use_shaders`](crate::Gpu::use_shaders).
pub const SHADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/entities_shaders.rs"));
