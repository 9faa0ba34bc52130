//! From the caller's handles to instances: plain entities, and models with their parts.

use super::{
    batch::Catalog,
    instances::{Instance, Instances, Item, Origin},
    layout::{Layout, Layouts},
    prefab::Content,
    record::is_mirrored,
};
use crate::{
    Error, Result,
    entities::{
        entity::Entity,
        handles::{EntityId, EntityKey, ModelId, Store},
    },
    picture::srgb,
};
use glam::Affine3A;
use smallvec::SmallVec;
use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock, atomic::AtomicU32},
};

const NO_SLOT: u32 = u32::MAX;

pub(super) struct SpawnedModel {
    pub layout: Arc<Layout>,
    /// For each group of the layout. `NO_SLOT` once it has been removed or split.
    slots: SmallVec<[u32; 4]>,
    /// The slot of each part whose group has been split, by the part's number.
    split: BTreeMap<u32, u32>,
    /// Built on the first call of `model_entities`, since most models never need it.
    entities: OnceLock<Box<[EntityId]>>,
}

impl SpawnedModel {
    pub fn is_split(&self) -> bool {
        !self.split.is_empty()
    }

    #[inline]
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.slots
            .iter()
            .copied()
            .filter(|&slot| slot != NO_SLOT)
            .chain(self.split.values().copied())
    }
}

#[derive(Default)]
pub struct Storage {
    pub instances: Instances,
    pub(super) models: Store<ModelId, SpawnedModel>,
    layouts: Layouts,
    spawned: u64,
    /// Scratch space for bulk moves, by slot. It is all zeros between them.
    pub(super) sources: Vec<AtomicU32>,
}

#[cold]
fn stale_entity() -> Error {
    Error::Stale("entity")
}

impl Storage {
    pub fn spawn(&mut self, entity: &Entity, catalog: &dyn Catalog) -> Result<EntityId> {
        self.spawned += 1;
        let slot = self.instances.insert(
            &entity.into(),
            Origin { serial: self.spawned, model: None },
            catalog,
        )?;
        Ok(self.plain_id(slot))
    }

    fn plain_id(&self, slot: u32) -> EntityId {
        EntityId(EntityKey::Plain {
            slot,
            generation: self.instances.generation(slot),
            store: self.models.number(),
        })
    }

    #[inline]
    pub fn find(&self, id: EntityId) -> Result<Item> {
        match id.0 {
            EntityKey::Plain { slot, generation, store } => {
                let is_alive =
                    store == self.models.number() && self.instances.generation(slot) == generation;
                is_alive.then_some(Item::whole(slot))
            }
            EntityKey::Part { model, part } => self.find_part(model, part),
        }
        .ok_or_else(stale_entity)
    }

    fn find_part(&self, model: ModelId, part: u32) -> Option<Item> {
        let SpawnedModel { layout, slots, split, .. } = self.models.get(model).ok()?;
        let group = layout.group_of(part);
        Some(match (slots[group], layout.members(group)) {
            (NO_SLOT, _) => Item::whole(*split.get(&part)?),
            (slot, [_]) => Item::whole(slot),
            (slot, members) => Item { slot, part: members.binary_search(&part).ok()? as u32 },
        })
    }

    /// The entity that an item is, or the first of those that it holds. `None` if it has gone.
    pub fn entity_id(&self, Item { slot, part }: Item) -> Option<EntityId> {
        let Some((model, first)) = self.instances.origin(slot)?.model else {
            return Some(self.plain_id(slot));
        };
        let layout = &self.models.get(model).ok()?.layout;
        let part = if part == Item::WHOLE {
            first
        } else {
            *layout.members(layout.group_of(first)).get(part as usize)?
        };
        Some(EntityId(EntityKey::Part { model, part }))
    }

    /// A sort key that puts items in the order in which their entities were spawned.
    pub fn spawn_order(&self, item: Item) -> (u64, u32) {
        let part = match self.entity_id(item) {
            Some(EntityId(EntityKey::Part { part, .. })) => part,
            _ => 0,
        };
        (self.instances.origin(item.slot).map_or(0, |origin| origin.serial), part)
    }

