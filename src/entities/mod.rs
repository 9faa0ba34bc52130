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
//! | Step | Runs | Is in |
//! |---|---|---|
//! | Edit: change one instance, in its own slot | At each call | `storage` |
//! | Prepare: pass the edits on to the spatial index and to the GPU's records | Before each search | `world` |
//! | Cull: list what shows, by level | For each view that has changed | `visibility` |
//! | Bake: make an impostor that Cull has asked for, and cull again | Once for each model | `drawing` |
//! | Shadows: fit the sun's views to what shows, and cull and draw those | For each map that is stale | both |
//! | Draw: upload the lists, bind and draw | For each view | `drawing` |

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
