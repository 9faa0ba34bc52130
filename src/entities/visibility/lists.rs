//! All that one view shows, as lists that can each share a draw.

use super::{
    chunk::{Chunk, ListKey, Run},
    cull::Culler,
    index::SpatialIndex,
    view::View,
};
use crate::entities::{
    storage::{Batch, Item, PrefabId, Storage},
    threads::{self, CHUNK},
};
use std::{num::NonZeroU32, ops::Range};

#[derive(Clone)]
pub struct DrawList {
    pub key: ListKey,
    /// For an impostor, that of its first part.
    pub batch: Batch,
    /// That of its first item.
    pub prefab: PrefabId,
    /// Of [`Visible::items`].
    pub range: Range<usize>,
    /// Some are parts of an instance, and so have no record of their own.
    pub has_parts: bool,
}

impl DrawList {
    pub fn is_impostor(&self) -> bool {
        self.key.impostor.side > 0
    }

    pub fn is_blended(&self) -> bool {
        self.batch.material.blended && !self.is_impostor()
    }

    /// An impostor may have lit parts, whatever its first is.
    pub fn receives_shadows(&self) -> bool {
        self.batch.material.receives_shadows || self.is_impostor()
    }

    /// The most of its items in one draw, with grouping on.
    pub fn draw_size(&self, max_instances: NonZeroU32) -> usize {
        if self.is_blended() || self.batch.material.raw { 1 } else { max_instances.get() as usize }
    }
}

#[derive(Default)]
pub struct Visible {
    /// List by list.
    pub items: Vec<Item>,
    /// In drawing order.
    pub lists: Vec<DrawList>,
    /// The list and the position in `items` of each blended item, back to front.
    pub blended: Vec<(usize, usize)>,
    /// The impostors that are listed without having been measured: a prefab, and which of its own.
    pub unmeasured: Vec<(PrefabId, usize)>,
    pub full_detail_triangles: u64,
    chunks: Vec<Chunk>,
}

impl Visible {
    /// Replaces the lists with those of `view`. Large worlds are culled on all cores.
    pub fn cull(&mut self, storage: &Storage, index: &SpatialIndex, view: &View) {
        let (culler, slots) =
            (Culler::new(&storage.instances, view), storage.instances.spheres().len());
        let candidates = index.candidates(&culler.frustum, storage.instances.spheres());
        let count = candidates.as_ref().map_or(slots, Vec::len);
        self.chunks.resize_with(count.div_ceil(CHUNK), Chunk::default);
        threads::for_each(count, self.chunks.iter_mut().enumerate(), |(number, chunk)| {
            let range = number * CHUNK..count.min((number + 1) * CHUNK);
            match &candidates {
                Some(slots) => culler.cull_slots(chunk, &slots[range]),
                None => culler.cull_range(chunk, range),
            }
        });
        self.merge(storage);
        self.order(storage, view);
    }

    /// Whether each of the `edited` instances, none of which has another prefab, still belongs to
    /// the list that it is in. A still camera then need not cull the rest again, which makes the
    /// "1% move" rows of the `frames` benchmark several times as fast.
    pub fn still_holds(&self, storage: &Storage, view: &View, mut edited: Vec<u32>) -> bool {
        edited.sort_unstable();
        edited.dedup();
        let mut chunk = Chunk::default();
        Culler::new(&storage.instances, view).cull_slots(&mut chunk, &edited);
        let is_in_place = |run: &Run| {
            let Ok(index) = self.lists.binary_search_by_key(&run.key, |list| list.key) else {
                return false;
            };
            let (list, listed) = (&self.lists[index], &self.items[self.lists[index].range.clone()]);
            // In a list that skips no slot, an item's place follows from its slot.
            let is_listed = |item: &Item| {
                listed.get(item.slot.wrapping_sub(listed[0].slot) as usize) == Some(item)
                    || listed.get(listed.partition_point(|it| it.slot < item.slot)) == Some(item)
            };
            !run.has_parts
                && !list.is_blended()
                && !list.batch.material.ignores_depth
                && run.items.iter().all(is_listed)
        };
        chunk.runs.iter().all(is_in_place)
            && chunk.runs.iter().map(|run| run.items.len()).sum::<usize>() == edited.len()
    }

    /// Replaces the lists with the items of `all` whose slots are wanted. They must be opaque.
    pub fn fill_from(&mut self, all: &Self, is_wanted: impl Fn(u32) -> bool) {
        self.items.resize(all.items.len(), Item::default());
        self.lists.clear();
        for list in &all.lists {
            let start = self.lists.last().map_or(0, |last| last.range.end);
            let mut end = start;
            // Which are wanted is hard to predict, so each is written and then kept or not.
            for &item in &all.items[list.range.clone()] {
                self.items[end] = item;
                end += usize::from(is_wanted(item.slot));
            }
            let range = start..end;
            self.lists.extend((!range.is_empty()).then(|| DrawList { range, ..list.clone() }));
        }
        self.items.truncate(self.lists.last().map_or(0, |last| last.range.end));
    }

    fn merge(&mut self, storage: &Storage) {
        let chunks = &self.chunks;
        self.lists.clear();
        self.full_detail_triangles = chunks.iter().map(|chunk| chunk.full_detail_triangles).sum();
        self.unmeasured = chunks.iter().flat_map(|chunk| &chunk.unmeasured).copied().collect();
        let mut runs: Vec<_> = chunks.iter().flat_map(|chunk| &chunk.runs).collect();
        runs.sort_by_key(|run| run.key);
        // What is left of the last frame is overwritten, so only growth has to be cleared.
        self.items.resize(runs.iter().map(|run| run.items.len()).sum(), Item::default());
        let (count, mut rest) = (self.items.len(), &mut self.items[..]);
        let copies =
            runs.iter().map(|run| (run, rest.split_off_mut(..run.items.len()).unwrap_or_default()));
        threads::for_each(count, copies, |(run, target)| target.copy_from_slice(&run.items));

        for runs in runs.chunk_by(|a, b| a.key == b.key) {
            let (start, first) = (self.lists.last().map_or(0, |list| list.range.end), runs[0]);
            self.lists.push(DrawList {
                key: first.key,
                batch: storage.instances.prefabs[first.prefab].parts[first.part as usize]
                    .batch
                    .clone(),
                prefab: first.prefab,
                range: start..start + runs.iter().map(|run| run.items.len()).sum::<usize>(),
                has_parts: runs.iter().any(|run| run.has_parts),
            });
        }
    }

    /// Sorts the items whose order shows: blended ones, and those that ignore depth.
    fn order(&mut self, storage: &Storage, view: &View) {
        // Clip z grows with distance under any projection.
        let (clip_z, mut blended) = (view.view_projection.row(2), Vec::new());
        for (index, list) in self.lists.iter().enumerate() {
            if list.is_blended() {
                blended.extend(list.range.clone().map(|position| {
                    let item = self.items[position];
                    let transform = storage.instances.record(item).transform();
                    let centre = transform.matrix3
                        * storage.instances.part(item).batch.mesh.aabb.centre()
                        + (transform.translation - glam::Vec3A::from(view.origin));
                    (clip_z.dot(centre.extend(1.0)), storage.spawn_order(item), (index, position))
                }));
            } else if list.batch.material.ignores_depth {
                self.items[list.range.clone()]
                    .sort_by_cached_key(|&item| storage.spawn_order(item));
            }
        }
        blended.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.blended = blended.into_iter().map(|(.., place)| place).collect();
    }
}
