//! Every entity, sorted into groups, and the order in which those are drawn.

use super::{
    Entity, EntityId,
    batch::{Batch, BatchKey, Member, Record, Visibility},
    frustum::Frustum,
    handles::Store,
};
use crate::{Error, Result};
use glam::{Affine3A, Mat4};
use slotmap::SlotMap;
use std::collections::{BTreeMap, TryReserveError};

slotmap::new_key_type! { pub struct BatchId; }

#[derive(Clone, Copy)]
struct Place {
    group: BatchId,
    index: u32,
}

struct BatchEntry {
    group: Batch,
    is_touched: bool,
}

/// What decides which entities show, and the order of the blended ones.
#[derive(Clone, Copy, PartialEq)]
pub struct View {
    pub view_projection: Mat4,
    pub culling: bool,
}

#[derive(Default)]
pub struct Batcher {
    places: Store<EntityId, Place>,
    groups: SlotMap<BatchId, BatchEntry>,
    /// The groups in drawing order.
    by_rank: BTreeMap<([u64; 2], bool), BatchId>,
    /// The groups edited since the last update. A still world visits none.
    touched: Vec<BatchId>,
    spawned: u64,
    view: Option<(View, Frustum)>,

    /// The opaque groups that have something to draw.
    opaque: Vec<BatchId>,
    /// The group and slot of each blended entity, back to front.
    blended: Vec<(BatchId, usize)>,
}

/// Whether `transform` turns a mesh inside out. Fails unless it is finite.
#[inline]
pub fn is_mirrored(transform: &Affine3A) -> Result<bool> {
    let Affine3A { matrix3, translation } = *transform;
    // Anything times 0 is 0, except infinity and NaN.
    if (matrix3.x_axis * 0.0 + matrix3.y_axis * 0.0 + matrix3.z_axis * 0.0 + translation * 0.0)
        .is_nan()
    {
        return Err(not_finite());
    }
    Ok(matrix3.determinant() < 0.0)
}

#[cold]
fn not_finite() -> Error {
    Error::Invalid("a transform must be finite".into())
}

fn out_of_memory(_: TryReserveError) -> Error {
    Error::OutOfMemory("another entity".into())
}

impl Batcher {
    pub fn len(&self) -> usize {
        self.places.values().len()
    }

    pub fn has_group(&self, id: BatchId) -> bool {
        self.groups.contains_key(id)
    }

    pub fn group(&self, id: BatchId) -> &Batch {
        &self.groups[id].group
    }

    pub fn opaque(&self) -> &[BatchId] {
        &self.opaque
    }

    pub fn blended(&self) -> &[(BatchId, usize)] {
        &self.blended
    }

    pub fn uses_mesh(&self, rank: u64) -> bool {
        let mut groups = self.by_rank.range(([rank, 0], false)..([rank + 1, 0], false));
        groups.any(|(_, &id)| !self.group(id).is_empty())
    }

    pub fn spawn(&mut self, entity: &Entity, key: BatchKey) -> Result<EntityId> {
        self.places.reserve().map_err(out_of_memory)?;
        let group = self.group_with_room(key)?;
        let id = self.places.insert(Place { group, index: 0 });
        self.spawned += 1;
        let record = Record::new(&entity.transform, entity.color);
        self.join(group, Member { id, serial: self.spawned }, record, visibility(entity.visible))?;
        Ok(id)
    }

    pub fn get(&self, id: EntityId) -> Result<Entity> {
        let place = self.places.get(id)?;
        let group = self.group(place.group);
        let (_, record, visibility) = group.get(place.index as usize);
        Ok(Entity {
            mesh: group.key.mesh,
            material: group.key.material,
            transform: record.transform(),
            color: record.color(),
            visible: visibility == Visibility::Visible,
        })
    }

    #[inline]
    pub fn set_transform(&mut self, id: EntityId, transform: &Affine3A) -> Result<()> {
        let mirrored = is_mirrored(transform)?;
        let (mut group, mut index) = self.edit(id)?;
        if mirrored != group.key.mirrored {
            let key = BatchKey { mirrored, ..group.key };
            self.regroup(id, key)?;
            (group, index) = self.edit(id)?;
        }
        group.record_mut(index).set_transform(transform);
        Ok(())
    }

