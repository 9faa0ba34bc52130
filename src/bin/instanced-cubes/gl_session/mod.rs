//! A GL context, with its debug log and its folder of shaders.

mod debug_log;
mod session;
mod shader_folder;

pub use session::{GlOptions, GlSession};
pub use shader_folder::{ShaderFiles, ShaderFolder};
