//! The one frame function, for every command: scene, resolve, overlay, statistics.

mod renderer;
mod supersampling;

pub use renderer::{FrameRenderer, FrameRequest, OverlayStyle, Report, shader_files, target_for};
pub use supersampling::Samples;
