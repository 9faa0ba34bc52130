//! Every instance, in flat arrays by slot.

use super::{
    batch::Catalog,
    edits::Edits,
    playing::{Playbacks, Playing},
    prefab::{Content, Flags, Prefab, PrefabId, PrefabKey, PrefabPart, Prefabs},
    record::{Record, is_mirrored, not_finite},
};
use crate::{
    Error, Result,
    entities::{entity::Entity, handles::ModelId},
    spatial::NO_SPHERE,
};
use glam::{Affine3A, Vec4};
use rayon::prelude::*;
use std::collections::TryReserveError;

/// An instance, or one part of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Item {
    pub slot: u32,
    /// Among the parts of its prefab, or [`Self::WHOLE`].
    pub part: u32,
}

impl Item {
    pub const WHOLE: u32 = u32::MAX;

    #[inline]
    pub fn whole(slot: u32) -> Self {
        Self { slot, part: Self::WHOLE }
    }
}

/// A prefab's id and the hidden and mirrored flags, packed so that culling reads only four bytes
/// beside each sphere.
#[derive(Clone, Copy, PartialEq)]
pub struct State(u32);

impl State {
    pub const FREE: Self = Self(u32::MAX);

    fn new(prefab: PrefabId, hidden: bool, mirrored: bool) -> Self {
        Self(prefab << 2 | u32::from(hidden) << 1 | u32::from(mirrored))
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn prefab(self) -> PrefabId {
        self.0 >> 2
    }

    #[inline]
    pub fn is_mirrored(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline]
    fn is_hidden(self) -> bool {
        self.0 & 2 != 0
    }
}

/// Where an instance comes from.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The position of its entity or its model in the spawn order.
    pub serial: u64,
    /// Its model, and the first of the parts that it holds.
    pub model: Option<(ModelId, u32)>,
}

/// All that a caller can set of an instance.
#[derive(Clone)]
pub struct Instance {
    pub key: PrefabKey,
    pub transform: Affine3A,
    pub color: [u8; 4],
    pub data: Vec4,
    pub tag: u64,
    pub visible: bool,
    pub playing: Option<Playing>,
}

impl From<&Entity> for Instance {
    fn from(entity: &Entity) -> Self {
        let &Entity { transform, color: [red, green, blue], opacity, data, tag, visible, .. } =
            entity;
        let key = PrefabKey { content: Content::of(entity), flags: Flags::of(entity), clips: None };
        Self {
            key,
            transform,
            color: [red, green, blue, opacity],
            data,
            tag,
            visible,
            playing: None,
        }
    }
}

#[derive(Default)]
pub struct Instances {
    pub prefabs: Prefabs,
    pub playbacks: Playbacks,
    records: Vec<Record>,
    /// Bounding spheres. They are stored apart from the records, since culling reads nothing else
    /// of most instances. A hidden instance and a free slot have `NO_SPHERE`.
    spheres: Vec<Vec4>,
    states: Vec<State>,
    origins: Vec<Origin>,
    /// How many times each slot has been freed. A handle with another generation is stale.
    generations: Vec<u32>,
    /// These two are sparse, so that a world which never sets them stores nothing.
    data: Vec<Vec4>,
    tags: Vec<u64>,
    free: Vec<u32>,
    entity_count: usize,
    edits: Edits,
    version: u64,
    prefab_version: u64,
}

/// A sparse list stores no trailing zeros, so a value past its end is zero.
fn get_sparse<T: Copy + Default>(list: &[T], slot: u32) -> T {
    list.get(slot as usize).copied().unwrap_or_default()
}

fn set_sparse<T: Copy + Default + PartialEq>(list: &mut Vec<T>, slot: u32, value: T) {
    if get_sparse(list, slot) != value {
        list.resize(list.len().max(slot as usize + 1), T::default());
        list[slot as usize] = value;
    }
}

/// The sphere that culling tests for an instance. A hidden one has none.
#[inline]
fn bounding_sphere(state: State, transform: &Affine3A, prefabs: &Prefabs) -> Vec4 {
    if state.is_hidden() { NO_SPHERE } else { prefabs[state.prefab()].sphere_at(transform) }
}

/// Moves one instance, and says whether that changed it.
#[inline]
fn apply_transform(
    (record, sphere, state): (&mut Record, &mut Vec4, &mut State),
    transform: &Affine3A,
    prefabs: &Prefabs,
) -> Result<bool> {
    *state = State::new(state.prefab(), state.is_hidden(), is_mirrored(transform)?);
    *sphere = bounding_sphere(*state, transform, prefabs);
    Ok(record.set_transform(transform))
}

impl Instances {
    /// One for every slot, free ones included.
    pub fn spheres(&self) -> &[Vec4] {
        &self.spheres
    }

    pub fn states(&self) -> &[State] {
        &self.states
    }

    pub fn entity_count(&self) -> usize {
        self.entity_count
    }

    /// It grows with every change to what is drawn.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// It grows whenever an instance gains or loses a prefab.
    pub fn prefab_version(&self) -> u64 {
        self.prefab_version
    }

