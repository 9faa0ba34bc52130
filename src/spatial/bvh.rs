//! A bounding volume hierarchy over a slice of spheres, which it names by their indices. It is
//! built on all cores. One sphere can then be updated at a cost that grows only with its height.

use super::{aabb::Aabb, ray::Ray};
use glam::Vec4;
use slab::Slab;
use smallvec::SmallVec;

/// A build makes leaves up to this large. One that grows to twice this is split.
const LEAF_SIZE: usize = 24;
/// Sorting fewer spheres than this takes less time than waking a thread.
const MIN_PARALLEL: usize = 16_384;
const NONE: u32 = u32::MAX;

/// How much of a box lies in the region that is searched.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlap {
    None,
    Partial,
    /// What is within it needs no test.
    Whole,
}

/// A sphere and its index.
type Item = ([f32; 4], u32);

/// The box around some spheres, and the greatest of their radii.
#[derive(Clone, Copy, PartialEq)]
struct Bounds {
    aabb: Aabb,
    max_radius: f32,
}

impl Bounds {
    const EMPTY: Self = Self { aabb: Aabb::EMPTY, max_radius: 0.0 };

    fn of(spheres: impl IntoIterator<Item = Vec4>) -> Self {
        let of_one = |sphere| Self { aabb: Aabb::of_sphere(sphere), max_radius: sphere.w };
        spheres.into_iter().map(of_one).fold(Self::EMPTY, Self::union)
    }

    fn union(self, other: Self) -> Self {
        Self {
            aabb: self.aabb.union(other.aabb),
            max_radius: self.max_radius.max(other.max_radius),
        }
    }

    fn contains(self, sphere: Vec4) -> bool {
        self.aabb.contains(Aabb::of_sphere(sphere)) && sphere.w <= self.max_radius
    }
}

struct Node {
    bounds: Bounds,
    parent: u32,
    height: u32,
    content: Content,
}

enum Content {
    Leaf(Vec<u32>),
    Branch([u32; 2]),
}

pub struct Bvh {
    nodes: Slab<Node>,
    root: u32,
    /// The leaf that holds each sphere, by the sphere's index.
    leaves: Vec<u32>,
}

/// A sphere with a negative radius is left out, and so is one that has overflowed to NaN.
fn is_present(sphere: Vec4) -> bool {
    sphere.w >= 0.0 && !sphere.is_nan()
}

impl Bvh {
    pub fn new(spheres: &[Vec4]) -> Self {
        let present = spheres.iter().zip(0..).filter(|&(&sphere, _)| is_present(sphere));
        let mut items = Vec::with_capacity(spheres.len());
        items.extend(present.map(|(sphere, index)| (sphere.to_array(), index)));
        sort_into_leaves(&mut items);
        let mut tree = Self { nodes: Slab::new(), root: NONE, leaves: vec![NONE; spheres.len()] };
        tree.root = tree.add_subtree(&items);
        tree
    }

    /// Call for each sphere that has changed, appeared or gone.
    pub fn update(&mut self, index: u32, spheres: &[Vec4]) {
        self.leaves.resize(spheres.len(), NONE);
        let (sphere, leaf) = (spheres[index as usize], self.leaves[index as usize]);
        if leaf != NONE {
            if is_present(sphere) && self.node(leaf).bounds.contains(sphere) {
                return;
            }
            self.remove(index, leaf, spheres);
        }
        if is_present(sphere) {
            self.insert(index, spheres);
        }
    }

    /// The indices in each leaf whose box `is_wanted`, as are the boxes of all its ancestors.
    pub fn search(&self, mut is_wanted: impl FnMut(Aabb) -> bool) -> Vec<u32> {
        self.search_larger(
            0.0,
            |aabb| if is_wanted(aabb) { Overlap::Partial } else { Overlap::None },
        )
    }

