//! What is kept for each camera between frames, and for each batch between cameras.

use super::{
    assets::Assets,
    instance_buffer::{Form, InstanceBuffer},
    resident::ResidentRecords,
};
use crate::{
    Gpu, Result,
    entities::{
        storage::{Batch, BatchId, Batcher},
        visibility::{Selection, SpatialIndex, View, ViewTests},
    },
    gl::BufferTexture,
};

/// Enough for the faces of a cube map and two more.
const MAX_VIEWS: usize = 8;
/// A view that has not been drawn for this many frames gives its memory back.
const IDLE_FRAMES: u64 = 600;
/// Shorter lists than this are sent as records: under 54 kB.
const LEAST_INDEXED: usize = 1024;
/// A software renderer fetches resident records for each vertex, which on larger meshes than this
/// costs it far more than copying them does. It then waits for lists this many times as long.
const SOFTWARE_FETCH_LIMIT: (usize, usize) = (64, 8);
/// A batch is not made resident for a list of under one in this many of its entities.
const LEAST_INDEXED_SHARE: usize = 32;

/// What all cameras share of one batch.
#[derive(Default)]
pub struct BatchCache {
    pub index: SpatialIndex,
    pub resident: Option<ResidentRecords>,
    pub impostor: Option<BufferTexture>,
}

/// One batch, as one camera sees it.
#[derive(Default)]
pub struct BatchLists {
    pub selection: Selection,
    /// For each level that has had entities.
    pub buffers: Vec<Option<InstanceBuffer>>,
    /// Whether the last level is an impostor.
    pub has_impostor: bool,
}

pub struct CachedView {
    pub view: View,
    tests: ViewTests,
    /// The one before it in this cache.
    previous: Option<View>,
    /// The batcher's, when the lists were made. `None` if they are not for this `view`.
    revision: Option<u64>,
    last_drawn: u64,
    /// By `BatchId`.
    pub lists: Vec<BatchLists>,
    /// The batches with anything in view, in drawing order.
    pub drawn: Vec<BatchId>,
    /// The batch, level and place in its list of each blended entity, back to front.
    pub blended: Vec<(BatchId, usize, usize)>,
}

#[derive(Default)]
pub struct Views {
    /// The one drawn last is last.
    cached: Vec<CachedView>,
    /// By `BatchId`.
    pub batches: Vec<BatchCache>,
    frames: u64,
}

impl Views {
    pub fn current(&self) -> Option<&CachedView> {
        self.cached.last()
    }

    pub fn cache_of(&mut self, id: BatchId) -> &mut BatchCache {
        entry(&mut self.batches, id)
    }

    /// Makes `view` the current one, and uploads what it lacks.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        batcher: &mut Batcher,
        view: View,
    ) -> Result<()> {
        for id in batcher.settle() {
            self.batches.get_mut(id).map(std::mem::take);
            for cached in &mut self.cached {
                cached.lists.get_mut(id).map(std::mem::take);
                // A view that is not drawn now must not name it either.
                cached.drawn.clear();
            }
        }
        self.frames += 1;
        if self.cached.len() != 1 || self.cached[0].view != view {
            let nearest = self.take_nearest(view);
            self.cached.push(nearest);
        }
        let cached = self.cached.last_mut().expect("there is a view");
        cached.last_drawn = self.frames;
        if cached.revision == Some(batcher.revision()) {
            return Ok(());
        }
        // A view whose update fails is dropped, and made afresh next time.
        cached
            .update(gpu, assets, batcher, &mut self.batches)
            .inspect_err(|_| _ = self.cached.pop())
    }

    /// The cache of the camera that `view` most likely comes from, or a new one.
    fn take_nearest(&mut self, view: View) -> CachedView {
        self.cached.retain(|cached| self.frames - cached.last_drawn < IDLE_FRAMES);
        let distance = |cached: &CachedView| {
            if cached.view == view { -1.0 } else { cached.view.distance(&view) }
        };
        let nearest = (0..self.cached.len())
            .min_by(|&a, &b| distance(&self.cached[a]).total_cmp(&distance(&self.cached[b])));
        // A view that is more like the cache's last but one is a second camera, taking turns.
        let is_same_camera = |&index: &usize| {
            let cached = &self.cached[index];
            distance(cached)
                < cached.previous.map_or(f32::INFINITY, |previous| previous.distance(&view))
        };
        let oldest = (self.cached.len() == MAX_VIEWS).then_some(0);
        let (last_drawn, reused) = (self.frames, nearest.filter(is_same_camera).or(oldest));
        match reused.map(|index| self.cached.remove(index)) {
            Some(cached) if cached.view == view => {
                CachedView { last_drawn, previous: None, ..cached }
            }
            Some(cached) => CachedView {
                view,
                tests: ViewTests::new(&view),
                previous: Some(cached.view),
                revision: None,
                last_drawn,
                ..cached
            },
            None => {
                let (lists, drawn, blended) = Default::default();
                CachedView {
                    view,
                    tests: ViewTests::new(&view),
                    previous: None,
                    revision: None,
                    last_drawn,
                    lists,
                    drawn,
                    blended,
                }
            }
        }
    }
}

