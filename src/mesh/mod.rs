//! Mesh data: shapes, levels of detail, and model files. Nothing here touches GL.

mod data;
#[cfg(feature = "files")]
mod gltf;
pub(crate) mod impostor;
#[cfg(feature = "files")]
mod inspect;
#[cfg(feature = "files")]
mod load;
#[cfg(feature = "files")]
mod locate;
#[cfg(feature = "files")]
mod memory;
#[cfg(feature = "files")]
mod model;
#[cfg(feature = "files")]
mod obj;
mod shapes;
pub(crate) mod surface;
#[cfg(feature = "files")]
mod weld;

#[cfg(feature = "levels")]
mod simplify;

pub use data::{Level, Mesh, Vertex};
#[cfg(feature = "files")]
pub use model::{Model, Part, Placement};
#[cfg(feature = "levels")]
pub use simplify::levels_of_parts;