    pub fn entity_ids(&self) -> impl Iterator<Item = EntityId> {
        let slots = (0..self.instances.spheres().len() as u32)
            .filter(|&slot| self.instances.origin(slot).is_some());
        slots.flat_map(|slot| self.items(slot)).filter_map(|item| self.entity_id(item))
    }

    /// One for each entity of an instance.
    pub fn items(&self, slot: u32) -> impl Iterator<Item = Item> + use<> {
        let parts = self.instances.prefab(slot).parts.len() as u32;
        (0..parts).map(move |part| Item { slot, part: if parts == 1 { Item::WHOLE } else { part } })
    }

    /// The slot of an instance that holds this entity alone, ready for an edit. If the entity is
    /// one part of a compound, that is first split into an instance for each part.
    #[inline]
    pub fn isolate(&mut self, id: EntityId, catalog: &dyn Catalog) -> Result<u32> {
        let item = self.find(id)?;
        if item.part == Item::WHOLE {
            return Ok(item.slot);
        }
        self.split(item.slot, catalog)?;
        Ok(self.find(id)?.slot)
    }

    fn split(&mut self, slot: u32, catalog: &dyn Catalog) -> Result<()> {
        let Some(Origin { serial, model: Some((id, first)) }) = self.instances.origin(slot) else {
            unreachable!("only a model has an instance of several parts")
        };
        let layout = self.models.get(id)?.layout.clone();
        let (group, entities) =
            (layout.group_of(first), self.items(slot).map(|item| self.instances.entity(item)));
        let parts = layout.members(group).iter().copied();
        let alone = |entity: Entity| Instance {
            playing: entity.binding.and(self.instances.playbacks.get(slot).cloned()),
            ..(&entity).into()
        };
        let instances: Vec<_> = entities.map(alone).zip(parts.clone()).collect();
        let slots = self.insert_parts((id, serial), instances.into_iter(), catalog)?;
        self.instances.remove(slot);
        let model = self.models.get_mut(id)?;
        model.slots[group] = NO_SLOT;
        model.split.extend(parts.zip(slots));
        Ok(())
    }

    /// Each instance comes with its first part. If any fails, none is inserted.
    fn insert_parts(
        &mut self,
        (model, serial): (ModelId, u64),
        instances: impl Iterator<Item = (Instance, u32)>,
        catalog: &dyn Catalog,
    ) -> Result<SmallVec<[u32; 4]>> {
        let mut slots = SmallVec::with_capacity(instances.size_hint().0);
        for (instance, part) in instances {
            match self.instances.insert(
                &instance,
                Origin { serial, model: Some((model, part)) },
                catalog,
            ) {
                Ok(slot) => slots.push(slot),
                Err(error) => {
                    slots.into_iter().rev().for_each(|slot| self.instances.remove(slot));
                    return Err(error);
                }
            }
        }
        Ok(slots)
    }

    pub fn remove(&mut self, id: EntityId, catalog: &dyn Catalog) -> Result<()> {
        let slot = self.isolate(id, catalog)?;
        if let EntityKey::Part { model, part } = id.0 {
            let model = self.models.get_mut(model)?;
            model.slots[model.layout.group_of(part)] = NO_SLOT;
            model.split.remove(&part);
        }
        self.instances.remove(slot);
        Ok(())
    }

    pub fn spawn_model(
        &mut self,
        parts: &[Entity],
        transform: &Affine3A,
        catalog: &dyn Catalog,
    ) -> Result<ModelId> {
        let layout = self.layouts.get(parts, catalog)?;
        let instance = |group: usize| {
            let (first, compound) = (layout.members(group)[0], &layout.groups[group].compound);
            let mut instance = Instance::from(&layout.parts[first as usize]);
            instance.transform =
                world_transform(transform, layout.local_transform(first, compound.is_some()));
            if let Some(compound) = compound {
                instance.key.content = Content::Compound(compound.clone());
                instance.key.flags.takes_model_color |= instance.color[..3] == [255; 3];
            }
            (instance, first)
        };
        self.add_model(&layout, (0..layout.groups.len()).map(instance), catalog)
    }

