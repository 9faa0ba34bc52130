//! Every entity, sorted into batches, and the order in which those are drawn.

use super::{
    batch::{Batch, BatchKey, Member, NO_SPHERE, Visibility},
    edit_log::EditLog,
    record::{Record, is_mirrored},
};
use crate::{
    Error, Result,
    entities::{
        entity::Entity,
        handles::{EntityId, Store},
    },
};
use glam::{Affine3A, Vec4};
use slab::Slab;
use std::collections::{BTreeMap, BTreeSet, TryReserveError};

/// It is given to another batch only after [`Batcher::settle`] has returned it.
pub type BatchId = usize;

#[derive(Clone, Copy)]
struct Place {
    batch: u32,
    slot: u32,
}

impl Place {
    fn new(batch: BatchId, slot: usize) -> Self {
        Self { batch: batch as u32, slot: slot as u32 }
    }

    fn parts(self) -> (BatchId, usize) {
        (self.batch as usize, self.slot as usize)
    }
}

struct BatchEntry {
    batch: Batch,
    is_touched: bool,
}

#[derive(Default)]
pub struct Batcher {
    places: Store<EntityId, Place>,
    batches: Slab<BatchEntry>,
    /// By [`BatchKey::order`].
    by_order: BTreeMap<([u64; 2], bool), BatchId>,
    /// Each batch, after its material's rank.
    by_material: BTreeSet<(u64, BatchId)>,
    /// The batches edited since they were last settled.
    touched: Vec<BatchId>,
    /// By `BatchId`: what each took up when it was last settled.
    spheres: Vec<Vec4>,
    /// Each settling of a batch is an edit of its id.
    log: EditLog,
    spawned: u64,
}

fn out_of_memory(_: TryReserveError) -> Error {
    Error::OutOfMemory("another entity".into())
}

fn visibility(visible: bool) -> Visibility {
    if visible { Visibility::Visible } else { Visibility::Hidden }
}

impl Batcher {
    pub fn len(&self) -> usize {
        self.places.values().len()
    }

    pub fn spheres(&self) -> &[Vec4] {
        &self.spheres
    }

    pub fn log(&self) -> &EditLog {
        &self.log
    }

    /// The batches whose spheres are out of date.
    pub fn unsettled(&self) -> &[BatchId] {
        &self.touched
    }

    pub fn batch(&self, id: BatchId) -> &Batch {
        &self.batches[id].batch
    }

    /// `None` if it has ceased to exist.
    pub fn try_batch(&self, id: BatchId) -> Option<&Batch> {
        self.batches.get(id).map(|entry| &entry.batch)
    }

    pub fn entity_in(&self, batch: &Batch, slot: u32) -> EntityId {
        self.places.handle(batch.member(slot as usize).entity)
    }

    pub fn uses_mesh(&self, rank: u64) -> bool {
        let mut batches = self.by_order.range(([rank, 0], false)..([rank + 1, 0], false));
        batches.any(|(_, &id)| self.batch(id).entity_count() > 0)
    }

    pub fn uses_material(&self, rank: u64) -> bool {
        let mut batches = self.by_material.range((rank, 0)..(rank + 1, 0));
        batches.any(|&(_, id)| self.batch(id).entity_count() > 0)
    }

    pub fn spawn(&mut self, entity: &Entity, key: BatchKey) -> Result<EntityId> {
        self.places.reserve().map_err(out_of_memory)?;
        let batch = self.batch_with_room(key)?;
        let id = self.places.insert(Place::new(batch, 0));
        self.spawned += 1;
        let member = Member { entity: Store::<_, Place>::local_key(id), serial: self.spawned };
        let [red, green, blue] = entity.color;
        let record = Record::new(&entity.transform, [red, green, blue, entity.opacity]);
        self.join(batch, member, (record, entity.data), visibility(entity.visible))?;
        Ok(id)
    }

    pub fn get(&self, id: EntityId) -> Result<Entity> {
        let (batch, slot) = self.places.get(id)?.parts();
        let batch = self.batch(batch);
        let [color @ .., opacity] = batch.records()[slot].color();
        Ok(Entity {
            mesh: batch.key.mesh,
            material: batch.key.material,
            transform: batch.records()[slot].transform(),
            color,
            opacity,
            data: batch.data(slot),
            visible: batch.visibility(slot) == Visibility::Visible,
        })
    }

