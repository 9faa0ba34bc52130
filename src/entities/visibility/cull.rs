//! Tests instances against a view, and gives each that shows its level of detail.

use super::{frustum::Frustum, index::set_bits, view::View};
use crate::{
    entities::storage::{Batch, Instances, Item, Prefab, PrefabId},
    mesh::lod::DEFAULT_PIXEL_ERROR,
    spatial::{NO_SPHERE, Spheres4},
};
use glam::{Vec3A, Vec4};

/// What the items of one list have in common. Lists are drawn in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListKey {
    /// When the mesh and the material were added.
    pub ranks: [u32; 2],
    pub mirrored: bool,
    pub highlighted: bool,
    /// That of the impostor's pictures, or 0 for a mesh.
    pub impostor_side: u8,
    /// A mesh's level, or the number of the compound that an impostor shows.
    pub level: u32,
}

impl ListKey {
    #[inline]
    fn new(batch: &Batch, prefab: &Prefab, mirrored: bool, level: u32) -> Self {
        let (ranks, highlighted) =
            ([batch.mesh.rank, batch.material.rank], prefab.key.flags.highlighted);
        Self { ranks, mirrored, highlighted, impostor_side: 0, level }
    }
}

/// Items of one list that come from one chunk of slots.
pub struct Run {
    pub key: ListKey,
    /// Those of its first item.
    pub prefab: PrefabId,
    pub part: u32,
    pub start: u32,
    pub count: u32,
    /// Some are parts of an instance, and so have no record of their own.
    pub has_parts: bool,
}

/// What shows of one chunk of slots.
#[derive(Default)]
pub struct Chunk {
    pub runs: Vec<Run>,
    /// Run by run.
    pub items: Vec<Item>,
    pub unmeasured: Vec<PrefabId>,
    pub full_detail_triangles: u64,
}

/// Sorts items into runs, each in the order in which they came.
struct Sorter {
    chunk: Chunk,
    run_of_item: Vec<u32>,
    /// A direct-mapped cache of the runs. A key that has been evicted starts another run.
    recent: [u32; 256],
}

impl Sorter {
    #[inline(always)]
    fn push(&mut self, key: ListKey, prefab: PrefabId, item: Item) {
        let ListKey { ranks: [mesh, material], level, .. } = key;
        let small = level << 2
            ^ (u32::from(key.impostor_side) * 7
                + u32::from(key.mirrored) * 2
                + u32::from(key.highlighted));
        let hash = (mesh.wrapping_mul(31).wrapping_add(material).wrapping_mul(0x9e37_79b9) >> 24)
            .wrapping_add(small);
        let (recent, runs) = (&mut self.recent[hash as usize % 256], &mut self.chunk.runs);
        if runs.get(*recent as usize).is_none_or(|run| run.key != key) {
            *recent = runs.len() as u32;
            let part = if item.part == Item::WHOLE { 0 } else { item.part };
            runs.push(Run { key, prefab, part, start: 0, count: 0, has_parts: false });
        }
        let run = &mut runs[*recent as usize];
        (run.count, run.has_parts) = (run.count + 1, run.has_parts | (item.part != Item::WHOLE));
        self.chunk.items.push(item);
        self.run_of_item.push(*recent);
    }

    fn finish(self) -> Chunk {
        let Self { mut chunk, run_of_item, .. } = self;
        if chunk.runs.len() > 1 {
            let (mut end, mut items) = (0, vec![Item::default(); chunk.items.len()]);
            for run in &mut chunk.runs {
                end += run.count;
                run.start = end;
            }
            for (&item, &run) in chunk.items.iter().zip(&run_of_item).rev() {
                let start = &mut chunk.runs[run as usize].start;
                *start -= 1;
                items[*start as usize] = item;
            }
            chunk.items = items;
        }
        chunk
    }
}

pub struct Culler<'a> {
    pub frustum: Frustum,
    instances: &'a Instances,
    layers: u32,
    /// Gives clip w, and how fast that grows with distance.
    w_row: (Vec4, f32),
    /// The length that `lod_error` pixels are where clip w is 1.
    error_per_w: f32,
    /// In radii. Where less than this is allowed, an impostor would be too large for a point.
    min_impostor_error: f32,
}

impl<'a> Culler<'a> {
    pub fn new(instances: &'a Instances, view: &View) -> Self {
        let w_row = view.view_projection.row(3);
        Self {
            frustum: view.frustum(),
            instances,
            layers: view.layers,
            w_row: (w_row, w_row.truncate().length()),
            error_per_w: view.lod_error / view.pixels_per_unit(),
            min_impostor_error: view.lod_error / view.max_impostor_radius,
        }
    }

