//! The world as plain data, without GL.
//!
//! An *instance* is one thing to move and to cull: a plain entity, or the parts of a model that go
//! together. It has a slot in a few flat arrays, which it keeps for life, so an edit writes to that
//! slot and to nothing else. What an instance looks like is its *prefab*, which equal instances
//! share: one *batch*, that is a mesh in a material, or several in their places.

mod batch;
mod bit_set;
mod bulk;
mod edits;
mod instances;
mod layout;
mod models;
mod playing;
mod prefab;
mod record;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use batch::{Batch, Catalog, MaterialInfo, MeshInfo, Motion};
pub use bit_set::{set_bits, sorted};
pub use edits::Edits;
pub use instances::{Instances, Item, State};
pub use models::Storage;
pub use playing::{Clips, Fade, Playhead, Playing};
pub use prefab::{Content, ImpostorUse, Prefab, PrefabId, PrefabKey};
pub use record::Record;
