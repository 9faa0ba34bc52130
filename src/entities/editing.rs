//! Spawning, changing and removing entities one by one.

use super::{
    entity::Entity,
    handles::{EntityId, MaterialId, MeshId},
    storage::{Content, PrefabKey},
    world::World,
};
use crate::Result;
use glam::{Affine3A, Vec4};

/// # Entities
///
/// No edit takes longer because of how many other entities there are.
impl World {
    /// Adds an entity. Fails if its transform is not finite, or the memory is full.
    ///
    /// ```
    /// # use instanced_cubes::{Entity, Material, Mesh, World, context};
    /// # let mut world = World::new(&context::headless(Default::default())?);
    /// let mesh = world.add_mesh(&Mesh::cube(1.0))?;
    /// let material = world.add_material(&Material::default())?;
    /// let id = world.spawn(Entity { color: [255, 0, 0], ..Entity::new(mesh, material) })?;
    /// assert_eq!(world.get(id)?.color, [255, 0, 0]);
    ///
    /// world.remove(id)?;
    /// assert!(world.get(id).is_err());
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn spawn(&mut self, entity: Entity) -> Result<EntityId> {
        self.storage.spawn(&entity, &self.assets)
    }

    /// Spawns a copy that shares the mesh. The copy is visible, so a template can be hidden.
    pub fn copy(&mut self, id: EntityId) -> Result<EntityId> {
        self.spawn(Entity { visible: true, ..self.get(id)? })
    }

    /// The entity as it is now.
    pub fn get(&self, id: EntityId) -> Result<Entity> {
        Ok(self.storage.instances.entity(self.storage.find(id)?))
    }

    /// How many entities there are, hidden ones and the parts of models included.
    pub fn entity_count(&self) -> usize {
        self.storage.instances.entity_count()
    }

    /// Every one of them, in no particular order.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.storage.entity_ids()
    }

    /// Moves, turns or scales an entity. Fails if `transform` is not finite.
    #[inline]
    pub fn set_transform(&mut self, id: EntityId, transform: Affine3A) -> Result<()> {
        let slot = self.slot_of(id)?;
        self.storage.instances.set_transform(slot, &transform)
    }

    /// Moves many entities, on all cores. `transform_of` is given each one's position in `ids`.
    ///
    /// A stale handle fails before any has moved. A transform that is not finite leaves its entity
    /// where it was, and fails once the others have moved.
    ///
    /// ```
    /// # use instanced_cubes::{Entity, Material, Mesh, World, context, glam::*};
    /// # let gpu = context::headless(Default::default())?;
    /// # let mut world = World::new(&gpu);
    /// # let mesh = world.add_mesh(&Mesh::cube(1.0))?;
    /// # let cube = Entity::new(mesh, world.add_material(&Material::default())?);
    /// let ids = (0..1000).map(|_| world.spawn(cube)).collect::<Result<Vec<_>, _>>()?;
    /// world.set_transforms(&ids, |index| Affine3A::from_translation(Vec3::X * index as f32))?;
    /// assert_eq!(world.get(ids[7])?.transform.translation.x, 7.0);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn set_transforms(
        &mut self,
        ids: &[EntityId],
        transform_of: impl Fn(usize) -> Affine3A + Sync,
    ) -> Result<()> {
        self.storage.set_transforms(ids, transform_of, &self.assets)
    }

    /// Recolours an entity.
    pub fn set_color(&mut self, id: EntityId, color: [u8; 3]) -> Result<()> {
        self.slot_of(id).map(|slot| self.storage.instances.set_color(slot, color))
    }

    /// Fades an entity of a blended material: see [`Entity::opacity`].
    pub fn set_opacity(&mut self, id: EntityId, opacity: u8) -> Result<()> {
        self.slot_of(id).map(|slot| self.storage.instances.set_opacity(slot, opacity))
    }

    /// Sets what the material's GLSL reads of an entity: see [`Entity::data`].
    pub fn set_data(&mut self, id: EntityId, data: Vec4) -> Result<()> {
        self.slot_of(id).map(|slot| self.storage.instances.set_data(slot, data))
    }

    /// Hides or shows an entity.
    pub fn set_visible(&mut self, id: EntityId, visible: bool) -> Result<()> {
        self.slot_of(id).map(|slot| self.storage.instances.set_visible(slot, visible))
    }

    /// Sets [`Entity::tag`].
    pub fn set_tag(&mut self, id: EntityId, tag: u64) -> Result<()> {
        self.slot_of(id).map(|slot| self.storage.instances.set_tag(slot, tag))
    }

    /// Sets [`Entity::layers`].
    pub fn set_layers(&mut self, id: EntityId, layers: u32) -> Result<()> {
        self.change_prefab(id, |key| key.flags.layers = layers)
    }

    /// Sets [`Entity::pickable`].
    pub fn set_pickable(&mut self, id: EntityId, pickable: bool) -> Result<()> {
        self.change_prefab(id, |key| key.flags.pickable = pickable)
    }

    /// Sets [`Entity::highlighted`].
    pub fn set_highlighted(&mut self, id: EntityId, highlighted: bool) -> Result<()> {
        self.change_prefab(id, |key| key.flags.highlighted = highlighted)
    }

    /// Gives an entity another mesh. It keeps its handle.
    pub fn set_mesh(&mut self, id: EntityId, mesh: MeshId) -> Result<()> {
        let entity = Entity { mesh, ..self.get(id)? };
        self.change_prefab(id, |key| key.content = Content::of(&entity))
    }

    /// Gives an entity another material.
    pub fn set_material(&mut self, id: EntityId, material: MaterialId) -> Result<()> {
        let entity = Entity { material, ..self.get(id)? };
        self.change_prefab(id, |key| key.content = Content::of(&entity))
    }

    /// Removes an entity. Its handle is stale from now on.
    pub fn remove(&mut self, id: EntityId) -> Result<()> {
        self.storage.remove(id, &self.assets)
    }

    #[inline]
    fn slot_of(&mut self, id: EntityId) -> Result<u32> {
        self.storage.isolate(id, &self.assets)
    }

    fn change_prefab(&mut self, id: EntityId, change: impl FnOnce(&mut PrefabKey)) -> Result<()> {
        let slot = self.slot_of(id)?;
        self.storage.instances.change_prefab(slot, &self.assets, change)
    }
}
