//! Entities that move, hide and go as one.

use super::{
    entity::Entity,
    handles::{EntityId, EntityKey, ModelId},
    storage::{Instances, PrefabKey},
    world::World,
};
use crate::Result;
use glam::{Affine3A, Vec4};

/// # Whole models
///
/// A model of up to 256 parts costs about what one entity does: it is moved and culled as one, and
/// far away it is one impostor. A part with its own colour, data, flags or GLSL is handled apart
/// from the rest. The parts are still entities, with handles of their own.
/// Editing one of those takes that copy apart, and it then costs as much as its parts do.
///
/// These methods pass over any part that has been removed.
impl World {
    /// Spawns `parts`, such as those of `add_model`, under one handle. Each part's own transform
    /// places it within the model. If any fails, none is spawned.
    ///
    /// ```
    /// # use instanced_cubes::{*, glam::*};
    /// # let mut world = World::new(&context::headless(Default::default())?);
    /// # let mesh = world.add_mesh(&Mesh::cube(1.0))?;
    /// # let cube = Entity::new(mesh, world.add_material(&Material::default())?);
    /// let lid = Entity { transform: Affine3A::from_translation(Vec3::Y), ..cube };
    /// let chest = world.spawn_model(&[cube, lid], Affine3A::from_translation(Vec3::X * 5.0))?;
    ///
    /// let lid = world.model_entities(chest)?[1];
    /// assert_eq!(world.get(lid)?.transform.translation, Vec3A::new(5.0, 1.0, 0.0));
    /// assert_eq!(world.model_of(lid), Some(chest));
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn spawn_model(&mut self, parts: &[Entity], transform: Affine3A) -> Result<ModelId> {
        self.storage.spawn_model(parts, &transform, &self.assets)
    }

    /// Spawns a copy that shares the meshes. The copy is visible, so a template can be hidden.
    pub fn copy_model(&mut self, id: ModelId) -> Result<ModelId> {
        self.storage.copy_model(id, &self.assets)
    }

    /// Every spawned model, in no particular order.
    pub fn models(&self) -> impl Iterator<Item = ModelId> {
        self.storage.model_ids()
    }

    /// Moves, turns or scales a whole model. Fails if that transform is not finite.
    pub fn set_model_transform(&mut self, id: ModelId, transform: Affine3A) -> Result<()> {
        self.storage.set_model_transform(id, &transform)
    }

    /// Moves many models, on all cores, as [`Self::set_transforms`] does entities. `transform_of`
    /// may be called more than once for a model.
    pub fn set_model_transforms(
        &mut self,
        ids: &[ModelId],
        transform_of: impl Fn(usize) -> Affine3A + Sync,
    ) -> Result<()> {
        self.storage.set_model_transforms(ids, transform_of)
    }

    /// Gives each part the colour that it was spawned with, times `color`. Parts without
    /// [`Entity::takes_model_color`] keep theirs.
    pub fn set_model_color(&mut self, id: ModelId, color: [u8; 3]) -> Result<()> {
        self.storage.set_model_color(id, color)
    }

    /// Sets every part's [`Entity::opacity`].
    pub fn set_model_opacity(&mut self, id: ModelId, opacity: u8) -> Result<()> {
        self.edit_model(id, |instances, slot| instances.set_opacity(slot, opacity))
    }

    /// Sets every part's [`Entity::data`].
    pub fn set_model_data(&mut self, id: ModelId, data: Vec4) -> Result<()> {
        self.edit_model(id, |instances, slot| instances.set_data(slot, data))
    }

    /// Hides or shows a whole model.
    pub fn set_model_visible(&mut self, id: ModelId, visible: bool) -> Result<()> {
        self.edit_model(id, |instances, slot| instances.set_visible(slot, visible))
    }

    /// Sets every part's [`Entity::tag`].
    pub fn set_model_tag(&mut self, id: ModelId, tag: u64) -> Result<()> {
        self.edit_model(id, |instances, slot| instances.set_tag(slot, tag))
    }

    /// Sets every part's [`Entity::layers`].
    pub fn set_model_layers(&mut self, id: ModelId, layers: u32) -> Result<()> {
        self.change_model_prefabs(id, |key| key.flags.layers = layers)
    }

    /// Sets every part's [`Entity::pickable`].
    pub fn set_model_pickable(&mut self, id: ModelId, pickable: bool) -> Result<()> {
        self.change_model_prefabs(id, |key| key.flags.pickable = pickable)
    }

    /// Sets every part's [`Entity::highlighted`].
    pub fn set_model_highlighted(&mut self, id: ModelId, highlighted: bool) -> Result<()> {
        self.change_model_prefabs(id, |key| key.flags.highlighted = highlighted)
    }

    /// Removes a whole model. Its handle, and its entities', are stale from now on.
    pub fn remove_model(&mut self, id: ModelId) -> Result<()> {
        self.storage.remove_model(id)
    }

    /// A model's entities, in the order of the parts that it was spawned from.
    pub fn model_entities(&self, id: ModelId) -> Result<&[EntityId]> {
        self.storage.model_entities(id)
    }

    /// The model that an entity, such as a picked one, is a part of.
    pub fn model_of(&self, entity: EntityId) -> Option<ModelId> {
        match entity.0 {
            EntityKey::Part { model, .. } => self.storage.find(entity).ok().and(Some(model)),
            EntityKey::Plain { .. } => None,
        }
    }

    fn edit_model(&mut self, id: ModelId, edit: impl Fn(&mut Instances, u32)) -> Result<()> {
        self.storage
            .model_slots(id)?
            .into_iter()
            .for_each(|slot| edit(&mut self.storage.instances, slot));
        Ok(())
    }

    fn change_model_prefabs(&mut self, id: ModelId, change: impl Fn(&mut PrefabKey)) -> Result<()> {
        let mut slots = self.storage.model_slots(id)?.into_iter();
        slots.try_for_each(|slot| self.storage.instances.change_prefab(slot, &self.assets, &change))
    }
}