    pub fn take_edits(&mut self) -> Edits {
        std::mem::take(&mut self.edits).sorted(self.records.len())
    }

    #[inline]
    pub fn state(&self, slot: u32) -> State {
        self.states[slot as usize]
    }

    #[inline]
    pub fn prefab(&self, slot: u32) -> &Prefab {
        &self.prefabs[self.state(slot).prefab()]
    }

    /// An item's part, or the first of a whole instance.
    pub fn part(&self, Item { slot, part }: Item) -> &PrefabPart {
        &self.prefab(slot).parts[if part == Item::WHOLE { 0 } else { part as usize }]
    }

    /// `None` if the slot is free.
    pub fn origin(&self, slot: u32) -> Option<Origin> {
        (self.state(slot) != State::FREE).then(|| self.origins[slot as usize])
    }

    #[inline]
    pub fn generation(&self, slot: u32) -> u32 {
        self.generations[slot as usize]
    }

    pub fn has_data(&self) -> bool {
        !self.data.is_empty()
    }

    pub fn data(&self, slot: u32) -> Vec4 {
        get_sparse(&self.data, slot)
    }

    /// An item as the shaders read it.
    #[inline]
    pub fn record(&self, Item { slot, part }: Item) -> Record {
        let record = self.records[slot as usize];
        if part == Item::WHOLE {
            return record;
        }
        let part = &self.prefab(slot).parts[part as usize];
        let color = if part.takes_tint { record.color } else { [255, 255, 255, record.color[3]] };
        Record::new(&(record.transform() * part.transform), color)
    }

    pub fn get(&self, slot: u32) -> Instance {
        let record = &self.records[slot as usize];
        Instance {
            key: self.prefab(slot).key.clone(),
            transform: record.transform(),
            color: record.color,
            data: self.data(slot),
            tag: get_sparse(&self.tags, slot),
            visible: !self.state(slot).is_hidden(),
            playing: self.playbacks.get(slot).cloned(),
        }
    }

    /// One entity of an instance.
    pub fn entity(&self, item: Item) -> Entity {
        let (Instance { key, data, tag, visible, .. }, record) =
            (self.get(item.slot), self.record(item));
        let part = self.part(item);
        let (Flags { layers, pickable, highlighted, takes_model_color }, [color @ .., opacity]) =
            (key.flags, record.color);
        Entity {
            mesh: part.batch.mesh_id,
            material: part.batch.material_id,
            transform: record.transform(),
            takes_model_color: takes_model_color && part.takes_tint,
            color,
            opacity,
            data,
            visible,
            layers,
            pickable,
            highlighted,
            tag,
            binding: part.binding,
        }
    }

    /// Returns its slot. Fails if a handle is stale, the transform is not finite or memory is full.
    pub fn insert(
        &mut self,
        instance: &Instance,
        origin: Origin,
        catalog: &dyn Catalog,
    ) -> Result<u32> {
        if self.free.is_empty() {
            self.add_slot().map_err(|_| Error::OutOfMemory("another entity".into()))?;
        }
        let slot = self.free[self.free.len() - 1];
        self.set(slot, instance, catalog)?;
        self.free.pop();
        self.origins[slot as usize] = origin;
        Ok(slot)
    }

    fn add_slot(&mut self) -> Result<(), TryReserveError> {
        self.records.try_reserve(1)?;
        self.spheres.try_reserve(1)?;
        self.states.try_reserve(1)?;
        self.origins.try_reserve(1)?;
        self.generations.try_reserve(1)?;
        self.free.push(self.records.len() as u32);
        self.records.push(bytemuck::Zeroable::zeroed());
        self.spheres.push(NO_SPHERE);
        self.states.push(State::FREE);
        self.origins.push(Origin { serial: 0, model: None });
        self.generations.push(0);
        Ok(())
    }

    /// Replaces all of an instance, or fails and changes nothing.
    pub fn set(&mut self, slot: u32, instance: &Instance, catalog: &dyn Catalog) -> Result<()> {
        let mirrored = is_mirrored(&instance.transform)?;
        let clips = instance.playing.as_ref().map(|playing| self.playbacks.clips_of(playing));
        let prefab = match clips == instance.key.clips {
            true => self.prefabs.acquire(&instance.key, catalog),
            false => self.prefabs.acquire(&PrefabKey { clips, ..instance.key.clone() }, catalog),
        }?;
        self.release_prefab(slot);
        self.entity_count += self.prefabs[prefab].parts.len();
        let index = slot as usize;
        self.states[index] = State::new(prefab, !instance.visible, mirrored);
        self.records[index] = Record::new(&instance.transform, instance.color);
        self.spheres[index] =
            bounding_sphere(self.states[index], &instance.transform, &self.prefabs);
        set_sparse(&mut self.data, slot, instance.data);
        set_sparse(&mut self.tags, slot, instance.tag);
        self.playbacks.set(slot, instance.playing.clone());
        self.mark_edited(slot);
        Ok(())
    }