fn entry<T: Default>(by_batch: &mut Vec<T>, id: BatchId) -> &mut T {
    if id >= by_batch.len() {
        by_batch.resize_with(id + 1, T::default);
    }
    &mut by_batch[id]
}

impl BatchLists {
    fn upload(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        batch: &Batch,
        cache: &mut BatchCache,
        view_changed: bool,
    ) -> Result<()> {
        let (mesh, selection) = (assets.meshes.get(batch.key.mesh)?, &self.selection);
        let label = || format!("mesh {} in material {}", batch.key.rank[0], batch.key.rank[1]);
        self.buffers.resize_with(selection.lists.len(), || None);
        let mut needs_resident = false;
        for (level, (list, buffer)) in selection.lists.iter().zip(&mut self.buffers).enumerate() {
            if list.is_empty() && buffer.is_none() {
                continue;
            }
            let stored = (!self.has_impostor || level + 1 < selection.lists.len())
                .then(|| &mesh.levels[level]);
            let was_indexed = buffer.as_ref().is_some_and(|buffer| buffer.form == Form::Indexed);
            let is_indexed = (view_changed || was_indexed)
                && !selection.mostly_edited
                && selection.edited_positions[level].len() < list.len() / 4
                && repays_indexing(
                    gpu,
                    batch,
                    list.len() << u8::from(was_indexed),
                    stored.map_or(1, |it| it.vertices),
                );
            let form = if is_indexed { Form::Indexed } else { Form::Packed };
            let buffer = match buffer {
                Some(buffer) if buffer.form == form => buffer,
                _ => buffer.insert(InstanceBuffer::new(
                    gpu,
                    &label(),
                    stored.map(|it| it.geometry.clone()),
                    form,
                    batch,
                )?),
            };
            buffer.follow(gpu, batch, selection, level, view_changed)?;
            needs_resident |= is_indexed;
            if stored.is_none() && cache.impostor.is_none() {
                cache.impostor =
                    Some(mesh.bake_impostor(gpu, &assets.surface(batch.key.material)?)?);
            }
        }
        match &mut cache.resident {
            _ if !needs_resident => Ok(()),
            Some(resident) => resident.follow(gpu, batch),
            None => cache
                .resident
                .insert(ResidentRecords::new(gpu, &format!("{}: records", label()))?)
                .follow(gpu, batch),
        }
    }
}

fn repays_indexing(gpu: &Gpu, batch: &Batch, list_len: usize, vertices: usize) -> bool {
    let (most_vertices, patience) = SOFTWARE_FETCH_LIMIT;
    let fetch_is_dear = gpu.capabilities().software && vertices > most_vertices;
    list_len >= LEAST_INDEXED * if fetch_is_dear { patience } else { 1 }
        && list_len * LEAST_INDEXED_SHARE >= batch.records().len()
        && !batch.key.raw
        && ResidentRecords::can_hold(gpu, batch)
}

impl CachedView {
    fn update(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        batcher: &Batcher,
        caches: &mut Vec<BatchCache>,
    ) -> Result<()> {
        let view_changed = self.revision.is_none();
        let mut blended_changed = view_changed || self.drawn.is_empty();
        self.drawn.clear();
        for (id, batch) in batcher.batches() {
            let (lists, cache) = (entry(&mut self.lists, id), entry(caches, id));
            if view_changed || lists.selection.is_behind(batch) {
                let detail = assets.detail(gpu, batch)?;
                if lists.has_impostor != detail.impostor.is_some() {
                    *lists = BatchLists {
                        has_impostor: detail.impostor.is_some(),
                        ..BatchLists::default()
                    };
                }
                cache.index.follow(batch);
                lists.selection.update(batch, &mut cache.index, detail, &self.tests, view_changed);
                lists.upload(gpu, assets, batch, cache, view_changed)?;
                blended_changed |= batch.key.blended;
            }
            self.drawn.extend((lists.selection.count() > 0).then_some(id));
        }
        if blended_changed {
            self.blended = self.blended_back_to_front(batcher);
        }
        self.revision = Some(batcher.revision());
        Ok(())
    }

    fn blended_back_to_front(&self, batcher: &Batcher) -> Vec<(BatchId, usize, usize)> {
        // Clip z grows with distance under any projection.
        let clip_z = self.view.view_projection.row(2);
        let mut entities = Vec::new();
        for (id, batch) in self
            .drawn
            .iter()
            .map(|&id| (id, batcher.batch(id)))
            .filter(|(_, batch)| batch.key.blended)
        {
            for (level, list) in self.lists[id].selection.lists.iter().enumerate() {
                entities.extend(list.iter().enumerate().map(|(position, &slot)| {
                    let bounds = batch.records()[slot as usize]
                        .place(batch.key.bounds.aabb, self.view.origin.into());
                    (
                        clip_z.dot(bounds.centre.extend(1.0)),
                        batch.member(slot as usize).serial,
                        (id, level, position),
                    )
                }));
            }
        }
        entities.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        entities.into_iter().map(|(_, _, entity)| entity).collect()
    }
}