    pub fn set_color(&mut self, id: EntityId, color: [u8; 3]) -> Result<()> {
        self.edit(id).map(|(group, index)| group.record_mut(index).set_color(color))
    }

    pub fn set_visible(&mut self, id: EntityId, visible: bool) -> Result<()> {
        self.edit(id).map(|(group, index)| group.set_visibility(index, visibility(visible)))
    }

    pub fn remove(&mut self, id: EntityId) -> Result<()> {
        let (group, index) = self.edit(id)?;
        group.set_visibility(index, Visibility::Removed);
        self.places.remove(id).map(drop)
    }

    /// Moves an entity to another group. It keeps its place in the spawn order.
    pub fn regroup(&mut self, id: EntityId, key: BatchKey) -> Result<()> {
        let new_group = self.group_with_room(key)?;
        if new_group == self.places.get(id)?.group {
            return Ok(());
        }
        let (group, index) = self.edit(id)?;
        let (member, record, visibility) = group.get(index);
        group.set_visibility(index, Visibility::Removed);
        self.join(new_group, member, record, visibility)
    }

    fn group_with_room(&mut self, key: BatchKey) -> Result<BatchId> {
        let new_group =
            || self.groups.insert(BatchEntry { group: Batch::new(key), is_touched: false });
        let id = *self.by_rank.entry((key.rank, key.mirrored)).or_insert_with(new_group);
        self.touch(id).reserve().map_err(out_of_memory)?;
        Ok(id)
    }

    fn join(
        &mut self,
        group: BatchId,
        member: Member,
        record: Record,
        visibility: Visibility,
    ) -> Result<()> {
        let index = self.touch(group).add(member, record, visibility) as u32;
        *self.places.get_mut(member.id)? = Place { group, index };
        Ok(())
    }

    #[inline]
    fn edit(&mut self, id: EntityId) -> Result<(&mut Batch, usize)> {
        let place = *self.places.get(id)?;
        Ok((self.touch(place.group), place.index as usize))
    }

    #[inline]
    fn touch(&mut self, id: BatchId) -> &mut Batch {
        let entry = &mut self.groups[id];
        if !entry.is_touched {
            entry.is_touched = true;
            self.touched.push(id);
        }
        &mut entry.group
    }

    /// Plans a frame. Calls `updated` with each group whose packed records may have changed, and
    /// with `None` for each that has ceased to exist.
    pub fn update(&mut self, view: View, mut updated: impl FnMut(BatchId, Option<&Batch>)) {
        let view_changed = self.view.as_ref().is_none_or(|(last, _)| *last != view);
        if view_changed {
            self.view = Some((view, Frustum::new(view.view_projection)));
            self.touched.clear();
            self.touched.extend(self.groups.keys());
        }
        let frustum = self.view.as_ref().map(|(_, frustum)| frustum).filter(|_| view.culling);

        let (mut opaque_changed, mut blended_changed) = (false, false);
        for id in self.touched.drain(..) {
            let BatchEntry { group, is_touched } = &mut self.groups[id];
            *is_touched = false;
            let was_drawn = !group.packed().is_empty();
            group.compact(|member, index| {
                if let Ok(place) = self.places.get_mut(member) {
                    place.index = index as u32;
                }
            });
            group.update(frustum, view_changed);
            opaque_changed |= was_drawn == group.packed().is_empty();
            blended_changed |= group.key.blended;
            if group.is_empty() {
                self.by_rank.remove(&(group.key.rank, group.key.mirrored));
                self.groups.remove(id);
            }
            updated(id, self.groups.get(id).map(|entry| &entry.group));
        }
        if opaque_changed {
            self.opaque = self
                .drawn_groups()
                .filter(|(_, group)| !group.key.blended)
                .map(|(id, _)| id)
                .collect();
        }
        if blended_changed {
            self.blended = self.blended_back_to_front(view.view_projection);
        }
    }