    /// The indices in each leaf that overlaps a region, and has a sphere of at least this radius.
    pub fn search_larger(
        &self,
        min_radius: f32,
        mut overlap_of: impl FnMut(Aabb) -> Overlap,
    ) -> Vec<u32> {
        let mut stack = SmallVec::<[_; 32]>::from_elem((self.root, Overlap::Partial), 1);
        let mut found = Vec::new();
        while let Some((id, parent_overlap)) = stack.pop() {
            let Node { bounds, content, .. } = self.node(id);
            let overlap = match parent_overlap {
                _ if bounds.max_radius < min_radius => Overlap::None,
                Overlap::Whole => Overlap::Whole,
                _ => overlap_of(bounds.aabb),
            };
            match content {
                _ if overlap == Overlap::None => {}
                Content::Leaf(indices) => found.extend(indices),
                Content::Branch(children) => stack.extend(children.map(|it| (it, overlap))),
            }
        }
        found
    }

    /// Calls `visit` with the indices in each leaf that the ray enters before `limit`, roughly the
    /// nearest first. `visit` returns the new limit.
    pub fn cast(&self, ray: &Ray, mut limit: f32, mut visit: impl FnMut(&[u32]) -> f32) {
        let entered = |id: u32| (id, ray.entry_into(self.node(id).bounds.aabb));
        let mut stack = SmallVec::<[_; 32]>::from_elem(entered(self.root), 1);
        while let Some((id, entry)) = stack.pop() {
            match &self.node(id).content {
                _ if entry > limit || entry == f32::INFINITY => {}
                Content::Leaf(indices) => limit = visit(indices),
                Content::Branch(children) => {
                    let [a, b] = children.map(entered);
                    stack.extend(if a.1 <= b.1 { [b, a] } else { [a, b] });
                }
            }
        }
    }

    fn node(&self, id: u32) -> &Node {
        &self.nodes[id as usize]
    }

    fn node_mut(&mut self, id: u32) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    /// `items` are in the order that [`sort_into_leaves`] gives.
    fn add_subtree(&mut self, items: &[Item]) -> u32 {
        let node = |bounds, content| Node { bounds, parent: NONE, height: 0, content };
        if items.len() <= LEAF_SIZE {
            let bounds = Bounds::of(items.iter().map(|item| item.0.into()));
            let indices = items.iter().map(|item| item.1).collect();
            let id = self.nodes.insert(node(bounds, Content::Leaf(indices))) as u32;
            items.iter().for_each(|item| self.leaves[item.1 as usize] = id);
            return id;
        }
        let (first, second) = items.split_at(items.len() / 2);
        let children = [self.add_subtree(first), self.add_subtree(second)];
        let id = self.nodes.insert(node(Bounds::EMPTY, Content::Branch(children))) as u32;
        self.set_children(id, children);
        id
    }

    fn set_children(&mut self, id: u32, children: [u32; 2]) {
        children.into_iter().for_each(|child| self.node_mut(child).parent = id);
        let [a, b] = children.map(|child| self.node(child));
        let (bounds, height) = (a.bounds.union(b.bounds), 1 + a.height.max(b.height));
        let node = self.node_mut(id);
        (node.bounds, node.height, node.content) = (bounds, height, Content::Branch(children));
    }

    /// Descends into the child whose box the sphere would enlarge less. In a tie it takes the
    /// smaller.
    fn insert(&mut self, index: u32, spheres: &[Vec4]) {
        let (bounds, mut id) = (Bounds::of([spheres[index as usize]]), self.root);
        while let Content::Branch([a, b]) = self.node(id).content {
            let cost = |child: u32| {
                let before = self.node(child).bounds.aabb;
                let [before, after] =
                    [before, before.union(bounds.aabb)].map(|it| it.half_size().element_sum());
                (after - before, before)
            };
            id = if cost(a) <= cost(b) { a } else { b };
        }
        self.leaves[index as usize] = id;
        let Node { bounds: leaf_bounds, content: Content::Leaf(indices), .. } = self.node_mut(id)
        else {
            unreachable!("the descent ends at a leaf")
        };
        indices.push(index);
        *leaf_bounds = leaf_bounds.union(bounds);
        if indices.len() >= 2 * LEAF_SIZE {
            let item = |&index: &u32| (spheres[index as usize].to_array(), index);
            let mut items: Vec<_> = indices.iter().map(item).collect();
            sort_into_leaves(&mut items);
            let halves = self.add_subtree(&items);
            self.replace(id, halves);
            id = halves;
        }
        self.refit_above(id);
    }