    /// Culls so many slots, which `slot_at` gives in order.
    pub fn cull(&self, count: usize, slot_at: impl Fn(usize) -> u32) -> Chunk {
        let mut sorter = Sorter {
            chunk: Chunk::default(),
            run_of_item: Vec::with_capacity(count),
            recent: [u32::MAX; 256],
        };
        sorter.chunk.items.reserve(count);
        let all = self.instances.spheres();
        for first in (0..count).step_by(4) {
            let sphere =
                |index: usize| if index < count { all[slot_at(index) as usize] } else { NO_SPHERE };
            let spheres = Spheres4::new(
                [sphere(first), sphere(first + 1), sphere(first + 2), sphere(first + 3)],
                self.frustum.origin,
            );
            let (shown, cut) = self.frustum.test_spheres(&spheres);
            if shown == 0 {
                continue;
            }
            // The radius on screen is greatest where the sphere is nearest.
            let nearest = spheres.dot(self.w_row.0).abs() - spheres.radius * self.w_row.1;
            let (errors, radii) =
                ((nearest * self.error_per_w).to_array(), spheres.radius.to_array());
            for lane in set_bits(shown.into()).map(|lane| lane as usize % 4) {
                self.classify(
                    slot_at(first + lane),
                    (errors[lane], radii[lane]),
                    cut >> lane & 1 == 1,
                    &mut sorter,
                );
            }
        }
        sorter.finish()
    }

    /// `error` is the length that a stand-in may stray by at this instance.
    #[inline(always)]
    fn classify(&self, slot: u32, (error, radius): (f32, f32), is_cut: bool, sorter: &mut Sorter) {
        let (state, whole) = (self.instances.state(slot), Item { slot, part: Item::WHOLE });
        let prefab = &self.instances.prefabs[state.prefab()];
        let transform = || self.instances.record(whole).transform();
        if prefab.key.flags.layers & self.layers == 0
            || (is_cut
                && !self.frustum.intersects_oriented(prefab.aabb, &transform(), prefab.reach))
        {
            return;
        }
        let (batch, radius) = (&prefab.parts[0].batch, radius - prefab.reach);
        let allowed = error / radius;
        let key = if allowed * prefab.impostor.max_radius > DEFAULT_PIXEL_ERROR
            && allowed > self.min_impostor_error
        {
            if !prefab.impostor.is_measured
                && sorter.chunk.unmeasured.last() != Some(&state.prefab())
            {
                sorter.chunk.unmeasured.push(state.prefab());
            }
            let key = ListKey::new(batch, prefab, state.is_mirrored(), prefab.compound_number());
            ListKey { impostor_side: prefab.impostor.side, ..key }
        } else if prefab.parts.len() == 1 {
            let level = if batch.material.is_drawn_as_given() {
                0
            } else {
                batch.mesh.level_within(allowed)
            };
            ListKey::new(batch, prefab, state.is_mirrored(), level as u32)
        } else {
            return self.classify_parts(slot, radius / prefab.sphere.w, is_cut, sorter);
        };
        sorter.chunk.full_detail_triangles += prefab.triangles as u64;
        sorter.push(key, state.prefab(), whole);
    }

    /// An instance that is too large for an impostor is culled and given levels part by part.
    #[inline(never)]
    fn classify_parts(&self, slot: u32, scale: f32, is_cut: bool, sorter: &mut Sorter) {
        let (state, prefab) = (self.instances.state(slot), self.instances.prefab(slot));
        let transform = self.instances.record(Item { slot, part: Item::WHOLE }).transform();
        for (part, number) in prefab.parts.iter().zip(0..) {
            let mesh = &part.batch.mesh;
            if is_cut
                && !self.frustum.intersects_oriented(
                    mesh.aabb,
                    &(transform * part.transform),
                    prefab.reach,
                )
            {
                continue;
            }
            let centre = transform.matrix3 * Vec3A::from_vec4(part.sphere)
                + (transform.translation - self.frustum.origin);
            let radius = part.sphere.w * scale;
            let nearest =
                self.w_row.0.dot(centre.extend(1.0)).abs() - (radius + prefab.reach) * self.w_row.1;
            let level = mesh.level_within(nearest * self.error_per_w / radius) as u32;
            let key =
                ListKey::new(&part.batch, prefab, state.is_mirrored() != part.mirrored, level);
            sorter.chunk.full_detail_triangles += mesh.triangles[0] as u64;
            sorter.push(key, state.prefab(), Item { slot, part: number });
        }
    }
}
