//! The GL side of the wave: one instanced draw, or one draw for each cube.

mod horizon;
mod modes;
mod renderer;
mod shaders;
mod uniforms;

pub use renderer::TechniqueRenderer;
pub use shaders::{SHADERS, wave_reach};
pub use uniforms::PERIOD;