    fn remove(&mut self, index: u32, mut id: u32, spheres: &[Vec4]) {
        self.leaves[index as usize] = NONE;
        let Node { bounds, parent, content: Content::Leaf(indices), .. } = self.node_mut(id) else {
            unreachable!("only leaves hold spheres")
        };
        indices.retain(|&other| other != index);
        // Others may have changed too, and not been updated yet. They are checked when they are.
        let remaining = indices.iter().map(|&other| spheres[other as usize]);
        *bounds = Bounds::of(remaining.filter(|&sphere| is_present(sphere)));
        if let Some(parent) = Some(*parent).filter(|&parent| parent != NONE && indices.is_empty())
            && let Content::Branch([a, b]) = self.node(parent).content
        {
            self.nodes.remove(id as usize);
            id = if a == id { b } else { a };
            self.replace(parent, id);
        }
        self.refit_above(id);
    }

    /// Puts `new` where `old` was, and frees `old`.
    fn replace(&mut self, old: u32, new: u32) {
        let parent = self.nodes.remove(old as usize).parent;
        self.node_mut(new).parent = parent;
        match self.nodes.get_mut(parent as usize).map(|parent| &mut parent.content) {
            Some(Content::Branch(children)) => children[usize::from(children[1] == old)] = new,
            _ => self.root = new,
        }
    }

    /// Refits the ancestors of `id`. It also rebalances them by rotations, so that a world which
    /// grows in one direction does not turn the tree into a list.
    fn refit_above(&mut self, mut id: u32) {
        while self.node(id).parent != NONE {
            id = self.node(id).parent;
            let (before, [mut short, tall]) = (self.node(id), self.children_by_height(id));
            let before = (before.bounds, before.height);
            if self.node(tall).height > self.node(short).height + 1 {
                let [lower, higher] = self.children_by_height(tall);
                self.set_children(tall, [short, lower]);
                short = higher;
            }
            self.set_children(id, [short, tall]);
            if before == (self.node(id).bounds, self.node(id).height) {
                break;
            }
        }
    }

    fn children_by_height(&self, id: u32) -> [u32; 2] {
        let Content::Branch([a, b]) = self.node(id).content else {
            unreachable!("a node that has a height is a branch")
        };
        if self.node(a).height <= self.node(b).height { [a, b] } else { [b, a] }
    }
}

/// Splits at the median of the widest axis. The radius counts as an axis, so that a few huge
/// spheres do not swell the boxes of all the small ones.
fn sort_into_leaves(items: &mut [Item]) {
    if items.len() <= LEAF_SIZE {
        return;
    }
    let widen =
        |(min, max): (Vec4, Vec4), item: &Item| (min.min(item.0.into()), max.max(item.0.into()));
    let (min, max) = items.iter().fold((Vec4::MAX, Vec4::MIN), widen);
    let (axis, middle) = ((max - min).max_position(), items.len() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (first, second) = items.split_at_mut(middle);
    if middle < MIN_PARALLEL {
        [first, second].into_iter().for_each(sort_into_leaves);
    } else {
        rayon::join(|| sort_into_leaves(first), || sort_into_leaves(second));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spatial::NO_SPHERE;

    #[test]
    fn a_world_that_streams_in_one_direction_stays_shallow_small_and_searchable() {
        let (mut random, mut spheres) = (fastrand::Rng::with_seed(1), vec![NO_SPHERE; 5000]);
        let mut tree = Bvh::new(&spheres);
        for step in 0..60_000u32 {
            let (index, x) = (step % 5000, step as f32 / 10.0);
            spheres[index as usize] = match random.u32(..20) {
                0 => NO_SPHERE,
                _ => Vec4::new(x, 0.0, 40.0 * random.f32(), random.f32()),
            };
            tree.update(index, &spheres);
            if step % 500 == 0 {
                let wanted = Aabb::of_sphere(Vec4::new(x - 500.0 * random.f32(), 0.0, 20.0, 15.0));
                let found = tree.search(|aabb| aabb.overlaps(wanted));
                for (&sphere, index) in spheres.iter().zip(0..) {
                    assert!(!Aabb::of_sphere(sphere).overlaps(wanted) || found.contains(&index));
                }
                assert!(found.len() < 1200, "{}", found.len());
            }
        }
        assert!(tree.node(tree.root).height < 14 && tree.nodes.len() < 600);
    }
}
