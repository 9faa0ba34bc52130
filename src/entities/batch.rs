//! The entities that could share a draw, and the packed records of those that show.
//!
//! `packed` mirrors the group's instance buffer, so comparing against it finds what to upload.

use super::{
    EntityId, MaterialId, MeshId,
    frustum::{Bounds, Frustum},
};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3A, Vec4};
use std::{collections::TryReserveError, ops::Range};

/// One entity as `shaders/entities/entity.vert` reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// Each axis of the transform, followed by one part of the translation.
    axes: [[f32; 4]; 3],
    color: u32,
}

impl Record {
    pub fn new(transform: &Affine3A, color: [u8; 3]) -> Self {
        let mut record = Self::zeroed();
        record.set_transform(transform);
        record.set_color(color);
        record
    }

    pub fn set_transform(&mut self, Affine3A { matrix3, translation }: &Affine3A) {
        self.axes = [0, 1, 2].map(|axis| matrix3.col(axis).extend(translation[axis]).to_array());
    }

    pub fn set_color(&mut self, [red, green, blue]: [u8; 3]) {
        self.color = u32::from_le_bytes([red, green, blue, 0]);
    }

    pub fn transform(&self) -> Affine3A {
        let [x, y, z] = self.axes.map(|axis| Vec3A::from_vec4(Vec4::from(axis)));
        Affine3A::from_cols(x, y, z, Vec3A::from(self.axes.map(|axis| axis[3])))
    }

    pub fn color(&self) -> [u8; 3] {
        let [color @ .., _] = self.color.to_le_bytes();
        color
    }

    /// A box around `bounds` once it is transformed, however it is turned, scaled or sheared.
    pub fn place(&self, bounds: Bounds) -> Bounds {
        let transform = self.transform();
        Bounds {
            centre: transform.transform_point3a(bounds.centre),
            half_size: transform.matrix3.abs() * bounds.half_size,
        }
    }

    fn equals(&self, other: &Self) -> bool {
        let words = |record| bytemuck::cast_ref::<Self, [u32; 13]>(record);
        words(self).iter().zip(words(other)).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
    }
}

/// What a group's entities have in common.
#[derive(Clone, Copy, Debug)]
pub struct BatchKey {
    pub mesh: MeshId,
    pub material: MaterialId,
    pub mirrored: bool,
    /// When the mesh and the material were added, which orders the draws.
    pub rank: [u64; 2],
    pub bounds: Bounds,
    /// Equal for meshes with the same vertices and triangles.
    pub content_hash: u64,
    /// Some vertex of the mesh is not white.
    pub has_vertex_colors: bool,
    pub blended: bool,
    pub raw: bool,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub id: EntityId,
    /// Its place in the spawn order.
    pub serial: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Visible,
    Hidden,
    /// Removed, but still holding its index until the group is tidied.
    Removed,
}

/// The slot of a member that is not drawn.
const NO_SLOT: u32 = u32::MAX;
/// The slot of a member that is to be drawn, until `repack` has found it one.
const SLOT_DUE: u32 = u32::MAX - 1;
/// Sending this many unchanged records costs less than starting another upload.
const WIDEST_GAP_UPLOADED: usize = 4;

pub struct Batch {
    pub key: BatchKey,
    // One of each of these four for every member.
    members: Vec<Member>,
    records: Vec<Record>,
    visibility: Vec<Visibility>,
    slots: Vec<u32>,
    gone: usize,
    out_of_order: bool,
    /// The members changed since the last update, unless `mostly_edited`.
    edited: Vec<u32>,
    /// So many have changed that one pass over all beats sorting and visiting those.
    mostly_edited: bool,

    /// The records of the members that are drawn, in spawn order, and the index of each.
    packed: Vec<Record>,
    drawn: Vec<u32>,
    /// The slots of `packed` that the last update changed.
    changed: Vec<Range<usize>>,
}

