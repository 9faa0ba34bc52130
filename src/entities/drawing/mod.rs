//! The GL side of a world: its assets, each camera's instance buffers, and the draws.

mod assets;
mod batch_lists;
mod cached_view;
mod instance_buffer;
mod list_diff;
mod particles;
mod renderer;
mod resident;
mod stored_mesh;
mod stored_texture;
mod views;

pub use assets::Assets;
pub use cached_view::CachedView;
pub use particles::{Emitter, ParticleSystem};
pub use renderer::{Renderer, UserUniform};
pub use views::Views;
