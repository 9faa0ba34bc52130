//! All that one view shows, as lists that can each share a draw.

use super::{
    cull::{Chunk, Culler, ListKey},
    index::SpatialIndex,
    view::View,
};
use crate::entities::storage::{Batch, Item, PrefabId, Storage};
use rayon::prelude::*;
use std::{num::NonZeroU32, ops::Range};

/// The slots that one thread culls at a time: about 30 µs of work.
const CHUNK: usize = 8192;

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
        self.key.impostor_side > 0
    }

    pub fn is_blended(&self) -> bool {
        self.batch.material.blended && !self.is_impostor()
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
    /// The prefabs that are listed as impostors without having been measured.
    pub unmeasured: Vec<PrefabId>,
    pub full_detail_triangles: u64,
}

impl Visible {
    /// Replaces the lists with those of `view`. Large worlds are culled on all cores.
    pub fn cull(&mut self, storage: &Storage, index: &SpatialIndex, view: &View) {
        let (culler, slots) =
            (Culler::new(&storage.instances, view), storage.instances.spheres().len());
        let candidates = index.candidates(&culler.frustum, slots);
        let count = candidates.as_ref().map_or(slots, Vec::len);
        let cull = |chunk: usize| {
            let (first, count) = (chunk * CHUNK, CHUNK.min(count - chunk * CHUNK));
            match &candidates {
                Some(slots) => culler.cull(count, |index| slots[first + index]),
                None => culler.cull(count, |index| (first + index) as u32),
            }
        };
        let chunks: Vec<_> =
            (0..count.div_ceil(CHUNK)).into_par_iter().with_min_len(2).map(cull).collect();
        self.merge(storage, &chunks);
        self.order(storage, view);
    }

    fn merge(&mut self, storage: &Storage, chunks: &[Chunk]) {
        self.items.clear();
        self.lists.clear();
        self.full_detail_triangles = chunks.iter().map(|chunk| chunk.full_detail_triangles).sum();
        self.unmeasured = chunks.iter().flat_map(|chunk| &chunk.unmeasured).copied().collect();
        let mut runs: Vec<_> = chunks
            .iter()
            .flat_map(|chunk| chunk.runs.iter().map(|run| (run, &chunk.items)))
            .collect();
        runs.sort_by_key(|(run, _)| run.key);
        for runs in runs.chunk_by(|a, b| a.0.key == b.0.key) {
            let (start, first) = (self.items.len(), runs[0].0);
            for (run, items) in runs {
                self.items.extend_from_slice(&items[run.start as usize..][..run.count as usize]);
            }
            self.lists.push(DrawList {
                key: first.key,
                batch: storage.instances.prefabs[first.prefab].parts[first.part as usize]
                    .batch
                    .clone(),
                prefab: first.prefab,
                range: start..self.items.len(),
                has_parts: runs.iter().any(|(run, _)| run.has_parts),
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
                    let centre = transform.matrix3 * list.batch.mesh.aabb.centre()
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
