//! The entities of one batch that one camera sees, kept from frame to frame.

use super::{
    classify::{Classifier, Detail, ViewTests, threads_for},
    index::SpatialIndex,
};
use crate::entities::storage::{Batch, Version};

/// An entity that comes from the index, which must be gathered and sorted, costs this many times as
/// much as one in a pass over all.
const COST_FROM_INDEX: usize = 2;
/// Starting threads and joining their lists keeps a pass from gaining more than this.
const MOST_GAIN_FROM_THREADS: usize = 4;

#[derive(Default)]
pub struct Selection {
    /// For each level, its slots in order.
    pub lists: Vec<Vec<u32>>,
    /// For each level, where in its list the entities are that were edited before the last update.
    pub edited_positions: Vec<Vec<usize>>,
    /// So many were edited that they are not listed.
    pub mostly_edited: bool,
    /// Whether the last update may have changed the lists.
    pub lists_changed: bool,
    version: Version,
    /// Where the edited entities are judged into.
    judged: Vec<Vec<u32>>,
}

impl Selection {
    pub fn is_behind(&self, batch: &Batch) -> bool {
        self.version != batch.log().version()
    }

    pub fn count(&self) -> usize {
        self.lists.iter().map(Vec::len).sum()
    }

    /// With the same view as last time, this visits only the edited entities.
    pub fn update(
        &mut self,
        batch: &Batch,
        index: &mut SpatialIndex,
        detail: Detail,
        view: &ViewTests,
        view_changed: bool,
    ) {
        let edited = batch.log().since(std::mem::replace(&mut self.version, batch.log().version()));
        let (levels, is_new) = (detail.level_count(), self.lists.len() != detail.level_count());
        let slots = batch.spheres().len();
        let is_sparse = !is_new
            && self.count() * COST_FROM_INDEX
                < slots / threads_for(slots).min(MOST_GAIN_FROM_THREADS);
        self.lists.resize(levels, Vec::new());
        self.edited_positions.resize(levels, Vec::new());
        self.mostly_edited = edited.is_none();
        let classifier = Classifier::new(view, batch, detail);

        if let Some(edited) = edited.as_ref().filter(|_| !view_changed && !is_new) {
            self.judged.resize(levels, Vec::new());
            classifier.judge(edited, &mut self.judged);
            self.locate(edited);
            self.lists_changed = false;
            for ((list, before), now) in
                self.lists.iter_mut().zip(&self.edited_positions).zip(&self.judged)
            {
                self.lists_changed |= patch(list, before, now);
            }
        } else {
            self.lists_changed = true;
            let has_use_for_index = is_sparse && view.culls() && !batch.key.raw;
            match has_use_for_index
                .then(|| index.candidates(batch.spheres(), |bounds| view.may_see(bounds)))
                .flatten()
            {
                Some(candidates) => classifier.judge(&candidates, &mut self.lists),
                None => classifier.judge_all(&mut self.lists),
            }
        }
        if self.lists_changed {
            self.locate(&edited.unwrap_or_default());
        }
    }

    fn locate(&mut self, edited: &[u32]) {
        for (list, positions) in self.lists.iter().zip(&mut self.edited_positions) {
            positions.clear();
            positions.extend(positions_in(list, edited));
        }
    }
}

/// Puts the slots `now` in place of those at the positions `before`. Says whether that changed it.
fn patch(list: &mut Vec<u32>, before: &[usize], now: &[u32]) -> bool {
    if before.iter().map(|&position| &list[position]).eq(now) {
        return false;
    }
    let (mut before, mut positions) = (before.iter().copied().peekable(), 0..);
    list.retain(|_| positions.next().is_none_or(|position| before.next_if_eq(&position).is_none()));
    list.extend(now);
    // A stable sort merges two runs in one pass.
    list.sort();
    true
}

/// Where in `list` those of `slots` are that it holds. Both are in order.
fn positions_in(list: &[u32], slots: &[u32]) -> impl Iterator<Item = usize> {
    let mut start = 0;
    slots.iter().filter_map(move |&slot| {
        // No slot repeats, so this one is at most this far on. In a full list it is right there.
        let farthest = (start + slot.checked_sub(*list.get(start)?)? as usize).min(list.len() - 1);
        start = if list[farthest] == slot {
            farthest
        } else {
            start + list[start..=farthest].partition_point(|&other| other < slot)
        };
        (list.get(start) == Some(&slot)).then_some(start)
    })
}
