//! One batch as one camera sees it: its lists, and the buffers that hold them.

use super::{
    assets::Assets,
    instance_buffer::{Form, InstanceBuffer},
    resident::ResidentRecords,
};
use crate::{
    Gpu, Result,
    entities::{storage::Batch, visibility::Selection},
    gl::BufferTexture,
};
use std::rc::Rc;

/// Shorter lists than this are sent as records: under 54 kB.
const LEAST_INDEXED: usize = 1024;
/// A software renderer fetches resident records for each vertex, which on larger meshes than this
/// costs it far more than copying them does. It then waits for lists this many times as long.
const SOFTWARE_FETCH_LIMIT: (usize, usize) = (64, 8);
/// A batch is not made resident for a list of under one in this many of its entities.
const LEAST_INDEXED_SHARE: usize = 32;

/// What all cameras share of one batch.
#[derive(Default)]
pub struct BatchTextures {
    pub resident: Option<ResidentRecords>,
    pub impostor: Option<Rc<BufferTexture>>,
}

#[derive(Default)]
pub struct BatchLists {
    pub selection: Selection,
    /// For each level that has had entities.
    pub buffers: Vec<Option<InstanceBuffer>>,
    /// Whether the last level is an impostor.
    pub has_impostor: bool,
}

impl BatchLists {
    /// Call after each update of the selection.
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        batch: &Batch,
        textures: &mut BatchTextures,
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
            if stored.is_none() && textures.impostor.is_none() {
                textures.impostor = Some(assets.impostor(gpu, &batch.key)?);
            }
        }
        match &mut textures.resident {
            _ if !needs_resident => Ok(()),
            Some(resident) => resident.follow(gpu, batch),
            None => textures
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
