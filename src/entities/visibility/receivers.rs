//! Where the surfaces in view are, as the sun sees them, by their distance from the camera.
//!
//! Shadow maps are fitted to these, and not to the camera's frustum. So a near plane that is very
//! close, or a far one at infinity, costs no resolution and no time.

use super::{
    extent::{Extent, LEVELS, fine_level, footprints, scale_of},
    frustum::Frustum,
    lists::{DrawList, Visible},
    view::View,
};
use crate::{
    Result,
    entities::{
        handles::MeshId,
        storage::{Instances, Item},
        threads::{self, CHUNK},
    },
    mesh::Mesh,
    spatial::{Aabb, Bvh, Polygon, clip_polygon},
};
use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4, Vec4Swizzles};

/// A bounding volume whose radius is under this many texels says well enough where its surface is.
const SMALL_RADIUS: f32 = 64.0;

pub trait Triangles {
    /// A full mesh, and the hierarchy of its triangles, which is built if need be.
    fn mesh(&self, id: MeshId) -> Result<(&Mesh, &Bvh)>;
}

/// Sums up boxes that hold receivers. Each thread fills a clone.
pub trait Summary: Clone + Send {
    /// Whether a large surface is worth cutting into small boxes.
    const IS_DETAILED: bool;

    fn add_at(&mut self, level: usize, extent: Extent);

    /// Most read one level or two, and adding twice is quicker than telling which.
    #[inline(always)]
    fn add(&mut self, extent: Extent) {
        let (first, last) = extent.levels().into_inner();
        self.add_at(first, extent);
        self.add_at(last, extent);
        (first + 1..last).for_each(|level| self.add_at(level, extent));
    }

    fn merge(&mut self, other: Self);
}

/// For each level, one box around all that reads it.
#[derive(Clone)]
struct Bounds {
    levels: [Extent; LEVELS],
    /// Small boxes are first sorted by their distance, which takes one union each and no branch.
    bins: [Extent; LEVELS << Self::BIN_BITS],
}

impl Bounds {
    const BIN_BITS: u32 = 3;
}

impl Summary for Bounds {
    const IS_DETAILED: bool = false;

    fn add_at(&mut self, level: usize, extent: Extent) {
        self.levels[level] = self.levels[level].union(extent);
    }

    #[inline]
    fn add(&mut self, extent: Extent) {
        let bin = &mut self.bins[fine_level(extent.max.w, Self::BIN_BITS)];
        *bin = bin.union(extent);
    }

    fn merge(&mut self, other: Self) {
        other.levels.into_iter().enumerate().for_each(|(level, it)| self.add_at(level, it));
        for bin in other.bins {
            bin.levels().for_each(|level| self.add_at(level, bin));
        }
    }
}

/// What a camera sees. `visible` is culled to `view`.
pub struct Receivers<'a> {
    pub view: &'a View,
    pub visible: &'a Visible,
    pub instances: &'a Instances,
    pub triangles: &'a dyn Triangles,
}

/// The coordinates of an [`Extent`].
#[derive(Clone, Copy)]
pub struct SunSpace {
    /// From a position that is taken from the view's origin.
    pub from_view: Mat4,
    /// The size of a texel of level 0.
    pub texel: f32,
}

impl Receivers<'_> {
    /// For each level, the box around the points that read it.
    pub fn bounds(&self, space: SunSpace) -> Result<[Extent; LEVELS]> {
        let empty = Bounds {
            levels: [Extent::EMPTY; LEVELS],
            bins: [Extent::EMPTY; LEVELS << Bounds::BIN_BITS],
        };
        let levels = self.summarize(space, empty)?.levels;
        Ok(std::array::from_fn(|level| self.within_frustum(space.from_view, level, levels[level])))
    }

    pub fn summarize<S: Summary>(&self, space: SunSpace, empty: S) -> Result<S> {
        let (&Self { visible, instances, triangles, .. }, frustum) = (self, &self.view.frustum());
        let lists = visible.lists.iter().filter(|list| list.receives_shadows());
        let jobs = lists.flat_map(|list| {
            visible.items[list.range.clone()].chunks(CHUNK).map(move |items| (list, items))
        });
        // An item takes a few times as long here as an instance does to cull.
        let (jobs, count): (Vec<_>, _) = (jobs.collect(), 3 * visible.items.len());
        let shares = jobs.chunks(jobs.len().div_ceil(threads::useful_for(count)).max(1));
        let mut results = vec![(empty.clone(), Vec::new()); shares.len()];
        threads::for_each(count, shares.zip(&mut results), |(jobs, (summary, large))| {
            let mut walk = Walk::new(frustum, space, instances, summary);
            for &(list, items) in jobs {
                walk.add_small(list, items, |item| large.push((list, item)));
            }
        });
        let mut all = empty;
        for (mut summary, large) in results {
            let mut walk = Walk::new(frustum, space, instances, &mut summary);
            large.into_iter().try_for_each(|(list, item)| walk.add_large(list, item, triangles))?;
            all.merge(summary);
        }
        Ok(all)
    }

    /// A level's extent, less what lies outside its slice of a perspective view.
    fn within_frustum(&self, to_sun: Mat4, level: usize, extent: Extent) -> Extent {
        let row = to_sun.row(3);
        if extent.is_empty() || row.truncate() == Vec3::ZERO {
            return extent;
        }
        let ([from, to], (eye, edges)) = (footprints(level), self.view.edges());
        let corners = edges.into_iter().flat_map(|edge| {
            let at = |footprint: f32| eye + edge * (footprint / row.dot(edge.extend(0.0)));
            [from.max(extent.min.w), to.min(extent.max.w)].map(|it| to_sun * at(it).extend(1.0))
        });
        let slice = Extent::of_points(corners);
        let [min, max] = [extent.min.max(slice.min), extent.max.min(slice.max)];
        Extent { min: min.with_w(0.0), max: max.with_w(0.0) }
    }
}

