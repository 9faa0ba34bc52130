//! Mesh data: shapes, levels of detail, animation, and model files. Nothing here touches GL.

// Only a file has a rig, but a world can play one whatever the features.
#[cfg_attr(not(feature = "files"), allow(dead_code))]
pub(crate) mod animation;
mod data;
#[cfg(feature = "files")]
mod gltf;
#[cfg(feature = "files")]
mod inspect;
#[cfg(feature = "files")]
mod load;
#[cfg(feature = "files")]
mod locate;
pub(crate) mod lod;
#[cfg(feature = "files")]
mod memory;
#[cfg(feature = "files")]
mod model;
#[cfg(feature = "files")]
mod model_levels;
#[cfg(feature = "files")]
mod model_poses;
#[cfg(feature = "files")]
mod obj;
mod shapes;
#[cfg(feature = "files")]
mod weld;

pub use animation::{clip::Clip, rig::Rig};
pub use data::{Level, Mesh, Vertex};
#[cfg(feature = "levels")]
pub use lod::levels::levels_of_parts;
#[cfg(feature = "files")]
pub use model::{Model, Part, Placement};
