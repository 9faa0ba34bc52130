//! The GL side of a world: its assets, each view's instance buffers, and the draws.

mod assets;
mod clip_baking;
mod deformable;
mod impostors;
mod lighting;
mod particles;
mod playback_table;
mod programs;
mod renderer;
mod resident;
mod rigs;
mod shadow_maps;
mod slot_table;
mod stored_mesh;
mod stored_texture;
mod surfaces;
mod uniforms;
mod view_buffers;
mod view_lists;
mod views;

pub use assets::Assets;
pub use impostors::Impostors;
pub use lighting::Lighting;
pub use particles::{Emitter, ParticleSystem};
pub use playback_table::PlaybackTable;
pub use renderer::{Pass, Renderer};
pub use resident::ResidentRecords;
pub use shadow_maps::ShadowMaps;
pub use uniforms::UserUniforms;
pub use view_lists::{Sources, ViewLists};
pub use views::Views;
