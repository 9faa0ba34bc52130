//! GPU instancing on raw OpenGL 3.3.
#![warn(missing_docs)]

#[cfg(feature = "headless")]
pub mod context;
mod error;
pub mod gl;
mod picture;

pub use error::{Error, Result};
pub use gl::Gpu;
pub use picture::Picture;
pub use {glam, glow};