    pub fn remove(&mut self, slot: u32) {
        self.release_prefab(slot);
        let index = slot as usize;
        (self.states[index], self.spheres[index]) = (State::FREE, NO_SPHERE);
        self.generations[index] += 1;
        self.playbacks.set(slot, None);
        // A slot that has run out of generations is retired, so that no handle comes back to life.
        self.free.extend((self.generations[index] < u32::MAX).then_some(slot));
        self.mark_edited(slot);
    }

    fn release_prefab(&mut self, slot: u32) {
        self.prefab_version += 1;
        if self.state(slot) != State::FREE {
            self.entity_count -= self.prefab(slot).parts.len();
            self.prefabs.release(self.state(slot).prefab());
        }
    }

    #[inline]
    pub fn set_transform(&mut self, slot: u32, transform: &Affine3A) -> Result<()> {
        let index = slot as usize;
        let instance =
            (&mut self.records[index], &mut self.spheres[index], &mut self.states[index]);
        if apply_transform(instance, transform, &self.prefabs)? {
            self.mark_edited(slot);
        }
        Ok(())
    }

    /// On all cores, moves each instance for which `transform_of` gives a transform. Its arguments
    /// are the slot, the instance's origin, and whether it is a compound. A transform that is not
    /// finite is skipped, and is an error once the rest are done.
    pub fn set_transforms(
        &mut self,
        transform_of: impl Fn(u32, &Origin, bool) -> Option<Affine3A> + Sync,
    ) -> Result<()> {
        let Self { records, spheres, states, origins, prefabs, .. } = self;
        let all =
            (records, spheres, states, &*origins).into_par_iter().enumerate().with_min_len(2048);
        let failures = all.filter_map(|(slot, (record, sphere, state, origin))| {
            let is_compound = *state != State::FREE && prefabs[state.prefab()].is_compound();
            let transform = transform_of(slot as u32, origin, is_compound)?;
            apply_transform((record, sphere, state), &transform, prefabs).err()
        });
        let outcome = if failures.count() > 0 { Err(not_finite()) } else { Ok(()) };
        (self.edits, self.version) = (Edits::Many, self.version + 1);
        outcome
    }

    /// `change` is given the colour, with the opacity last.
    #[inline]
    fn change_color(&mut self, slot: u32, change: impl FnOnce([u8; 4]) -> [u8; 4]) {
        let color = &mut self.records[slot as usize].color;
        if std::mem::replace(color, change(*color)) != *color {
            self.mark_edited(slot);
            self.playbacks.mark_edited(slot);
        }
    }

    #[inline]
    pub fn set_color(&mut self, slot: u32, [red, green, blue]: [u8; 3]) {
        self.change_color(slot, |[.., opacity]| [red, green, blue, opacity]);
    }

    pub fn set_opacity(&mut self, slot: u32, opacity: u8) {
        self.change_color(slot, |[red, green, blue, _]| [red, green, blue, opacity]);
    }

    pub fn set_data(&mut self, slot: u32, data: Vec4) {
        if self.data(slot) != data {
            set_sparse(&mut self.data, slot, data);
            self.mark_edited(slot);
        }
    }

    pub fn set_tag(&mut self, slot: u32, tag: u64) {
        set_sparse(&mut self.tags, slot, tag);
    }

    pub fn set_visible(&mut self, slot: u32, visible: bool) {
        let (index, state) = (slot as usize, self.state(slot));
        if state.is_hidden() == visible {
            self.states[index] = State::new(state.prefab(), !visible, state.is_mirrored());
            let transform = self.records[index].transform();
            self.spheres[index] = bounding_sphere(self.states[index], &transform, &self.prefabs);
            self.mark_edited(slot);
        }
    }

    /// Applies `change` to a copy of the instance's prefab key, and gives it the prefab for that.
    pub fn change_prefab(
        &mut self,
        slot: u32,
        catalog: &dyn Catalog,
        change: impl FnOnce(&mut PrefabKey),
    ) -> Result<()> {
        let mut instance = self.get(slot);
        change(&mut instance.key);
        if instance.key == self.prefab(slot).key {
            Ok(())
        } else {
            self.set(slot, &instance, catalog)
        }
    }

    pub fn set_playing(
        &mut self,
        slot: u32,
        playing: Option<Playing>,
        catalog: &dyn Catalog,
    ) -> Result<()> {
        if self.playbacks.get(slot) == playing.as_ref() {
            return Ok(());
        }
        self.set(slot, &Instance { playing, ..self.get(slot) }, catalog)
    }

    /// Changes the prefab of each instance whose fade has ended by `time`, or is under way again
    /// because the time has gone back.
    pub fn advance(&mut self, time: f64, catalog: &dyn Catalog) -> Result<()> {
        self.playbacks
            .advance(time)
            .into_iter()
            .try_for_each(|slot| self.set(slot, &self.get(slot), catalog))
    }

    #[inline]
    fn mark_edited(&mut self, slot: u32) {
        self.edits.push(slot, self.records.len());
        self.version += 1;
    }
}
