//! Entities as plain data, in batches of those that could share a draw.

mod batch;
mod batcher;
mod edit_log;
mod record;
mod slots;
mod spawned_models;

pub use batch::{Batch, BatchKey, FEW_SPHERES};
pub use batcher::{BatchId, Batcher};
pub use edit_log::{EditLog, Version};
pub use record::{Bounds, MeshBounds, is_mirrored};
pub use slots::in_order;
pub use spawned_models::{SpawnedModel, SpawnedModels};
