//! Moves very many instances at once, on all cores.
//!
//! Threads cannot safely write to scattered slots. So a first pass inverts the caller's list, and
//! records for each slot its index in that list. A second pass gives each thread a range of slots.

use super::{
    batch::Catalog,
    edits::Edits,
    instances::{Item, Origin},
    models::{SpawnedModel, Storage, world_transform},
};
use crate::{
    Result,
    entities::{
        handles::{EntityId, ModelId, Store},
        threads::CHUNK,
    },
};
use glam::Affine3A;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Takes the slot of an instance to move, and whether it may have a local transform in its model.
type Visitor<'a> = &'a mut dyn FnMut(u32, bool);

impl Storage {
    pub fn set_transforms(
        &mut self,
        ids: &[EntityId],
        transform_of: impl Fn(usize) -> Affine3A + Sync,
        catalog: &dyn Catalog,
    ) -> Result<()> {
        let is_joined = |id: &EntityId| self.find(*id).map(|item| item.part != Item::WHOLE);
        let has_models = self.models.values().len() > 0;
        if has_models
            && ids
                .par_iter()
                .with_min_len(CHUNK)
                .map(is_joined)
                .try_reduce(|| false, |a, b| Ok(a | b))?
        {
            ids.iter().try_for_each(|&id| self.isolate(id, catalog).map(drop))?;
        }
        self.move_many(
            ids,
            |storage, id, visit| storage.find(id).map(|item| visit(item.slot, false)),
            transform_of,
        )
    }

    pub fn set_model_transforms(
        &mut self,
        ids: &[ModelId],
        transform_of: impl Fn(usize) -> Affine3A + Sync,
    ) -> Result<()> {
        let instances_of = |storage: &Self, id, visit: Visitor| {
            let model = storage.models.get(id)?;
            let has_locals = model.is_split() || model.layout.has_local_transforms;
            model.slots().for_each(|slot| visit(slot, has_locals));
            Ok(())
        };
        self.move_many(ids, instances_of, transform_of)
    }

    fn move_many<Id: Copy + Sync>(
        &mut self,
        ids: &[Id],
        instances_of: impl Fn(&Self, Id, Visitor) -> Result<()> + Sync,
        transform_of: impl Fn(usize) -> Affine3A + Sync,
    ) -> Result<()> {
        let slot_count = self.instances.spheres().len();
        // A source packs the index in `ids`, plus one, above the visitor's flag. So 0 means that a
        // slot does not move.
        let source = |index: usize, has_local: bool| (index as u32 + 1) << 1 | u32::from(has_local);
        let moved =
            |models: &Store<ModelId, SpawnedModel>, source: u32, origin: &Origin, is_compound| {
                let local = (source & 1 == 1).then(|| {
                    let (model, part) = origin.model?;
                    models.get(model).ok()?.layout.local_transform(part, is_compound)
                });
                world_transform(&transform_of((source >> 1) as usize - 1), local.flatten())
            };
        if ids.len() <= Edits::limit(slot_count) {
            let mut moves = Vec::new();
            for (index, &id) in ids.iter().enumerate() {
                instances_of(self, id, &mut |slot, has_local| {
                    moves.push((slot, source(index, has_local)))
                })?;
            }
            let mut outcome = Ok(());
            for (slot, source) in moves {
                let (origin, is_compound) =
                    (self.instances.origin(slot), self.instances.prefab(slot).is_compound());
                let transform =
                    moved(&self.models, source, &origin.expect("its handle is alive"), is_compound);
                outcome = outcome.and(self.instances.set_transform(slot, &transform));
            }
            return outcome;
        }

        // Taken out, so that an error or a panic leaves no stale entry behind.
        let mut sources = std::mem::take(&mut self.sources);
        sources.resize_with(slot_count, AtomicU32::default);
        ids.par_iter().enumerate().with_min_len(CHUNK).try_for_each(|(index, &id)| {
            instances_of(self, id, &mut |slot, has_local| {
                _ = sources[slot as usize].fetch_max(source(index, has_local), Relaxed)
            })
        })?;
        let outcome = self.instances.set_transforms(|slot, origin, is_compound| {
            let source =
                Some(sources[slot as usize].load(Relaxed)).filter(|&source| source != 0)?;
            sources[slot as usize].store(0, Relaxed);
            Some(moved(&self.models, source, origin, is_compound))
        });
        self.sources = sources;
        outcome
    }
}
