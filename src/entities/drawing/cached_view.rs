//! What one camera sees, kept from frame to frame.

use super::{
    assets::Assets,
    batch_lists::{BatchLists, BatchTextures},
};
use crate::{
    Gpu, Result,
    entities::{
        storage::{BatchId, Batcher, Version, in_order},
        visibility::{View, ViewTests, WorldIndex},
    },
};

pub struct CachedView {
    pub view: View,
    tests: ViewTests,
    /// The batcher's, when the lists were made. `None` if they are not for this `view`.
    version: Option<Version>,
    /// By `BatchId`.
    pub lists: Vec<BatchLists>,
    /// The batches with anything in view, in drawing order.
    pub drawn: Vec<BatchId>,
    /// The batch, level and place in its list of each blended entity, back to front.
    pub blended: Vec<(BatchId, usize, usize)>,
}

impl CachedView {
    pub fn new(view: View) -> Self {
        let (lists, drawn, blended) = Default::default();
        Self { view, tests: ViewTests::new(&view), version: None, lists, drawn, blended }
    }

    /// The lists stay, for the next update to start from.
    pub fn move_to(&mut self, view: View) {
        (self.view, self.tests, self.version) = (view, ViewTests::new(&view), None);
    }

    /// Call before any of the ids is given to another batch.
    pub fn forget(&mut self, batches: &[BatchId]) {
        batches.iter().for_each(|&id| _ = self.lists.get_mut(id).map(std::mem::take));
        let is_left = |id: BatchId| self.lists[id].selection.count() > 0;
        self.drawn.retain(|&id| is_left(id));
        self.blended.retain(|&(id, ..)| is_left(id));
    }

    pub fn is_current(&self, batcher: &Batcher) -> bool {
        self.version == Some(batcher.log().version())
    }

    /// Brings the lists up to date, and uploads what they lack. If it fails, drop this.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        batcher: &Batcher,
        index: &mut WorldIndex,
        textures: &mut [BatchTextures],
    ) -> Result<()> {
        let view_changed = self.version.is_none();
        let (mut blended_changed, mut some_left, mut some_came) = (false, false, false);
        self.lists.resize_with(batcher.spheres().len(), BatchLists::default);
        for id in self.batches_to_visit(batcher, index).into_iter().map(|id| id as BatchId) {
            let Some(batch) = batcher.try_batch(id) else { continue };
            let (lists, index) = (&mut self.lists[id], &mut index.of_entities[id]);
            if !view_changed && !lists.selection.is_behind(batch) {
                continue;
            }
            let (was_drawn, detail) = (lists.selection.count() > 0, assets.detail(gpu, batch)?);
            if lists.has_impostor != detail.impostor.is_some() {
                let has_impostor = detail.impostor.is_some();
                *lists = BatchLists { has_impostor, ..BatchLists::default() };
            }
            index.follow(batch.spheres(), batch.log());
            lists.selection.update(batch, index, detail, &self.tests, view_changed);
            lists.upload(gpu, assets, batch, &mut textures[id], view_changed)?;
            blended_changed |= batch.key.blended;
            match (was_drawn, lists.selection.count() > 0) {
                (true, false) => some_left = true,
                (false, true) => {
                    self.drawn.push(id);
                    some_came = true;
                }
                _ => {}
            }
        }
        if some_left {
            self.drawn.retain(|&id| self.lists[id].selection.count() > 0);
        }
        if some_came {
            self.drawn.sort_by_key(|&id| batcher.batch(id).key.order());
        }
        if blended_changed {
            self.blended = self.blended_back_to_front(batcher);
        }
        self.version = Some(batcher.log().version());
        Ok(())
    }

    /// The edited ones if the view is the same, and else those that were or may be in view. One
    /// that is passed over has empty lists, and catches up when it is next visited.
    fn batches_to_visit(&self, batcher: &Batcher, index: &mut WorldIndex) -> Vec<u32> {
        let spheres = batcher.spheres();
        index.follow(batcher);
        let in_view = || {
            let mut ids = index.of_batches.candidates(spheres, |it| self.tests.may_see(it))?;
            ids.extend(self.drawn.iter().map(|&id| id as u32));
            Some(in_order(ids, spheres.len()))
        };
        let edited = self.version.and_then(|version| batcher.log().since(version));
        edited.or_else(in_view).unwrap_or_else(|| (0..spheres.len() as u32).collect())
    }

    fn blended_back_to_front(&self, batcher: &Batcher) -> Vec<(BatchId, usize, usize)> {
        // Clip z grows with distance under any projection.
        let clip_z = self.view.view_projection.row(2);
        let mut entities = Vec::new();
        for (id, batch) in self
            .drawn
            .iter()
            .map(|&id| (id, batcher.batch(id)))
            .filter(|(_, batch)| batch.key.blended)
        {
            for (level, list) in self.lists[id].selection.lists.iter().enumerate() {
                entities.extend(list.iter().enumerate().map(|(position, &slot)| {
                    let bounds = batch.records()[slot as usize]
                        .place(batch.key.bounds.aabb, self.view.origin.into());
                    (
                        clip_z.dot(bounds.centre.extend(1.0)),
                        batch.member(slot as usize).serial,
                        (id, level, position),
                    )
                }));
            }
        }
        entities.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        entities.into_iter().map(|(_, _, entity)| entity).collect()
    }
}
