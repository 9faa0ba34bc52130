//! The entities that could share a draw. Each has a slot, and the slots are in spawn order.

use super::{
    edit_log::EditLog,
    record::{MeshBounds, Record},
};
use crate::entities::handles::{MaterialId, MeshId};
use glam::{Affine3A, Vec3A, Vec4};
use slotmap::DefaultKey;
use std::{collections::TryReserveError, num::NonZeroU32};

/// It is outside every view.
pub const NO_SPHERE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::NEG_INFINITY);
/// It is in every view, and sums of its size stay finite.
const EVERYWHERE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::MAX / 8.0);
/// Visiting this many spheres takes about as long as walking a tree of them.
pub const FEW_SPHERES: usize = 256;

/// What a batch's entities have in common.
#[derive(Clone, Copy, Debug)]
pub struct BatchKey {
    pub mesh: MeshId,
    pub material: MaterialId,
    pub mirrored: bool,
    /// When the mesh and the material were added, which orders the draws.
    pub rank: [u64; 2],
    pub bounds: MeshBounds,
    /// Equal for meshes with the same vertices and triangles.
    pub content_hash: u64,
    /// That of the material's vertex hook, if it has one.
    pub reach: Option<f32>,
    pub blended: bool,
    pub raw: bool,
}

impl BatchKey {
    /// Batches are drawn in this order, and no two have the same.
    pub fn order(&self) -> ([u64; 2], bool) {
        (self.rank, self.mirrored)
    }

    pub fn most_in_a_draw(&self, limit: NonZeroU32) -> usize {
        if self.blended || self.raw { 1 } else { limit.get() as usize }
    }
}

#[derive(Clone, Copy)]
pub struct Member {
    /// Its entity's handle, less the number of the world.
    pub entity: DefaultKey,
    /// Its place in the spawn order.
    pub serial: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Visible,
    Hidden,
    /// Removed, but still holding its slot until the batch is compacted.
    Removed,
}

pub struct Batch {
    pub key: BatchKey,
    // One of each of these four for every slot.
    members: Vec<Member>,
    records: Vec<Record>,
    visibility: Vec<Visibility>,
    /// Apart from the records, since culling reads nothing else of most entities. `NO_SPHERE` unless
    /// visible.
    spheres: Vec<Vec4>,
    /// The users' own. It ends at the last that has ever been other than zero.
    data: Vec<Vec4>,
    removed: usize,
    out_of_order: bool,
    log: EditLog,
}

impl Batch {
    pub fn new(key: BatchKey) -> Self {
        Self {
            key,
            members: Vec::new(),
            records: Vec::new(),
            visibility: Vec::new(),
            spheres: Vec::new(),
            data: Vec::new(),
            removed: 0,
            out_of_order: false,
            log: EditLog::default(),
        }
    }

