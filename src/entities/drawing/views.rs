//! Keeps the lists of several cameras, each for as long as it stays still.

use super::view_lists::ViewLists;
use crate::{Gpu, Result, entities::visibility::View};
use std::collections::VecDeque;

/// Enough for the faces of a cube map and two more.
const MAX_VIEWS: usize = 8;
/// What has not been drawn for this many renders gives its memory back.
pub const MAX_IDLE: u64 = 600;

struct Entry {
    lists: ViewLists,
    /// This very view came back after another was drawn, so it is a still camera that takes turns.
    /// Every other view shares one entry, since nothing of a moving camera's lists can be reused.
    is_kept: bool,
    last_drawn: u64,
}

#[derive(Default)]
pub struct Views {
    /// The one drawn last is last.
    entries: Vec<Entry>,
    /// The last few views that had no entry.
    missed: VecDeque<View>,
    renders: u64,
}

impl Views {
    pub fn current(&self) -> Option<&ViewLists> {
        self.entries.last().map(|entry| &entry.lists)
    }

    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut ViewLists> {
        self.entries.iter_mut().map(|entry| &mut entry.lists)
    }

    /// The lists to use for `view`, which become the current ones.
    pub fn select(&mut self, gpu: &Gpu, view: View) -> Result<&mut ViewLists> {
        self.renders += 1;
        self.entries.retain(|entry| self.renders - entry.last_drawn < MAX_IDLE);
        let known = self.entries.iter().position(|entry| entry.lists.view == view);
        let spare = || {
            self.entries
                .iter()
                .position(|entry| !entry.is_kept)
                .or((self.entries.len() == MAX_VIEWS).then_some(0))
        };
        let mut entry = match known.or_else(spare) {
            Some(index) => self.entries.remove(index),
            None => Entry { lists: ViewLists::new(gpu, view)?, is_kept: false, last_drawn: 0 },
        };
        if known.is_none() {
            entry.is_kept = self.missed.contains(&view);
            self.missed.truncate(MAX_VIEWS - 1);
            self.missed.push_front(view);
        }
        entry.last_drawn = self.renders;
        let last = self.entries.len();
        self.entries.push(entry);
        Ok(&mut self.entries[last].lists)
    }
}
