//! Entities that move, hide and go as one.

use super::{
    entity::Entity,
    handles::{EntityId, ModelId, Store},
    storage::{SpawnedModel, SpawnedModels, is_mirrored},
    world::World,
};
use crate::{Error, Result};
use glam::Affine3A;
use slotmap::DefaultKey;
use std::sync::Arc;

fn local_key(entity: EntityId) -> DefaultKey {
    Store::<_, ()>::local_key(entity)
}

/// # Whole models
///
/// A model's entities are ordinary ones, and can be recoloured or removed one by one. These
/// methods pass over any that have been removed.
impl World {
    /// Spawns `parts`, such as those of `add_model`, under one handle. Each part's own transform
    /// places it within the model. If any fails, none is spawned.
    pub fn spawn_model(&mut self, parts: &[Entity], transform: Affine3A) -> Result<ModelId> {
        let placed =
            parts.iter().map(|part| Entity { transform: transform * part.transform, ..*part });
        self.spawn_together(placed, parts.iter().map(|part| part.transform).collect())
    }

    /// Spawns a copy that shares the meshes. The copy is visible, so a template can be hidden.
    pub fn copy_model(&mut self, id: ModelId) -> Result<ModelId> {
        let SpawnedModel { entities, local } = self.models.models.get(id)?;
        let living = entities
            .iter()
            .zip(local.iter())
            .filter_map(|(&entity, &local)| Some((self.get(entity).ok()?, local)));
        let (parts, kept): (Vec<_>, Vec<_>) = living.unzip();
        let local = if kept.len() == local.len() { local.clone() } else { kept.into() };
        self.spawn_together(parts.into_iter().map(|part| Entity { visible: true, ..part }), local)
    }

    /// Moves, turns or scales a whole model. Fails if that would make any part's transform infinite.
    pub fn set_model_transform(&mut self, id: ModelId, transform: Affine3A) -> Result<()> {
        let local = self.models.models.get(id)?.local.clone();
        local.iter().try_for_each(|local| is_mirrored(&(transform * *local)).map(drop))?;
        self.for_each_part(id, |world, index, entity| {
            world.set_transform(entity, transform * local[index])
        })
    }

    /// Hides or shows a whole model.
    pub fn set_model_visible(&mut self, id: ModelId, visible: bool) -> Result<()> {
        self.for_each_part(id, |world, _, entity| world.set_visible(entity, visible))
    }

    /// Removes a whole model. Its handle, and its entities', are stale from now on.
    pub fn remove_model(&mut self, id: ModelId) -> Result<()> {
        self.for_each_part(id, |world, _, entity| world.remove(entity))?;
        self.models.models.remove(id).map(drop)
    }

    /// A model's entities, in the order of the parts that it was spawned from.
    pub fn model_entities(&self, id: ModelId) -> Result<&[EntityId]> {
        Ok(&self.models.models.get(id)?.entities)
    }

    /// The model that an entity, such as a picked one, is a part of.
    pub fn model_of(&self, entity: EntityId) -> Option<ModelId> {
        self.get(entity).ok().and(self.models.owners.get(local_key(entity)).copied())
    }

    fn spawn_together(
        &mut self,
        parts: impl Iterator<Item = Entity>,
        local: Arc<[Affine3A]>,
    ) -> Result<ModelId> {
        let mut entities = Vec::with_capacity(local.len());
        for part in parts {
            match self.spawn(part) {
                Ok(entity) => entities.push(entity),
                Err(error) => {
                    return entities
                        .into_iter()
                        .try_for_each(|entity| self.remove(entity))
                        .and(Err(error));
                }
            }
        }
        let SpawnedModels { models, owners } = &mut self.models;
        let id = models.insert(SpawnedModel { entities: entities.into(), local });
        owners.extend(models.get(id)?.entities.iter().map(|&entity| (local_key(entity), id)));
        Ok(id)
    }

    fn for_each_part(
        &mut self,
        id: ModelId,
        act: impl Fn(&mut Self, usize, EntityId) -> Result<()>,
    ) -> Result<()> {
        for index in 0..self.model_entities(id)?.len() {
            match act(self, index, self.model_entities(id)?[index]) {
                Ok(()) | Err(Error::Stale(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
