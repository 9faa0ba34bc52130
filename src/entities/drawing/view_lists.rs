//! What one view shows, a camera's or the sun's, kept up to date on the CPU and on the GPU.

use super::{
    assets::Assets, impostors::Impostors, playback_table::PlaybackTable, resident::ResidentRecords,
    view_buffers::ViewBuffers,
};
use crate::{
    Gpu, Result,
    entities::{
        storage::{Edits, Storage},
        threads,
        visibility::{SpatialIndex, View, Visible},
    },
};

/// What all views are made from.
pub struct Sources<'a> {
    pub gpu: &'a Gpu,
    pub assets: &'a Assets,
    pub storage: &'a mut Storage,
    pub index: &'a mut SpatialIndex,
    pub impostors: &'a mut Impostors,
    pub resident: &'a mut ResidentRecords,
    pub playbacks: &'a PlaybackTable,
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

    /// Brings the lists up to date for a camera's `view`.
    pub fn cull(&mut self, view: View, sources: &mut Sources) -> Result<()> {
        let storage = &*sources.storage;
        if let Some(visible) = self.outdated(view, storage) {
            visible.cull(storage, sources.index.sync(storage.instances.spheres()), &view);
        }
        self.measure_impostors(sources)
    }

    /// An impostor is baked when a view first has a use for it, and may turn out to serve less.
    pub fn measure_impostors(&mut self, sources: &mut Sources) -> Result<()> {
        let Sources { gpu, assets, storage, index, impostors, .. } = sources;
        while !self.visible.unmeasured.is_empty() {
            for &(id, which) in &self.visible.unmeasured {
                let prefab = &mut storage.instances.prefabs[id];
                if prefab.impostors[which].measured_radius.is_none() {
                    let radius = impostors.measure(gpu, assets, prefab, prefab.impostors[which])?;
                    prefab.impostors[which].measured_radius = Some(radius);
                }
            }
            self.visible.cull(storage, index, &self.view);
            self.staleness = Staleness::Lists;
        }
        Ok(())
    }

    /// Culls views side by side. Each must then measure its impostors.
    pub fn cull_together<'a>(
        all: impl Iterator<Item = (&'a mut Self, View)>,
        sources: &mut Sources,
    ) {
        let storage = &*sources.storage;
        let index = sources.index.sync(storage.instances.spheres());
        let outdated: Vec<_> =
            all.filter_map(|(lists, view)| Some((lists.outdated(view, storage)?, view))).collect();
        // Each is likely to list about as many as it did.
        let cost = |visible: &Visible| {
            index.search_cost(visible.items.len(), storage.instances.spheres().len())
        };
        let count = outdated.iter().map(|(visible, _)| cost(visible)).sum();
        threads::for_each(count, outdated.into_iter(), |(visible, view)| {
            visible.cull(storage, index, &view)
        });
    }

    /// Takes up `view`. Returns the lists if the caller has to cull them again.
    fn outdated(&mut self, view: View, storage: &Storage) -> Option<&mut Visible> {
        let now = (storage.instances.version(), storage.instances.prefab_version());
        let known = self.version.replace(now).filter(|_| self.view == view);
        if known == Some(now) {
            return None;
        }
        self.view = view;
        let still_holds = match std::mem::take(&mut self.edits) {
            Edits::Few(edited) if known.is_some_and(|known| known.1 == now.1) => {
                self.visible.still_holds(storage, &view, edited)
            }
            _ => false,
        };
        let keeps_lists = still_holds && self.staleness < Staleness::Lists;
        self.staleness = if keeps_lists { Staleness::Records } else { Staleness::Lists };
        (!still_holds).then_some(&mut self.visible)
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
                |prefab, form| impostors.get(gpu, assets, (prefab, form), for_shadows),
            )?;
        }
        self.staleness = Staleness::Fresh;
        Ok(())
    }
}
