//! Which entities make up each model.

use crate::entities::handles::{EntityId, ModelId, Store};
use glam::Affine3A;
use slotmap::{DefaultKey, SecondaryMap};
use std::sync::Arc;

#[derive(Default)]
pub struct SpawnedModels {
    pub models: Store<ModelId, SpawnedModel>,
    /// By each entity's local key.
    pub owners: SecondaryMap<DefaultKey, ModelId>,
}

pub struct SpawnedModel {
    pub entities: Box<[EntityId]>,
    /// Each entity's transform within the model. Copies share these.
    pub local: Arc<[Affine3A]>,
}