impl Batch {
    pub fn new(key: BatchKey) -> Self {
        Self {
            key,
            members: Vec::new(),
            records: Vec::new(),
            visibility: Vec::new(),
            slots: Vec::new(),
            gone: 0,
            out_of_order: false,
            edited: Vec::new(),
            mostly_edited: false,
            packed: Vec::new(),
            drawn: Vec::new(),
            changed: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.gone == self.members.len()
    }

    pub fn packed(&self) -> &[Record] {
        &self.packed
    }

    pub fn changed(&self) -> &[Range<usize>] {
        &self.changed
    }

    pub fn member_in_slot(&self, slot: usize) -> Member {
        self.members[self.drawn[slot] as usize]
    }

    pub fn get(&self, index: usize) -> (Member, Record, Visibility) {
        (self.members[index], self.records[index], self.visibility[index])
    }

    /// Makes sure that one more member can be added and drawn without allocating.
    pub fn reserve(&mut self) -> Result<(), TryReserveError> {
        let count = self.members.len() + 1;
        self.members.try_reserve(1)?;
        self.records.try_reserve(1)?;
        self.visibility.try_reserve(1)?;
        self.slots.try_reserve(1)?;
        self.packed.try_reserve(count - self.packed.len())?;
        self.drawn.try_reserve(count - self.drawn.len())
    }

    /// Returns the new member's index.
    pub fn add(&mut self, member: Member, record: Record, visibility: Visibility) -> usize {
        self.out_of_order |= self.members.last().is_some_and(|last| last.serial > member.serial);
        self.members.push(member);
        self.records.push(record);
        self.visibility.push(visibility);
        self.slots.push(NO_SLOT);
        self.note_edit(self.members.len() - 1);
        self.members.len() - 1
    }

    pub fn record_mut(&mut self, index: usize) -> &mut Record {
        self.note_edit(index);
        &mut self.records[index]
    }

    pub fn set_visibility(&mut self, index: usize, visibility: Visibility) {
        self.gone += usize::from(visibility == Visibility::Removed);
        self.visibility[index] = visibility;
        self.note_edit(index);
    }

    fn note_edit(&mut self, index: usize) {
        if !self.mostly_edited {
            self.edited.push(index as u32);
            self.mostly_edited = self.edited.len() > self.members.len() / 8;
        }
    }

    /// Restores the spawn order and drops the removed, if either is due. Tells `moved` each
    /// member's new index. Call `update` next.
    pub fn compact(&mut self, mut moved: impl FnMut(EntityId, usize)) {
        if !self.out_of_order && self.gone <= self.members.len() / 2 {
            return;
        }
        let mut kept: Vec<_> = (0..self.members.len())
            .filter(|&index| self.visibility[index] != Visibility::Removed)
            .collect();
        kept.sort_by_key(|&index| self.members[index].serial);
        self.members = kept.iter().map(|&index| self.members[index]).collect();
        self.records = kept.iter().map(|&index| self.records[index]).collect();
        self.visibility = kept.iter().map(|&index| self.visibility[index]).collect();
        self.slots = vec![NO_SLOT; kept.len()];
        self.members.iter().enumerate().for_each(|(index, member)| moved(member.id, index));
        (self.gone, self.out_of_order, self.mostly_edited) = (0, false, true);
    }

    /// Brings `packed` up to date. With the same view as last time, this visits only the edited
    /// members, unless one has come into view or left it.
    pub fn update(&mut self, frustum: Option<&Frustum>, view_changed: bool) {
        let frustum = frustum.filter(|_| !self.key.raw);
        self.changed.clear();
        if view_changed || self.mostly_edited {
            self.repack(0, |group, index| group.shows(index, frustum));
        } else {
            self.edited.sort_unstable();
            let mut first_shifted = None;
            for edit in 0..self.edited.len() {
                let index = self.edited[edit] as usize;
                let (shows, slot) = (self.shows(index, frustum), self.slots[index]);
                if shows != (slot != NO_SLOT) {
                    self.slots[index] = if shows { SLOT_DUE } else { NO_SLOT };
                    first_shifted.get_or_insert(index);
                } else if shows && first_shifted.is_none() {
                    self.pack(slot as usize, index);
                }
            }
            if let Some(first) = first_shifted {
                self.repack(first, |group, index| group.slots[index] != NO_SLOT);
            }
        }
        self.edited.clear();
        self.mostly_edited = false;
    }

    #[inline(always)]
    fn shows(&self, index: usize, frustum: Option<&Frustum>) -> bool {
        self.visibility[index] == Visibility::Visible
            && frustum.is_none_or(|frustum| {
                frustum.intersects(self.records[index].place(self.key.bounds))
            })
    }

    /// Gives new slots to the members from `first` on.
    fn repack(&mut self, first: usize, shows: impl Fn(&Self, usize) -> bool) {
        self.drawn.truncate(self.drawn.partition_point(|&index| (index as usize) < first));
        for index in first..self.members.len() {
            if shows(self, index) {
                self.slots[index] = self.drawn.len() as u32;
                self.pack(self.drawn.len(), index);
                self.drawn.push(index as u32);
            } else {
                self.slots[index] = NO_SLOT;
            }
        }
        self.packed.truncate(self.drawn.len());
    }

    /// Slots must come in rising order.
    #[inline(always)]
    fn pack(&mut self, slot: usize, index: usize) {
        let record = &self.records[index];
        match self.packed.get_mut(slot) {
            Some(held) if held.equals(record) => return,
            Some(held) => *held = *record,
            None => self.packed.push(*record),
        }
        match self.changed.last_mut() {
            Some(run) if slot <= run.end + WIDEST_GAP_UPLOADED => run.end = slot + 1,
            _ => self.changed.push(slot..slot + 1),
        }
    }
}
