//! Finds the entities of a batch that may be in some region, without visiting the rest.
//!
//! The trees never change. An edited entity joins a list that is always visited, and once that has
//! grown and gone quiet it becomes a new tree, merged with any that are not much larger. An entry
//! that an entity has left behind only makes it a candidate in vain.

use super::bvh::Bvh;
use crate::entities::storage::{Batch, Bounds, Version};

/// Visiting this many takes about as long as walking a tree.
const FEW: usize = 256;
/// An entity is worth putting in a tree if at most one in this many changes in a frame.
const QUIET: usize = 8;

#[derive(Default)]
pub struct SpatialIndex {
    /// Largest first. With none, every entity is a candidate.
    trees: Vec<Bvh>,
    /// Edited since they were put in a tree, in order.
    loose: Vec<u32>,
    /// How many were edited between the last two times that it followed its batch.
    last_edits: usize,
    version: Version,
}

impl SpatialIndex {
    /// Call in every frame in which the batch has changed.
    pub fn follow(&mut self, batch: &Batch) {
        let version = std::mem::replace(&mut self.version, batch.version());
        if self.trees.is_empty() {
            self.last_edits = batch.version().edits_after(version);
            return;
        }
        match batch.edited_since(version).filter(|_| self.loose.len() < batch.spheres().len() / 2) {
            Some(edited) => {
                self.last_edits = edited.len();
                self.loose.extend(edited);
                // A stable sort merges two runs in one pass.
                self.loose.sort();
                self.loose.dedup();
            }
            None => {
                *self = Self { last_edits: usize::MAX, version: self.version, ..Self::default() }
            }
        }
    }

    /// The slots that may be in a box that `is_wanted`, in order. `None` if a pass over the whole
    /// batch is as quick.
    pub fn candidates(
        &mut self,
        batch: &Batch,
        is_wanted: impl Fn(Bounds) -> bool,
    ) -> Option<Vec<u32>> {
        let spheres = batch.spheres();
        let is_settled = |count: usize| count > FEW && self.last_edits <= count / QUIET;
        if self.trees.is_empty() {
            if !is_settled(spheres.len()) {
                return None;
            }
            self.trees.push(Bvh::new(spheres, 0..spheres.len() as u32));
        } else if is_settled(self.loose.len()) {
            let mut slots = std::mem::take(&mut self.loose);
            while let Some(tree) = self.trees.pop_if(|tree| tree.slots().len() <= 2 * slots.len()) {
                slots.extend(tree.slots());
            }
            self.trees.push(Bvh::new(spheres, in_order(slots, spheres.len()).into_iter()));
        }
        let mut found = self.loose.clone();
        self.trees.iter().for_each(|tree| tree.gather(&is_wanted, &mut found));
        Some(in_order(found, spheres.len()))
    }
}

/// Sorts `slots`, which are below `count`, and drops the repeats.
fn in_order(mut slots: Vec<u32>, count: usize) -> Vec<u32> {
    if slots.len() < count / 512 {
        slots.sort_unstable();
        slots.dedup();
        return slots;
    }
    let mut bits = vec![0u64; count.div_ceil(64)];
    slots.drain(..).for_each(|slot| bits[slot as usize / 64] |= 1 << (slot % 64));
    for (mut word, first) in bits.into_iter().zip((0u32..).step_by(64)) {
        while word != 0 {
            slots.push(first + word.trailing_zeros());
            word &= word - 1;
        }
    }
    slots
}
