//! Where the surfaces in view are, as the sun sees them, by their distance from the camera.
//!
//! Shadow maps are fitted to these, and not to the camera's frustum. So a near plane that is very
//! close, or a far one at infinity, costs no resolution and no time.

use super::{
    frustum::Frustum,
    lists::{DrawList, Visible},
    view::View,
};
use crate::{
    entities::{
        handles::MeshId,
        storage::{Instances, Item},
        threads::{self, CHUNK},
    },
    mesh::Mesh,
    spatial::{Aabb, Bvh, clip_polygon},
};
use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};
use std::ops::RangeInclusive;

/// Each level covers twice the distance of the one before, so this many span any camera's range.
const LEVELS: usize = 32;
/// A point also reads the next level once it is this share of the way there: see `shadow.glsl`.
const BLEND_START: f32 = 0.75;
/// Small receivers are first sorted into this many bins for each level, as a power of two.
const BIN_BITS: u32 = 3;
/// A bounding volume whose radius is under this many texels says well enough where its surface is.
const SMALL_RADIUS: f32 = 64.0;

/// A box in the sun's coordinates. The fourth is the *footprint*: the largest texel that is fine
/// enough there, in texels of level 0.
#[derive(Clone, Copy)]
pub struct Extent {
    pub min: Vec4,
    pub max: Vec4,
}

impl Extent {
    pub const EMPTY: Self = Self { min: Vec4::MAX, max: Vec4::MIN };

    #[inline]
    fn around(centre: Vec4, half_size: Vec4) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    fn of_points(points: impl IntoIterator<Item = Vec4>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, it| all.union(Self { min: it, max: it }))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Those that its points read.
    fn levels(self) -> RangeInclusive<usize> {
        bin(self.min.w) >> BIN_BITS..=bin(self.max.w / BLEND_START) >> BIN_BITS
    }
}

/// A float's leading bits rise with its logarithm.
#[inline]
fn bin(footprint: f32) -> usize {
    let above_one = (footprint.to_bits() as i32).max(0) - 1f32.to_bits() as i32;
    (above_one >> (f32::MANTISSA_DIGITS - 1 - BIN_BITS)).clamp(0, (LEVELS << BIN_BITS) as i32 - 1)
        as usize
}

/// The footprints of the points that read a level.
fn footprints(level: usize) -> [f32; 2] {
    [BLEND_START, 2.0].map(|share| share * (1u64 << level) as f32)
}

pub trait Triangles {
    /// A full mesh, and the hierarchy of its triangles, which is built if need be.
    fn mesh(&self, id: MeshId) -> Option<(&Mesh, &Bvh)>;
}

pub struct Receivers<'a> {
    view: &'a View,
    frustum: Frustum,
    /// From a position taken from the view's origin to the coordinates of an [`Extent`].
    to_sun: Mat4,
    /// What a length of 1 can change those by.
    spread: Vec4,
    /// The size of a texel of level 0.
    texel: f32,
    levels: [Extent; LEVELS],
}

impl<'a> Receivers<'a> {
    pub fn new(view: &'a View, to_sun: Mat4, texel: f32) -> Self {
        let spread = Vec3::ONE.extend(to_sun.row(3).truncate().length());
        Self {
            view,
            frustum: view.frustum(),
            to_sun,
            spread,
            texel,
            levels: [Extent::EMPTY; LEVELS],
        }
    }

    /// For each level, the box around the points of `visible` that read it.
    pub fn extents(
        mut self,
        visible: &Visible,
        instances: &Instances,
        triangles: &dyn Triangles,
    ) -> [Extent; LEVELS] {
        let lists = visible.lists.iter().filter(|list| list.receives_shadows());
        let jobs = lists.flat_map(|list| {
            visible.items[list.range.clone()].chunks(CHUNK).map(move |items| (list, items))
        });
        let jobs: Vec<_> = jobs.collect();
        // Each share has bins of its own, which many short lists would spend their time clearing.
        let share = jobs.len().div_ceil(threads::useful_for(visible.items.len())).max(1);
        let mut results = vec![Default::default(); jobs.len().div_ceil(share)];
        threads::for_each(
            visible.items.len(),
            jobs.chunks(share).zip(&mut results),
            |(jobs, result)| {
                *result = self.bin_small(jobs, instances.spheres());
            },
        );
        for (bins, large) in results {
            bins.into_iter().filter(|bin: &Extent| !bin.is_empty()).for_each(|bin| self.add(bin));
            large
                .into_iter()
                .for_each(|(list, item)| self.add_large(list, item, instances, triangles));
        }
        std::array::from_fn(|level| self.within_frustum(level))
    }

