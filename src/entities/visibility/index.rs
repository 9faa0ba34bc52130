//! Finds the spheres that may be in some region, without visiting the rest. They are those of a
//! batch's entities, or of a world's batches.
//!
//! The trees never change. An edited sphere joins a list that is always visited, and once that has
//! grown and gone quiet it becomes a new tree, merged with any that are not much larger. An entry
//! that a sphere has left behind only makes it a candidate in vain.

use super::{bvh::Bvh, ray::Ray};
use crate::entities::storage::{Batcher, Bounds, EditLog, FEW_SPHERES, Version, in_order};
use glam::Vec4;

/// A sphere is worth putting in a tree if at most one in this many changes in a frame.
const QUIET: usize = 8;

/// What all cameras and rays share.
#[derive(Default)]
pub struct WorldIndex {
    pub of_batches: SpatialIndex,
    /// By `BatchId`.
    pub of_entities: Vec<SpatialIndex>,
}

impl WorldIndex {
    /// Call before a search of the batches.
    pub fn follow(&mut self, batcher: &Batcher) {
        self.of_batches.follow(batcher.spheres(), batcher.log());
        self.of_entities.resize_with(batcher.spheres().len(), SpatialIndex::default);
    }
}

#[derive(Default)]
pub struct SpatialIndex {
    /// Largest first. With none, every slot is a candidate.
    trees: Vec<Bvh>,
    /// Edited since they were put in a tree, in order.
    loose: Vec<u32>,
    /// How many have been edited of late. It fades from one call to the next, so that a second
    /// camera or a pick in the same frame does not take a busy batch for a quiet one.
    recent_edits: usize,
    version: Version,
}

impl SpatialIndex {
    /// Call before each search, and in every frame in which the spheres have changed.
    pub fn follow(&mut self, spheres: &[Vec4], log: &EditLog) {
        let version = std::mem::replace(&mut self.version, log.version());
        // The first spawning says nothing of how busy they will be.
        let edits =
            if version == Version::default() { 0 } else { log.version().edits_after(version) };
        self.recent_edits = edits.min(spheres.len()).max(self.recent_edits * 3 / 4);
        if self.trees.is_empty() || edits == 0 {
            return;
        }
        match log.since(version).filter(|_| self.loose.len() < spheres.len() / 2) {
            Some(edited) => {
                self.loose.extend(edited);
                // A stable sort merges two runs in one pass.
                self.loose.sort();
                self.loose.dedup();
            }
            None => (self.trees, self.loose) = Default::default(),
        }
    }

    /// The slots that may be in a box that `is_wanted`, in order. `None` if a pass over all
    /// is as quick.
    pub fn candidates(
        &mut self,
        spheres: &[Vec4],
        is_wanted: impl Fn(Bounds) -> bool,
    ) -> Option<Vec<u32>> {
        self.update_trees(spheres);
        let mut found = (!self.trees.is_empty()).then(|| self.loose.clone())?;
        self.trees.iter().for_each(|tree| tree.gather(&is_wanted, &mut found));
        Some(in_order(found, spheres.len()))
    }

    /// Calls `visit` with each slot whose sphere the ray may meet before `limit`, perhaps twice.
    /// `visit` returns the new limit, as does this.
    pub fn cast(
        &mut self,
        spheres: &[Vec4],
        ray: &Ray,
        limit: f32,
        mut visit: impl FnMut(u32, f32) -> f32,
    ) -> f32 {
        self.update_trees(spheres);
        let mut test = |limit, slot: u32| {
            if ray.may_hit(spheres[slot as usize], limit) { visit(slot, limit) } else { limit }
        };
        if self.trees.is_empty() {
            return (0..spheres.len() as u32).fold(limit, test);
        }
        let mut test_all = |slots: &[u32], limit| slots.iter().copied().fold(limit, &mut test);
        let limit =
            self.trees.iter().fold(limit, |limit, tree| tree.cast(ray, limit, &mut test_all));
        test_all(&self.loose, limit)
    }

    fn update_trees(&mut self, spheres: &[Vec4]) {
        let is_settled = |count: usize| count > FEW_SPHERES && self.recent_edits <= count / QUIET;
        if self.trees.is_empty() && is_settled(spheres.len()) {
            self.trees.push(Bvh::new(spheres, 0..spheres.len() as u32));
        } else if is_settled(self.loose.len()) {
            let mut slots = std::mem::take(&mut self.loose);
            while let Some(tree) = self.trees.pop_if(|tree| tree.slots().len() <= 2 * slots.len()) {
                slots.extend(tree.slots());
            }
            self.trees.push(Bvh::new(spheres, in_order(slots, spheres.len()).into_iter()));
        }
    }
}