/// Breaks receivers into boxes.
struct Walk<'a, S> {
    frustum: &'a Frustum,
    space: SunSpace,
    /// What a length of 1 can change each coordinate by.
    spread: Vec4,
    instances: &'a Instances,
    summary: &'a mut S,
}

impl<'a, S: Summary> Walk<'a, S> {
    fn new(
        frustum: &'a Frustum,
        space: SunSpace,
        instances: &'a Instances,
        summary: &'a mut S,
    ) -> Self {
        let spread = Vec3::ONE.extend(space.from_view.row(3).truncate().length());
        Self { frustum, space, spread, instances, summary }
    }

    fn add_small(&mut self, list: &DrawList, items: &[Item], mut if_large: impl FnMut(Item)) {
        let (spheres, to_sun) = (self.instances.spheres(), self.space.from_view);
        let small =
            if list.is_impostor() { f32::INFINITY } else { SMALL_RADIUS * self.space.texel };
        for &item in items {
            let sphere = spheres[item.slot as usize];
            let centre = to_sun * (Vec3A::from_vec4(sphere) - self.frustum.origin).extend(1.0);
            if sphere.w > small * centre.w.max(1.0) {
                if_large(item);
            } else {
                self.summary.add(Extent::around(centre, self.spread * sphere.w));
            }
        }
    }

    /// A box that reaches far out of view, or from near to far, gives way to those inside it. The
    /// ground under a camera ends as single triangles.
    fn add_large(&mut self, list: &DrawList, item: Item, triangles: &dyn Triangles) -> Result<()> {
        let (mut transform, reach) =
            (self.instances.record(item).transform(), self.instances.prefab(item.slot).reach);
        let (in_world, aabb) = (transform, self.instances.part(item).batch.mesh.aabb);
        transform.translation -= self.frustum.origin;
        let mut is_too_loose = |aabb: Aabb, may_be_large: bool| {
            if !self.frustum.intersects_oriented(aabb, &in_world, reach) {
                return false;
            }
            let extent = self.extent_of_box(aabb, &transform, reach);
            let radius = (extent.max - extent.min).truncate().max_element() / 2.0 - reach;
            let is_tight = radius < SMALL_RADIUS * self.space.texel * extent.min.w
                || (may_be_large
                    && extent.max.w < 2.0 * extent.min.w
                    && self.frustum.contains_oriented(aabb, &in_world));
            if is_tight {
                self.summary.add(extent);
            }
            !is_tight
        };
        if list.key.is_animated() {
            // Its triangles are not where the mesh has them.
            if is_too_loose(aabb, true) {
                self.summary.add(self.extent_of_box(aabb, &transform, reach));
            }
        } else if is_too_loose(aabb, true) {
            let (mesh, tree) = triangles.mesh(list.batch.mesh_id)?;
            for number in tree.search(|aabb| is_too_loose(aabb, !S::IS_DETAILED)) {
                let corner = |index: u32| Vec3A::from(mesh.vertices()[index as usize].position);
                let corners = mesh.triangles()[number as usize].map(corner);
                self.add_triangle(corners.map(|it| transform.transform_point3a(it)), reach);
            }
        }
        Ok(())
    }

    fn extent_of_box(&self, aabb: Aabb, transform: &Affine3A, reach: f32) -> Extent {
        let (to_sun, centre) = (self.space.from_view, transform.transform_point3a(aabb.centre()));
        let half_axis = |axis| transform.matrix3.col(axis) * aabb.half_size()[axis];
        let half_size: Vec4 = (0..3).map(|axis| (to_sun * half_axis(axis).extend(0.0)).abs()).sum();
        Extent::around(to_sun * centre.extend(1.0), half_size + self.spread * reach)
    }

    fn extent_of_polygon(&self, polygon: &Polygon, reach: f32) -> Extent {
        let points = polygon.iter().map(|point| self.space.from_view * point.extend(1.0));
        let (Extent { min, max }, margin) = (Extent::of_points(points), self.spread * reach);
        Extent { min: min - margin, max: max + margin }
    }

    fn add_triangle(&mut self, corners: [Vec3A; 3], reach: f32) {
        let (shown, margin) = (self.frustum.clip_triangle(corners, reach), self.spread.w * reach);
        for level in self.extent_of_polygon(&shown, reach).levels() {
            let ([from, to], row) = (footprints(level), self.space.from_view.row(3));
            let planes = [row - Vec4::W * (from - margin), Vec4::W * (to + margin) - row];
            self.add_polygon(level, clip_polygon(shown.clone(), planes), reach, 0);
        }
    }

    fn add_polygon(&mut self, level: usize, polygon: Polygon, reach: f32, halvings: u32) {
        /// It bounds the time that a grazing orthographic view of a vast ground takes.
        const MAX_HALVINGS: u32 = 8;
        let extent = self.extent_of_polygon(&polygon, reach);
        let radii = (extent.max - extent.min).xy() / 2.0 - reach;
        let is_large = radii.max_element() > SMALL_RADIUS * self.space.texel * scale_of(level);
        if S::IS_DETAILED && is_large && halvings < MAX_HALVINGS {
            let axis = radii.max_position();
            let middle = extent.min[axis].midpoint(extent.max[axis]);
            let plane = self.space.from_view.row(axis) - Vec4::W * middle;
            for side in [plane, -plane] {
                self.add_polygon(level, clip_polygon(polygon.clone(), [side]), reach, halvings + 1);
            }
        } else if !polygon.is_empty() {
            self.summary.add_at(level, extent);
        }
    }
}