    /// Sorts the small items into bins, and returns the others too.
    fn bin_small<'b>(
        &self,
        jobs: &[(&'b DrawList, &[Item])],
        spheres: &[Vec4],
    ) -> (Vec<Extent>, Vec<(&'b DrawList, Item)>) {
        let (mut bins, mut large) = (vec![Extent::EMPTY; LEVELS << BIN_BITS], Vec::new());
        for &(list, items) in jobs {
            let small_radius =
                if list.is_impostor() { f32::INFINITY } else { SMALL_RADIUS * self.texel };
            for &item in items {
                let sphere = spheres[item.slot as usize];
                let centre =
                    self.to_sun * (Vec3A::from_vec4(sphere) - self.frustum.origin).extend(1.0);
                if sphere.w > small_radius * centre.w.max(1.0) {
                    large.push((list, item));
                } else {
                    let bin = &mut bins[bin(centre.w)];
                    *bin = bin.union(Extent::around(centre, self.spread * sphere.w));
                }
            }
        }
        (bins, large)
    }

    fn add(&mut self, extent: Extent) {
        self.levels[extent.levels()].iter_mut().for_each(|level| *level = level.union(extent));
    }

    /// A box that reaches far out of view, or from near to far, gives way to those inside it. The
    /// ground under a camera ends as single triangles.
    fn add_large(
        &mut self,
        list: &DrawList,
        item: Item,
        instances: &Instances,
        triangles: &dyn Triangles,
    ) {
        let (transform, reach) =
            (instances.record(item).transform(), instances.prefab(item.slot).reach);
        let translation = transform.translation - self.frustum.origin;
        let mut is_too_loose = |aabb: Aabb| {
            self.frustum.intersects_oriented(aabb, &transform, reach)
                && !self.add_if_tight(aabb, &transform, reach)
        };
        if !is_too_loose(list.batch.mesh.aabb) {
            return;
        }
        let Some((mesh, tree)) = triangles.mesh(list.batch.mesh_id) else { return };
        for number in tree.search(is_too_loose) {
            let corner = |index: u32| Vec3A::from(mesh.vertices()[index as usize].position);
            let corners = mesh.triangles()[number as usize];
            self.add_triangle(
                corners.map(|it| transform.matrix3 * corner(it) + translation),
                reach,
            );
        }
    }

    fn add_if_tight(&mut self, aabb: Aabb, transform: &Affine3A, reach: f32) -> bool {
        let centre =
            transform.matrix3 * aabb.centre() + (transform.translation - self.frustum.origin);
        let half_axis = |axis| transform.matrix3.col(axis) * aabb.half_size()[axis];
        let half_size: Vec4 =
            (0..3).map(|axis| (self.to_sun * half_axis(axis).extend(0.0)).abs()).sum();
        let extent =
            Extent::around(self.to_sun * centre.extend(1.0), half_size + self.spread * reach);
        let is_small =
            half_size.truncate().max_element() < SMALL_RADIUS * self.texel * extent.min.w;
        let is_tight = is_small
            || (extent.max.w < 2.0 * extent.min.w
                && self.frustum.contains_oriented(aabb, transform));
        if is_tight {
            self.add(extent);
        }
        is_tight
    }

    fn add_triangle(&mut self, corners: [Vec3A; 3], reach: f32) {
        let (shown, margin) = (self.frustum.clip_triangle(corners, reach), self.spread * reach);
        let extent_of = |polygon: &[Vec3A]| {
            let points = polygon.iter().map(|point| self.to_sun * point.extend(1.0));
            let Extent { min, max } = Extent::of_points(points);
            Extent { min: min - margin, max: max + margin }
        };
        let row = self.to_sun.row(3);
        for level in extent_of(&shown).levels() {
            let [from, to] = footprints(level);
            let planes = [row - Vec4::W * (from - margin.w), Vec4::W * (to + margin.w) - row];
            let part = extent_of(&clip_polygon(shown.clone(), planes));
            self.levels[level] = self.levels[level].union(part);
        }
    }

    /// A level's extent, less what lies outside its slice of a perspective view.
    fn within_frustum(&self, level: usize) -> Extent {
        let (extent, row) = (self.levels[level], self.to_sun.row(3));
        if extent.is_empty() || row.truncate() == Vec3::ZERO {
            return extent;
        }
        let [from, to] = footprints(level);
        let (eye, edges) = self.view.edges();
        let corners = edges.into_iter().flat_map(|edge| {
            let at = |footprint: f32| eye + edge * (footprint / row.dot(edge.extend(0.0)));
            [from.max(extent.min.w), to.min(extent.max.w)]
                .map(|it| self.to_sun * at(it).extend(1.0))
        });
        let slice = Extent::of_points(corners);
        Extent {
            min: extent.min.max(slice.min).with_w(0.0),
            max: extent.max.min(slice.max).with_w(0.0),
        }
    }
}