    /// The copy is visible, and lacks the parts that have been removed.
    pub fn copy_model(&mut self, id: ModelId, catalog: &dyn Catalog) -> Result<ModelId> {
        let model = self.models.get(id)?;
        let copy =
            |slot| (Instance { visible: true, ..self.instances.get(slot) }, self.first_part(slot));
        let (layout, instances) =
            (model.layout.clone(), model.slots().map(copy).collect::<SmallVec<[_; 1]>>());
        self.add_model(&layout, instances.into_iter(), catalog)
    }

    fn add_model(
        &mut self,
        layout: &Arc<Layout>,
        instances: impl Iterator<Item = (Instance, u32)>,
        catalog: &dyn Catalog,
    ) -> Result<ModelId> {
        self.models.reserve().map_err(|_| Error::OutOfMemory("another model".into()))?;
        let slots = SmallVec::from_elem(NO_SLOT, layout.groups.len());
        let id = self.models.insert(SpawnedModel {
            layout: layout.clone(),
            slots,
            split: BTreeMap::new(),
            entities: OnceLock::new(),
        });
        self.spawned += 1;
        let slots = self
            .insert_parts((id, self.spawned), instances, catalog)
            .inspect_err(|_| _ = self.models.remove(id))?;
        for slot in slots {
            let (part, prefab) = (self.first_part(slot), self.instances.state(slot).prefab());
            let (model, prefab, group) = (
                self.models.get_mut(id)?,
                &mut self.instances.prefabs[prefab],
                layout.group_of(part),
            );
            if prefab.parts.len() < layout.members(group).len() {
                model.split.insert(part, slot);
                continue;
            }
            model.slots[group] = slot;
            if layout.groups.len() > 1 {
                prefab.set_context(layout, part);
            }
        }
        Ok(id)
    }

    fn first_part(&self, slot: u32) -> u32 {
        self.instances.origin(slot).and_then(|origin| origin.model).map_or(0, |(_, part)| part)
    }

    pub fn model_slots(&self, id: ModelId) -> Result<SmallVec<[u32; 4]>> {
        Ok(self.models.get(id)?.slots().collect())
    }

    pub fn model_ids(&self) -> impl Iterator<Item = ModelId> {
        self.models.handles()
    }

    pub fn model_entities(&self, model: ModelId) -> Result<&[EntityId]> {
        let SpawnedModel { layout, entities, .. } = self.models.get(model)?;
        let id = |part| EntityId(EntityKey::Part { model, part });
        Ok(entities.get_or_init(|| (0..layout.parts.len() as u32).map(id).collect()))
    }

    pub fn remove_model(&mut self, id: ModelId) -> Result<()> {
        self.models.remove(id)?.slots().for_each(|slot| self.instances.remove(slot));
        Ok(())
    }

    pub fn set_model_transform(&mut self, id: ModelId, transform: &Affine3A) -> Result<()> {
        let layout = &self.models.get(id)?.layout;
        let moved = |slot| {
            let local = layout
                .local_transform(self.first_part(slot), self.instances.prefab(slot).is_compound());
            let transform = world_transform(transform, local);
            is_mirrored(&transform).map(|_| (slot, transform))
        };
        let moves: SmallVec<[_; 1]> =
            self.models.get(id)?.slots().map(moved).collect::<Result<_>>()?;
        moves
            .iter()
            .try_for_each(|(slot, transform)| self.instances.set_transform(*slot, transform))
    }

    pub fn set_model_color(&mut self, id: ModelId, color: [u8; 3]) -> Result<()> {
        let model = self.models.get(id)?;
        for slot in model.slots() {
            if self.instances.prefab(slot).key.flags.takes_model_color {
                let own = model.layout.parts[self.first_part(slot) as usize].color;
                self.instances.set_color(slot, srgb::multiply(color, own));
            }
        }
        Ok(())
    }
}

#[inline]
pub(super) fn world_transform(model: &Affine3A, local: Option<&Affine3A>) -> Affine3A {
    local.map_or(*model, |local| *model * *local)
}