    #[inline]
    pub fn set_transform(&mut self, id: EntityId, transform: &Affine3A) -> Result<()> {
        let mirrored = is_mirrored(transform)?;
        let (mut batch, mut slot) = self.edit(id)?;
        if mirrored != batch.key.mirrored {
            let key = BatchKey { mirrored, ..batch.key };
            self.move_to_batch(id, key)?;
            (batch, slot) = self.edit(id)?;
        }
        batch.set_transform(slot, transform);
        Ok(())
    }

    /// `change` is given the colour, with the opacity last.
    pub fn change_color(
        &mut self,
        id: EntityId,
        change: impl FnOnce([u8; 4]) -> [u8; 4],
    ) -> Result<()> {
        self.edit(id)
            .map(|(batch, slot)| batch.set_color(slot, change(batch.records()[slot].color())))
    }

    pub fn set_data(&mut self, id: EntityId, data: Vec4) -> Result<()> {
        self.edit(id).map(|(batch, slot)| batch.set_data(slot, data))
    }

    pub fn set_visible(&mut self, id: EntityId, visible: bool) -> Result<()> {
        self.edit(id).map(|(batch, slot)| batch.set_visibility(slot, visibility(visible)))
    }

    pub fn remove(&mut self, id: EntityId) -> Result<()> {
        let (batch, slot) = self.edit(id)?;
        batch.set_visibility(slot, Visibility::Removed);
        self.places.remove(id).map(drop)
    }

    /// The entity keeps its place in the spawn order.
    pub fn move_to_batch(&mut self, id: EntityId, key: BatchKey) -> Result<()> {
        let new_batch = self.batch_with_room(key)?;
        if new_batch == self.places.get(id)?.parts().0 {
            return Ok(());
        }
        let (batch, slot) = self.edit(id)?;
        let (member, record, visibility) =
            (batch.member(slot), (batch.records()[slot], batch.data(slot)), batch.visibility(slot));
        batch.set_visibility(slot, Visibility::Removed);
        self.join(new_batch, member, record, visibility)
    }

    /// Readies the edited batches for a frame, and returns those that have ceased to exist.
    pub fn settle(&mut self) -> Vec<BatchId> {
        let mut emptied = Vec::new();
        for id in self.touched.drain(..) {
            let BatchEntry { batch, is_touched } = &mut self.batches[id];
            *is_touched = false;
            batch.compact(|member, slot| {
                if let Ok(place) = self.places.get_mut(self.places.handle(member.entity)) {
                    place.slot = slot as u32;
                }
            });
            self.spheres[id] = batch.enclosing_sphere();
            self.log.push(id, self.spheres.len());
            if batch.entity_count() == 0 {
                self.spheres[id] = NO_SPHERE;
                self.by_order.remove(&batch.key.order());
                self.by_material.remove(&(batch.key.rank[1], id));
                self.batches.remove(id);
                emptied.push(id);
            }
        }
        emptied
    }

    fn batch_with_room(&mut self, key: BatchKey) -> Result<BatchId> {
        let id = *self.by_order.entry(key.order()).or_insert_with(|| {
            let id = self.batches.insert(BatchEntry { batch: Batch::new(key), is_touched: false });
            self.by_material.insert((key.rank[1], id));
            self.spheres.resize(self.spheres.len().max(id + 1), NO_SPHERE);
            id
        });
        self.touch(id).reserve().map_err(out_of_memory)?;
        Ok(id)
    }

    fn join(
        &mut self,
        batch: BatchId,
        member: Member,
        (record, data): (Record, Vec4),
        visibility: Visibility,
    ) -> Result<()> {
        let slot = self.touch(batch).add(member, record, visibility);
        self.batches[batch].batch.set_data(slot, data);
        *self.places.get_mut(self.places.handle(member.entity))? = Place::new(batch, slot);
        Ok(())
    }

    #[inline]
    fn edit(&mut self, id: EntityId) -> Result<(&mut Batch, usize)> {
        let (batch, slot) = self.places.get(id)?.parts();
        Ok((self.touch(batch), slot))
    }

    #[inline]
    fn touch(&mut self, id: BatchId) -> &mut Batch {
        let entry = &mut self.batches[id];
        if !entry.is_touched {
            entry.is_touched = true;
            self.touched.push(id);
        }
        &mut entry.batch
    }
}
