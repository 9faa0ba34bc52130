//! Many copies of one model, each with a model matrix of its own, after an OpenGL tutorial on
//! instanced rendering.

mod formation;
mod knot;
mod scene;

pub use scene::{DEFAULT_COUNT, Models};
