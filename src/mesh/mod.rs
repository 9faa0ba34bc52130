//! Mesh data: shapes, levels of detail, and model files. Nothing here touches GL.

mod data;
pub(crate) mod impostor;
#[cfg(feature = "files")]
mod obj;
mod shapes;
#[cfg(feature = "levels")]
mod simplify;

pub use data::{Level, Mesh, Vertex};
#[cfg(feature = "files")]
pub use obj::{Model, Part};
#[cfg(feature = "levels")]
pub use simplify::levels_of_parts;
