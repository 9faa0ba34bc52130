//! Keeps a cache for each camera, so that cameras that take turns do not undo each other's work.

use super::{assets::Assets, batch_lists::BatchTextures, cached_view::CachedView};
use crate::{
    Gpu, Result,
    entities::{
        storage::Batcher,
        visibility::{View, WorldIndex},
    },
};

/// Enough for the faces of a cube map and two more.
const MAX_VIEWS: usize = 8;
/// A view that has not been drawn for this many frames gives its memory back.
const IDLE_FRAMES: u64 = 600;

struct Entry {
    cached: CachedView,
    /// The view before this one, if the camera has just moved.
    previous: Option<View>,
    last_drawn: u64,
}

#[derive(Default)]
pub struct Views {
    /// The one drawn last is last.
    entries: Vec<Entry>,
    pub index: WorldIndex,
    /// By `BatchId`.
    pub textures: Vec<BatchTextures>,
    frames: u64,
}

impl Views {
    pub fn current(&self) -> Option<&CachedView> {
        self.entries.last().map(|entry| &entry.cached)
    }

    /// Makes `view` the current one, and uploads what it lacks.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        batcher: &mut Batcher,
        view: View,
    ) -> Result<()> {
        let emptied = batcher.settle();
        if !emptied.is_empty() {
            self.entries.iter_mut().for_each(|entry| entry.cached.forget(&emptied));
        }
        for id in emptied {
            self.textures.get_mut(id).map(std::mem::take);
            self.index.of_entities.get_mut(id).map(std::mem::take);
        }
        self.frames += 1;
        if !matches!(&self.entries[..], [only] if only.cached.view == view) {
            let nearest = self.take_nearest(view);
            self.entries.push(nearest);
        }
        let Entry { cached, last_drawn, .. } = self.entries.last_mut().expect("there is a view");
        *last_drawn = self.frames;
        if cached.is_current(batcher) {
            return Ok(());
        }
        self.textures.resize_with(batcher.spheres().len(), BatchTextures::default);
        // A view whose update fails is dropped, and made afresh next time.
        cached
            .update(gpu, assets, batcher, &mut self.index, &mut self.textures)
            .inspect_err(|_| _ = self.entries.pop())
    }

    /// The entry of the camera that `view` most likely comes from, or a new one.
    fn take_nearest(&mut self, view: View) -> Entry {
        self.entries.retain(|entry| self.frames - entry.last_drawn < IDLE_FRAMES);
        let distance = |index: usize| match &self.entries[index].cached.view {
            its if *its == view => -1.0,
            its => its.distance(&view),
        };
        let nearest = (0..self.entries.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        // A view that is more like the entry's last but one is a second camera, taking turns.
        let is_same_camera = |&index: &usize| {
            let previous = self.entries[index].previous;
            distance(index) < previous.map_or(f32::INFINITY, |previous| previous.distance(&view))
        };
        let oldest = (self.entries.len() == MAX_VIEWS).then_some(0);
        let mut cached = match nearest.filter(is_same_camera).or(oldest) {
            Some(index) => self.entries.remove(index).cached,
            None => CachedView::new(view),
        };
        let previous = Some(cached.view).filter(|&previous| previous != view);
        if previous.is_some() {
            cached.move_to(view);
        }
        Entry { cached, previous, last_drawn: self.frames }
    }
}
