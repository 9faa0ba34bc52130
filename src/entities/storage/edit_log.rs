//! Which slots of a batch, or which batches, have changed, for each of the things that follow them
//! at their own pace: every camera's lists, the spatial index, and the records on the GPU.

use super::slots::in_order;

/// A place in an [`EditLog`]. The default is before every log's start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version(u64);

impl Version {
    pub fn edits_after(self, earlier: Self) -> usize {
        (self.0 - earlier.0) as usize
    }
}

pub struct EditLog {
    /// The version before the first of `slots`.
    start: u64,
    slots: Vec<u32>,
}

impl Default for EditLog {
    fn default() -> Self {
        Self { start: 1, slots: Vec::new() }
    }
}

impl EditLog {
    pub fn version(&self) -> Version {
        Version(self.start + self.slots.len() as u64)
    }

    /// Keeps edits of at least a sixteenth of the batch. For one who is further behind, a pass over
    /// the whole batch beats sorting and visiting them.
    #[inline]
    pub fn push(&mut self, slot: usize, batch_len: usize) {
        if self.slots.len() >= batch_len / 8 + 64 {
            self.forget(self.slots.len() / 2);
        }
        self.slots.push(slot as u32);
    }

    /// Every slot has changed.
    pub fn reset(&mut self) {
        self.forget(self.slots.len());
        self.start += 1;
    }

    /// The slots edited since `version`, in order and each once. `None` if that is too long ago.
    pub fn since(&self, version: Version) -> Option<Vec<u32>> {
        let slots = self.slots.get(version.0.checked_sub(self.start)? as usize..)?;
        Some(in_order(slots.to_vec(), slots.iter().max().map_or(0, |&last| last as usize + 1)))
    }

    #[cold]
    fn forget(&mut self, count: usize) {
        self.slots.drain(..count);
        self.start += count as u64;
    }
}
