//! A bounding volume hierarchy over spheres, built once and never changed.

use super::ray::Ray;
use crate::{entities::storage::Bounds, parallel};
use glam::{Vec3A, Vec4};

const LEAF_SIZE: usize = 32;
/// Halves with this many spheres are built side by side.
const PARALLEL_FROM: usize = 200_000;

/// Each node halves its slots, so the tree needs no links: node n has the children 2n + 1 and
/// 2n + 2.
pub struct Bvh {
    nodes: Vec<Bounds>,
    slots: Vec<u32>,
}

impl Bvh {
    /// Leaves out the slots that have no sphere.
    pub fn new(spheres: &[Vec4], slots: impl Iterator<Item = u32>) -> Self {
        let with_sphere = |slot: u32| {
            Some((spheres[slot as usize].to_array(), slot)).filter(|item| item.0[3] >= 0.0)
        };
        let mut items: Vec<_> = slots.filter_map(with_sphere).collect();
        sort_into_leaves(&mut items);
        let leaves = items.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut nodes = vec![Bounds { centre: Vec3A::ZERO, half_size: Vec3A::ZERO }; 2 * leaves];
        fit(&mut nodes, 0, &items);
        Self { nodes, slots: items.iter().map(|&(_, slot)| slot).collect() }
    }

    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// Adds the slots of each leaf whose box, and every box around it, `is_wanted`.
    pub fn gather(&self, is_wanted: &impl Fn(Bounds) -> bool, found: &mut Vec<u32>) {
        self.gather_from(0, &self.slots, is_wanted, found);
    }

    fn gather_from(
        &self,
        node: usize,
        slots: &[u32],
        is_wanted: &impl Fn(Bounds) -> bool,
        found: &mut Vec<u32>,
    ) {
        if !is_wanted(self.nodes[node]) {
        } else if slots.len() <= LEAF_SIZE {
            found.extend(slots);
        } else {
            let (first, second) = slots.split_at(slots.len() / 2);
            self.gather_from(2 * node + 1, first, is_wanted, found);
            self.gather_from(2 * node + 2, second, is_wanted, found);
        }
    }

    /// Calls `visit` with the slots of each leaf that the ray enters before `limit`, roughly the
    /// nearest first. `visit` returns the new limit, as does this.
    pub fn cast(&self, ray: &Ray, limit: f32, visit: &mut impl FnMut(&[u32], f32) -> f32) -> f32 {
        let entry = ray.entry_into(self.nodes[0]);
        self.cast_from((0, &self.slots, entry), ray, limit, visit)
    }

    fn cast_from(
        &self,
        (node, slots, entry): (usize, &[u32], f32),
        ray: &Ray,
        limit: f32,
        visit: &mut impl FnMut(&[u32], f32) -> f32,
    ) -> f32 {
        if entry > limit || entry == f32::INFINITY {
            return limit;
        } else if slots.len() <= LEAF_SIZE {
            return visit(slots, limit);
        }
        let (first, second) = slots.split_at(slots.len() / 2);
        let [a, b] = [(2 * node + 1, first), (2 * node + 2, second)]
            .map(|(child, slots)| (child, slots, ray.entry_into(self.nodes[child])));
        let (near, far) = if a.2 <= b.2 { (a, b) } else { (b, a) };
        let limit = self.cast_from(near, ray, limit, visit);
        self.cast_from(far, ray, limit, visit)
    }
}

type Item = ([f32; 4], u32);

/// Splits at the median of the widest axis. The radius counts as an axis, so that a few huge
/// spheres do not swell the boxes of all the small ones.
fn sort_into_leaves(items: &mut [Item]) {
    if items.len() <= LEAF_SIZE {
        return;
    }
    let widen = |(least, most): (Vec4, Vec4), item: &Item| {
        (least.min(item.0.into()), most.max(item.0.into()))
    };
    let (least, most) = items.iter().fold((Vec4::MAX, Vec4::MIN), widen);
    let (axis, middle) = ((most - least).max_position(), items.len() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (first, second) = items.split_at_mut(middle);
    if middle < PARALLEL_FROM {
        sort_into_leaves(first);
        return sort_into_leaves(second);
    }
    parallel::map([first, second].into_iter(), sort_into_leaves);
}

/// Fills in the node's box, and returns its corners.
fn fit(nodes: &mut [Bounds], node: usize, items: &[Item]) -> (Vec3A, Vec3A) {
    let join = |a: (Vec3A, Vec3A), b: (Vec3A, Vec3A)| (a.0.min(b.0), a.1.max(b.1));
    let (least, most) = if items.len() <= LEAF_SIZE {
        let corners = |&([x, y, z, radius], _): &Item| {
            (Vec3A::new(x, y, z) - radius, Vec3A::new(x, y, z) + radius)
        };
        items.iter().map(corners).reduce(join).unwrap_or_default()
    } else {
        let (first, second) = items.split_at(items.len() / 2);
        join(fit(nodes, 2 * node + 1, first), fit(nodes, 2 * node + 2, second))
    };
    nodes[node] = Bounds { centre: least.midpoint(most), half_size: (most - least) / 2.0 };
    (least, most)
}
