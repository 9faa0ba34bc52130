//! Very many trees, or copies of a model, on rolling ground, under a low-flying camera.

mod scene;
mod shapes;
mod terrain;

pub use scene::{DEFAULT_COUNT, Field};