    pub fn entity_count(&self) -> usize {
        self.members.len() - self.removed
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn spheres(&self) -> &[Vec4] {
        &self.spheres
    }

    pub fn data(&self, slot: usize) -> Vec4 {
        self.data.get(slot).copied().unwrap_or_default()
    }

    /// Appends the record, and its data if a vertex hook reads that, in `words` words.
    pub fn append_words(&self, slot: usize, words: usize, to: &mut Vec<u32>) {
        let end = to.len() + words;
        to.extend(bytemuck::cast_ref::<Record, [u32; 13]>(&self.records[slot]));
        if self.key.reach.is_some() {
            to.extend(self.data(slot).to_array().map(f32::to_bits));
        }
        to.resize(end, 0);
    }

    /// How many words hold all that the shaders read of an entity.
    pub fn record_words(&self) -> usize {
        (size_of::<Record>() + self.key.reach.map_or(0, |_| size_of::<Vec4>())) / 4
    }

    pub fn member(&self, slot: usize) -> Member {
        self.members[slot]
    }

    pub fn visibility(&self, slot: usize) -> Visibility {
        self.visibility[slot]
    }

    pub fn log(&self) -> &EditLog {
        &self.log
    }

    /// A sphere around all that is visible. That of a large batch is not worth refitting after each
    /// edit, since it has a tree of its own.
    pub fn enclosing_sphere(&self) -> Vec4 {
        if self.spheres.len() > FEW_SPHERES || self.key.raw {
            return EVERYWHERE;
        }
        let visible = || self.spheres.iter().filter(|sphere| sphere.w != NO_SPHERE.w);
        let centres = || visible().map(|&sphere| Vec3A::from_vec4(sphere));
        let centre =
            centres().fold(Vec3A::MAX, Vec3A::min).midpoint(centres().fold(Vec3A::MIN, Vec3A::max));
        let reaches = centres().zip(visible()).map(|(its, sphere)| its.distance(centre) + sphere.w);
        let radius = reaches.fold(NO_SPHERE.w, f32::max) * (1.0 + 1e-6);
        if radius < EVERYWHERE.w && centre.is_finite() { centre.extend(radius) } else { EVERYWHERE }
    }

    /// Makes sure that one more member can be added without allocating much.
    pub fn reserve(&mut self) -> Result<(), TryReserveError> {
        self.members.try_reserve(1)?;
        self.records.try_reserve(1)?;
        self.visibility.try_reserve(1)?;
        self.spheres.try_reserve(1)
    }

    /// Returns the new member's slot.
    pub fn add(&mut self, member: Member, record: Record, visibility: Visibility) -> usize {
        let is_latest = self.members.last().is_none_or(|last| last.serial < member.serial);
        // One that comes back from another batch takes its old slot, which spares a sort.
        let find_old_slot =
            || self.members.binary_search_by_key(&member.serial, |other| other.serial).ok();
        let slot = if let Some(slot) = (!is_latest).then(find_old_slot).flatten() {
            (self.records[slot], self.removed) = (record, self.removed - 1);
            slot
        } else {
            self.out_of_order |= !is_latest;
            self.members.push(member);
            self.records.push(record);
            self.visibility.push(visibility);
            self.spheres.push(NO_SPHERE);
            self.members.len() - 1
        };
        self.store_visibility(slot, visibility);
        slot
    }

    #[inline]
    pub fn set_transform(&mut self, slot: usize, transform: &Affine3A) {
        if self.records[slot].set_transform(transform) {
            if self.spheres[slot].w != NO_SPHERE.w {
                self.spheres[slot] =
                    self.key.bounds.sphere(transform, self.key.reach.unwrap_or(0.0));
            }
            self.log.push(slot, self.records.len());
        }
    }

    pub fn set_color(&mut self, slot: usize, color: [u8; 4]) {
        if self.records[slot].set_color(color) {
            self.log.push(slot, self.records.len());
        }
    }

    pub fn set_data(&mut self, slot: usize, data: Vec4) {
        if self.data(slot) != data {
            self.data.resize(self.data.len().max(slot + 1), Vec4::ZERO);
            self.data[slot] = data;
            self.log.push(slot, self.records.len());
        }
    }

    pub fn set_visibility(&mut self, slot: usize, visibility: Visibility) {
        if self.visibility[slot] != visibility {
            self.removed += usize::from(visibility == Visibility::Removed);
            self.store_visibility(slot, visibility);
        }
    }

    fn store_visibility(&mut self, slot: usize, visibility: Visibility) {
        self.visibility[slot] = visibility;
        self.spheres[slot] = match visibility {
            Visibility::Visible => self
                .key
                .bounds
                .sphere(&self.records[slot].transform(), self.key.reach.unwrap_or(0.0)),
            _ => NO_SPHERE,
        };
        self.log.push(slot, self.records.len());
    }

    /// Restores the spawn order and drops the removed, if either is due. Tells `moved` each
    /// member's new slot.
    pub fn compact(&mut self, mut moved: impl FnMut(Member, usize)) {
        if !self.out_of_order && self.removed <= self.members.len() / 2 {
            return;
        }
        let mut kept: Vec<_> = (0..self.members.len())
            .filter(|&slot| self.visibility[slot] != Visibility::Removed)
            .collect();
        kept.sort_by_key(|&slot| self.members[slot].serial);
        fn keep<T: Copy>(values: &mut Vec<T>, slots: &[usize]) {
            *values = slots.iter().map(|&slot| values[slot]).collect();
        }
        if !self.data.is_empty() {
            self.data = kept.iter().map(|&slot| self.data(slot)).collect();
        }
        keep(&mut self.members, &kept);
        keep(&mut self.records, &kept);
        keep(&mut self.visibility, &kept);
        keep(&mut self.spheres, &kept);
        self.members.iter().enumerate().for_each(|(slot, &member)| moved(member, slot));
        (self.removed, self.out_of_order) = (0, false);
        self.log.reset();
    }
}
