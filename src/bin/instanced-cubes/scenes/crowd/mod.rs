//! Very many animated characters, who walk and run in rings under a low camera.

mod gait;
mod ground;
mod person;
mod rings;
mod scene;

pub use scene::{Crowd, DEFAULT_COUNT};
