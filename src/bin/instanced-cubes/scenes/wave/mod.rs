//! The tutorial's field of waving cubes. `examples/instancing.rs` is the same idea in one file.
//!
//! Each part uses only those before it: `field` says where the cubes and the camera are,
//! `techniques` lists the ways to draw them, `choice` picks one, and `drawing` issues the draws.

mod choice;
mod drawing;
mod field;
mod scene;
mod settings;
mod techniques;

pub use drawing::{SHADERS, wave_reach};
pub use field::{Camera, MAX_GRID, View};
pub use scene::Wave;
pub use settings::{DEFAULT_AMPLITUDE, Settings};
pub use techniques::{Technique, TechniqueChoice};
