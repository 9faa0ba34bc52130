//! The GL side of a world: its assets, each view's instance buffers, and the draws.

mod assets;
mod impostors;
mod particles;
mod programs;
mod renderer;
mod resident;
mod stored_mesh;
mod stored_texture;
mod view_buffers;
mod views;

pub use assets::Assets;
pub use particles::{Emitter, ParticleSystem};
pub use renderer::{Renderer, UserUniform};
pub use resident::ResidentRecords;
pub use views::Views;
