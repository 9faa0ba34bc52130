//! The one frame function, for every command: scene, resolve, overlay, statistics.

mod renderer;
mod supersampling;

pub use renderer::{FrameRenderer, FrameRequest, OverlayStyle, Report, shader_files};
pub use supersampling::Samples;
