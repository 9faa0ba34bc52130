//! What one view shows, a camera's or the sun's, kept up to date on the CPU and on the GPU.

use super::{
    assets::Assets, impostors::Impostors, resident::ResidentRecords, view_buffers::ViewBuffers,
};
use crate::{
    Gpu, Result,
    entities::{
        storage::{Edits, Storage},
        visibility::{SpatialIndex, View, Visible},
    },
};

/// What all views are made from.
pub struct Sources<'a> {
    pub gpu: &'a Gpu,
    pub assets: &'a Assets,
    pub storage: &'a mut Storage,
    pub index: &'a SpatialIndex,
    pub impostors: &'a mut Impostors,
    pub resident: &'a mut ResidentRecords,
}

/// How far the instance buffers are behind the lists.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Staleness {
    Fresh,
    Records,
    Lists,
}

pub struct ViewLists {
    pub view: View,
    pub visible: Visible,
    /// What is drawn in place of that, if it has been [restricted](Self::restrict).
    subset: Option<Visible>,
    pub buffers: ViewBuffers,
    /// The world's, and that of its prefabs, when the lists were made.
    version: Option<(u64, u64)>,
    /// Those since then.
    pub edits: Edits,
    staleness: Staleness,
}

impl ViewLists {
    pub fn new(gpu: &Gpu, view: View) -> Result<Self> {
        Ok(Self {
            view,
            visible: Visible::default(),
            subset: None,
            buffers: ViewBuffers::new(gpu)?,
            version: None,
            edits: Edits::Many,
            staleness: Staleness::Lists,
        })
    }

    /// Brings the lists up to date for `view`.
    pub fn cull(&mut self, view: View, sources: &mut Sources) -> Result<()> {
        let Sources { gpu, assets, storage, index, impostors, .. } = sources;
        let now = (storage.instances.version(), storage.instances.prefab_version());
        let known = self.version.filter(|_| self.view == view);
        if known == Some(now) {
            return Ok(());
        }
        (self.view, self.version) = (view, None);
        let still_holds = match std::mem::take(&mut self.edits) {
            Edits::Few(edited) if known.is_some_and(|known| known.1 == now.1) => {
                self.visible.still_holds(storage, &view, edited)
            }
            _ => false,
        };
        if !still_holds {
            self.visible.cull(storage, index, &view);
        }
        // An impostor is baked when a view first has a use for it, and may turn out to serve less.
        if !self.visible.unmeasured.is_empty() {
            for &id in &self.visible.unmeasured {
                let prefab = &mut storage.instances.prefabs[id];
                if prefab.impostor.measured_radius.is_none() {
                    prefab.impostor.measured_radius = Some(impostors.measure(gpu, assets, prefab)?);
                }
            }
            self.visible.cull(storage, index, &view);
        }
        let keeps_lists = still_holds && self.staleness < Staleness::Lists;
        self.staleness = if keeps_lists { Staleness::Records } else { Staleness::Lists };
        self.version = Some(now);
        Ok(())
    }

    /// Draws only the instances whose slots are wanted, or with `None` all of them again.
    pub fn restrict(&mut self, is_wanted: Option<impl Fn(u32) -> bool>) {
        if is_wanted.is_some() || self.subset.is_some() {
            self.staleness = Staleness::Lists;
        }
        self.subset = is_wanted.map(|is_wanted| {
            let mut subset = self.subset.take().unwrap_or_default();
            subset.fill_from(&self.visible, is_wanted);
            subset
        });
    }

    pub fn drawn(&self) -> &Visible {
        self.subset.as_ref().unwrap_or(&self.visible)
    }

    /// Brings the instance buffers up to date with the lists.
    pub fn upload(&mut self, sources: &mut Sources) -> Result<()> {
        // An upload that fails leaves nothing that can be kept.
        let staleness = std::mem::replace(&mut self.staleness, Staleness::Lists);
        if staleness > Staleness::Fresh {
            let Sources { gpu, assets, storage, impostors, resident, .. } = sources;
            let (instances, for_shadows) = (&storage.instances, self.view.is_suns());
            self.buffers.upload(
                (gpu, assets, instances),
                (self.subset.as_ref().unwrap_or(&self.visible), staleness == Staleness::Records),
                resident,
                |prefab| impostors.get(gpu, assets, prefab, for_shadows),
            )?;
        }
        self.staleness = Staleness::Fresh;
        Ok(())
    }
}
