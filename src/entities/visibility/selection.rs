//! The entities of one batch that one camera sees, kept from frame to frame.

use super::{
    classify::{Classifier, Detail, ViewTests},
    index::SpatialIndex,
};
use crate::entities::storage::{Batch, Version};

/// With over one entity in this many in view, a pass over all beats gathering and sorting those.
const SPARSE: usize = 8;

#[derive(Default)]
pub struct Selection {
    /// For each level, its slots in order.
    pub lists: Vec<Vec<u32>>,
    /// The slots edited before the last update, unless most were.
    pub edited: Option<Vec<u32>>,
    /// Whether the last update may have changed the lists.
    pub lists_changed: bool,
    version: Version,
    /// Where the edited entities are judged into.
    judged: Vec<Vec<u32>>,
}

impl Selection {
    pub fn is_behind(&self, batch: &Batch) -> bool {
        self.version != batch.version()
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
        self.edited = batch.edited_since(std::mem::replace(&mut self.version, batch.version()));
        let is_new = self.lists.len() != detail.level_count();
        let is_sparse = !is_new && self.count() * SPARSE < batch.spheres().len();
        self.lists.resize(detail.level_count(), Vec::new());
        let classifier = Classifier::new(view, batch, detail);
        self.lists_changed = true;

        if let Some(edited) = self.edited.as_ref().filter(|_| !view_changed && !is_new) {
            self.judged.resize(self.lists.len(), Vec::new());
            classifier.judge(edited, &mut self.judged);
            let patched =
                self.lists.iter_mut().zip(&self.judged).map(|(list, now)| patch(list, edited, now));
            self.lists_changed = patched.fold(false, |any, changed| any | changed);
        } else if is_sparse
            && view.culls()
            && !batch.key.raw
            && let Some(candidates) = index.candidates(batch, |bounds| view.may_see(bounds))
        {
            classifier.judge(&candidates, &mut self.lists);
        } else {
            classifier.judge_all(&mut self.lists);
        }
    }
}

/// Leaves in `list`, of the `edited` slots, just those in `now`. Says whether that changed it.
fn patch(list: &mut Vec<u32>, edited: &[u32], now: &[u32]) -> bool {
    if positions_in(list, edited).map(|position| &list[position]).eq(now) {
        return false;
    }
    let before: Vec<_> = positions_in(list, edited).collect();
    let mut edited = before.iter().peekable();
    let mut position = 0;
    list.retain(|_| {
        position += 1;
        edited.next_if_eq(&&(position - 1)).is_none()
    });
    list.extend(now);
    // A stable sort merges two runs in one pass.
    list.sort();
    true
}

/// Where in `list` those of `slots` are that it holds. Both are in order.
pub fn positions_in(list: &[u32], slots: &[u32]) -> impl Iterator<Item = usize> {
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
