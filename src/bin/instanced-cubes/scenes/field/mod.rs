//! Very many trees, or copies of a model, on rolling ground, under a camera that flies low over them.

mod scene;
mod shapes;
mod terrain;

pub use scene::{DEFAULT_COUNT, Field};
