//! Keeps the lists of a view for as long as neither it nor the world changes.

use super::{
    assets::Assets,
    impostors::Impostors,
    resident::ResidentRecords,
    view_buffers::{Shared, ViewBuffers},
};
use crate::{
    Gpu, Result,
    entities::{
        storage::{Edits, ImpostorUse, Storage},
        visibility::{SpatialIndex, View, Visible},
    },
};
use std::collections::VecDeque;

/// Enough for the faces of a cube map and two more.
const MAX_VIEWS: usize = 8;
/// A view that has not been drawn for this many renders gives its memory back.
const MAX_IDLE: u64 = 600;

pub struct CachedView {
    pub view: View,
    pub visible: Visible,
    pub buffers: ViewBuffers,
    /// The world's, and that of its prefabs, when the lists were made.
    version: Option<(u64, u64)>,
    /// Those since then.
    edits: Edits,
    /// This very view came back after another was drawn, so it is a still camera that takes turns.
    /// Every other view shares one entry, since nothing of a moving camera's lists can be reused.
    is_kept: bool,
    last_drawn: u64,
}

#[derive(Default)]
pub struct Views {
    /// The one drawn last is last.
    entries: Vec<CachedView>,
    /// The last few views that had no entry.
    missed: VecDeque<View>,
    impostors: Impostors,
    renders: u64,
}

impl Views {
    pub fn current(&self) -> Option<&CachedView> {
        self.entries.last()
    }

    /// Makes `view` the current one, and says whether its lists are up to date.
    pub fn select(&mut self, gpu: &Gpu, view: View, version: u64) -> Result<bool> {
        self.renders += 1;
        self.entries.retain(|entry| self.renders - entry.last_drawn < MAX_IDLE);
        let known = self.entries.iter().position(|entry| entry.view == view);
        let spare = || {
            self.entries
                .iter()
                .position(|entry| !entry.is_kept)
                .or((self.entries.len() == MAX_VIEWS).then_some(0))
        };
        let mut entry = match known.or_else(spare) {
            Some(index) => self.entries.remove(index),
            None => CachedView {
                view,
                visible: Visible::default(),
                buffers: ViewBuffers::new(gpu)?,
                version: None,
                edits: Edits::Many,
                is_kept: false,
                last_drawn: 0,
            },
        };
        if known.is_none() {
            (entry.view, entry.version, entry.is_kept) = (view, None, self.missed.contains(&view));
            self.missed.truncate(MAX_VIEWS - 1);
            self.missed.push_front(view);
        }
        entry.last_drawn = self.renders;
        let is_current = entry.version.is_some_and(|own| own.0 == version);
        self.entries.push(entry);
        Ok(is_current)
    }

    /// Culls the current view, and uploads its lists.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        storage: &mut Storage,
        index: &SpatialIndex,
        resident: &mut ResidentRecords,
    ) -> Result<()> {
        let Some(CachedView { view, visible, buffers, version, edits, .. }) =
            self.entries.last_mut()
        else {
            return Ok(());
        };
        let has_same_prefabs =
            version.take().is_some_and(|own| own.1 == storage.instances.prefab_version());
        let is_unchanged = match std::mem::take(edits) {
            Edits::Few(edited) if has_same_prefabs => visible.still_holds(storage, view, edited),
            _ => false,
        };
        if !is_unchanged {
            visible.cull(storage, index, view);
        }
        // An impostor is baked when a view first has a use for it, and may turn out to serve less.
        if !visible.unmeasured.is_empty() {
            for &id in &visible.unmeasured {
                let prefab = &mut storage.instances.prefabs[id];
                if !prefab.impostor.is_measured {
                    let max_radius = prefab
                        .impostor
                        .max_radius
                        .min(self.impostors.measure(gpu, assets, prefab)?);

                    prefab.impostor =
                        ImpostorUse { max_radius, is_measured: true, ..prefab.impostor };
                }
            }
            visible.cull(storage, index, view);
        }
        let instances = &storage.instances;
        buffers.upload(
            visible,
            is_unchanged,
            Shared { gpu, assets, instances, impostors: &self.impostors, resident },
        )?;
        *version = Some((instances.version(), instances.prefab_version()));
        Ok(())
    }

    pub fn note_edits(&mut self, edits: &Edits, slots: usize) {
        self.entries.iter_mut().for_each(|entry| entry.edits.append(edits, slots));
    }

    /// Call once a mesh or a texture has been removed.
    pub fn forget_removed(&mut self, assets: &Assets) {
        self.impostors.forget_removed(assets);
        self.entries.iter_mut().for_each(|entry| entry.buffers.forget_freed_pages());
    }
}
