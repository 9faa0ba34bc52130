//! Finds the instances that may be in some region, without visiting the rest.

use super::frustum::Frustum;
use crate::{
    entities::{
        storage::{Edits, set_bits, sorted},
        threads::{self, CHUNK},
    },
    spatial::{Bvh, NO_SPHERE, Ray, Spheres4},
};
use glam::Vec4;
use rayon::prelude::*;

/// Building the tree takes about as long as this many passes over every sphere. So after a mass
/// edit it waits for that many searches, and a world that never stops moving never pays for one.
const PASSES_PER_BUILD: u32 = 64;
/// Gathering and sorting a slot from the tree costs this many times as much as testing it in a pass.
const GATHER_COST: usize = 4;
/// More threads than this wait for memory, and make a pass no quicker.
const MAX_PASS_THREADS: usize = 8;
/// So many spheres are tested to tell what share of the world is in view.
const SAMPLES: u32 = 128;

#[derive(Default)]
pub struct SpatialIndex {
    tree: Option<Bvh>,
    /// The edited slots that the tree has yet to follow, in order. A still camera need not search,
    /// so entities that keep moving under it are followed once.
    pending: Vec<u32>,
    /// Searches since the last mass edit, and how many the tree waits for.
    searches: u32,
    delay: Option<u32>,
}

impl SpatialIndex {
    /// Call for each frame and each pick.
    pub fn note_edits(&mut self, edits: &Edits, spheres: &[Vec4]) {
        match edits {
            Edits::Few(slots) if self.tree.is_none() || *slots == self.pending => {}
            Edits::Few(slots) => {
                self.pending.extend(slots);
                self.pending.sort();
                self.pending.dedup();
                if self.pending.len() > 2 * slots.len() {
                    self.sync(spheres);
                }
            }
            // The first mass edit fills the world, and says nothing of how busy it will be. The
            // tree then waits for just one search, since a single picture would not repay it.
            Edits::Many => {
                let delay = Some(self.delay.map_or(1, |_| PASSES_PER_BUILD));
                *self = Self { delay, ..Self::default() };
            }
        }
        if self.tree.is_none() && self.searches >= self.delay.unwrap_or(0) {
            self.tree = Some(Bvh::new(spheres));
        }
        self.searches = self.searches.saturating_add(1);
    }

    /// Applies the pending edits to the tree. Until then, a search visits every sphere.
    pub fn sync(&mut self, spheres: &[Vec4]) -> &Self {
        if let Some(tree) = &mut self.tree {
            self.pending.drain(..).for_each(|slot| tree.update(slot, spheres));
        }
        self
    }

    fn tree(&self) -> Option<&Bvh> {
        self.tree.as_ref().filter(|_| self.pending.is_empty())
    }

    /// How many spheres a pass would test in the time that it takes to cull and find so many.
    pub fn search_cost(&self, found: usize, slots: usize) -> usize {
        self.tree().map_or(slots, |_| 2 * GATHER_COST * found)
    }

    /// The slots that may be in view, in order. `None` if a pass over all of them is as quick.
    pub fn candidates(&self, frustum: &Frustum, spheres: &[Vec4]) -> Option<Vec<u32>> {
        let (tree, count) = (self.tree()?, spheres.len());
        // A search runs on one core. A pass runs on several, and is light work for each instance.
        let threads = threads::useful_for(count / GATHER_COST).min(MAX_PASS_THREADS);
        // Steps of the golden ratio fall in with no row of a regular array.
        let sample = |number: u32| {
            let share = u64::from(number.wrapping_mul(0x9e37_79b9));
            spheres.get(((share * count as u64) >> 32) as usize).copied().unwrap_or(NO_SPHERE)
        };
        let shown = (0..SAMPLES).step_by(4).map(|first| {
            let four = Spheres4::new([0, 1, 2, 3].map(|lane| sample(first + lane)), frustum.origin);
            frustum.test_spheres(&four).0.count_ones() as usize
        });
        (shown.sum::<usize>() * GATHER_COST * threads < SAMPLES as usize).then(|| {
            sorted(tree.search_larger(frustum.min_radius, |aabb| frustum.overlap(aabb)), count)
        })
    }

    /// Calls `visit` with each slot whose sphere the ray may meet before `limit`, roughly the
    /// nearest first. `visit` returns the new limit.
    pub fn cast(
        &self,
        spheres: &[Vec4],
        ray: &Ray,
        mut limit: f32,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let start = limit;
        let mut visit_hit = |slots: &[u32]| {
            for four in slots.chunks(4) {
                let sphere =
                    |lane: usize| four.get(lane).map_or(NO_SPHERE, |&slot| spheres[slot as usize]);
                set_bits(ray.hits(std::array::from_fn(sphere), limit).into())
                    .for_each(|lane| limit = visit(four[lane as usize]));
            }
            limit
        };
        if let Some(tree) = self.tree() {
            return tree.cast(ray, start, visit_hit);
        }
        let hits_in = |(chunk, spheres): (usize, &[Vec4])| {
            let (first, (fours, rest), mut hits) =
                ((chunk * CHUNK) as u32, spheres.as_chunks::<4>(), Vec::new());
            for (&four, slot) in fours.iter().zip((first..).step_by(4)) {
                hits.extend(set_bits(ray.hits(four, start).into()).map(|lane| slot + lane));
            }
            hits.extend((first + 4 * fours.len() as u32..).take(rest.len()));
            hits
        };
        let mut hits: Vec<u32> =
            spheres.par_chunks(CHUNK).enumerate().flat_map_iter(hits_in).collect();
        hits.sort_by_cached_key(|&slot| {
            ray.entry_into(crate::spatial::Aabb::of_sphere(spheres[slot as usize])).to_bits()
        });
        visit_hit(&hits);
    }
}