    /// In drawing order.
    pub fn drawn_groups(&self) -> impl Iterator<Item = (BatchId, &Batch)> {
        self.by_rank
            .values()
            .map(|&id| (id, self.group(id)))
            .filter(|(_, group)| !group.packed().is_empty())
    }

    fn blended_back_to_front(&self, view_projection: Mat4) -> Vec<(BatchId, usize)> {
        // Clip z grows with distance under any projection.
        let clip_z = view_projection.row(2);
        let mut entities = Vec::new();
        for (id, group) in self.drawn_groups().filter(|(_, group)| group.key.blended) {
            entities.extend(group.packed().iter().enumerate().map(|(slot, record)| {
                let depth = clip_z.dot(record.place(group.key.bounds).centre.extend(1.0));
                (depth, group.member_in_slot(slot).serial, (id, slot))
            }));
        }
        entities.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        entities.into_iter().map(|(_, _, entity)| entity).collect()
    }
}

fn visibility(visible: bool) -> Visibility {
    if visible { Visibility::Visible } else { Visibility::Hidden }
}

#[cfg(test)]
mod tests {
    use super::{super::frustum::Bounds, *};
    use glam::{Vec3, Vec3A};

    /// Sees from -1 to 1 on each axis.
    const VIEW: View = View { view_projection: Mat4::IDENTITY, culling: true };

    fn batcher_of(count: usize) -> (Batcher, Vec<EntityId>) {
        let entity = Entity::new(Store::default().insert(()), Store::default().insert(()));
        let key = BatchKey {
            mesh: entity.mesh,
            material: entity.material,
            mirrored: false,
            rank: [0, 0],
            bounds: Bounds { centre: Vec3A::ZERO, half_size: Vec3A::splat(0.1) },
            content_hash: 0,
            has_vertex_colors: false,
            blended: false,
            raw: false,
        };
        let mut batcher = Batcher::default();
        let ids = (0..count).map(|_| batcher.spawn(&entity, key).unwrap()).collect();
        batcher.update(VIEW, |_, _| {});
        (batcher, ids)
    }

    fn drawn(batcher: &Batcher) -> Vec<EntityId> {
        let members = |(_, group): (_, &Batch)| {
            (0..group.packed().len()).map(|slot| group.member_in_slot(slot).id).collect::<Vec<_>>()
        };
        batcher.drawn_groups().flat_map(members).collect()
    }

    #[test]
    fn only_changed_slots_are_listed_and_a_still_roster_visits_nothing() {
        let (mut batcher, ids) = batcher_of(100);
        for index in [70, 20, 21] {
            batcher.set_color(ids[index], [1, 2, 3]).unwrap();
        }
        batcher.set_transform(ids[5], &Affine3A::IDENTITY).unwrap();
        let mut changed = Vec::new();
        batcher.update(VIEW, |_, group| changed.extend_from_slice(group.unwrap().changed()));
        assert_eq!(changed, [20..22, 70..71]);
        batcher.update(VIEW, |_, _| panic!("nothing changed"));
    }

    #[test]
    fn an_entity_that_leaves_and_returns_keeps_its_turn() {
        let (mut batcher, ids) = batcher_of(40);
        for away in [Affine3A::from_translation(Vec3::X * 1.2), Affine3A::from_scale(Vec3::NEG_ONE)]
        {
            batcher.set_transform(ids[3], &away).unwrap();
            batcher.update(VIEW, |_, _| {});
            assert_eq!(drawn(&batcher)[3], ids[4]);
            batcher.set_transform(ids[3], &Affine3A::IDENTITY).unwrap();
            batcher.update(VIEW, |_, _| {});
            assert_eq!(drawn(&batcher), ids);
        }
    }

    #[test]
    fn an_emptied_group_is_dropped() {
        let (mut batcher, ids) = batcher_of(3);
        ids.into_iter().for_each(|id| batcher.remove(id).unwrap());
        let mut dropped = 0;
        batcher.update(VIEW, |_, group| dropped += usize::from(group.is_none()));
        assert_eq!((dropped, batcher.groups.len(), batcher.opaque().len()), (1, 0, 0));
    }
}
