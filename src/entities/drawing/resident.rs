//! Every instance's record, kept on the GPU, so that a moving camera need only send their slots.

use crate::{
    Gpu, Result,
    entities::storage::{Edits, Instances, Item, Record},
    gl::{Buffer, BufferTexture, Usage},
};
use std::ops::Range;

pub const RECORDS_UNIT: u8 = 1;

/// Sending this many unchanged records costs less than starting another upload.
const MAX_GAP: u32 = 4;
/// A view of under one in this many instances is not worth the memory for them all.
const MIN_SHARE: usize = 32;
/// After a mass edit, this many renders must pass without another before records are sent here. It
/// is more than one frame is likely to have, so a world that keeps moving never pays for that.
const QUIET_RENDERS: u32 = 9;
/// Small enough to stay in the cache between gathering and sending.
const CHUNK: usize = 4096;

/// The words that the shaders read of each instance.
pub fn record_words(instances: &Instances) -> usize {
    Record::WORDS + if instances.has_data() { 4 } else { 0 }
}

/// Writes an item's record, and its data if there is room for that.
#[inline]
pub fn write_record(instances: &Instances, item: Item, words: &mut [u32]) {
    let (record, rest) = words.split_at_mut(Record::WORDS);
    record.copy_from_slice(bytemuck::cast_ref::<_, [u32; Record::WORDS]>(&instances.record(item)));
    if let Some(data) = rest.first_chunk_mut::<4>() {
        *data = instances.data(item.slot).to_array().map(f32::to_bits);
    }
}

#[derive(Default)]
pub struct ResidentRecords {
    edits: Edits,
    /// The renders still to come before the last mass edit counts as past. `None` until the
    /// first, which fills the world and says nothing of how busy it will be.
    wait: Option<u32>,
    texture: Option<BufferTexture>,
    /// For each record, in whole texels.
    words: usize,
    /// The slots below this have been sent.
    sent: usize,
}

impl ResidentRecords {
    pub fn note_edits(&mut self, edits: &Edits, slots: usize) {
        self.edits.append(edits, slots);
        if matches!(edits, Edits::Many) {
            self.wait = Some(self.wait.map_or(2, |_| QUIET_RENDERS));
        }
    }

    /// Call as each render starts.
    pub fn count_render(&mut self) {
        self.wait = self.wait.map(|wait| wait.saturating_sub(1));
    }

    /// Whether most instances have moved of late.
    pub fn is_busy(&self) -> bool {
        self.wait > Some(1)
    }

    /// Works toward holding every record, for a view that would draw `wanted` of them from here,
    /// and says whether it now does. A frame sends about as much as it would have to without it,
    /// so that none stalls.
    pub fn sync(&mut self, gpu: &Gpu, instances: &Instances, wanted: usize) -> Result<bool> {
        if self.wait > Some(0) {
            return Ok(false);
        }
        let (slots, words) =
            (instances.spheres().len(), record_words(instances).next_multiple_of(4));
        let limit = BufferTexture::max_bytes(gpu);
        if wanted == 0
            || 4 * words * slots > limit
            || (self.sent == 0 && wanted * MIN_SHARE < slots)
        {
            return Ok(false);
        }
        let buffer = match &self.texture {
            Some(texture) => texture.buffer().clone(),
            None => {
                let label = "resident records";
                self.texture
                    .insert(BufferTexture::new(gpu, label, Buffer::new(gpu, label)?, RECORDS_UNIT)?)
                    .buffer()
                    .clone()
            }
        };
        if std::mem::replace(&mut self.words, words) != words || buffer.bytes() < 4 * words * slots
        {
            self.sent = 0;
            buffer.allocate((5 * words * slots).min(limit), Usage::Dynamic)?;
        }
        let write = |slot, words: &mut [u32]| write_record(instances, Item::whole(slot), words);
        match std::mem::take(&mut self.edits) {
            Edits::Few(mut edited) => {
                edited.retain(|&slot| (slot as usize) < self.sent);
                write_slots(&buffer, edited, words, write);
            }
            Edits::Many => self.sent = 0,
        }
        let end = slots.min(self.sent + wanted.max(CHUNK));
        write_range(&buffer, std::mem::replace(&mut self.sent, end)..end, words, write);
        Ok(self.sent == slots)
    }

    pub(super) fn bind(&self) {
        self.texture.iter().for_each(|texture| texture.bind(RECORDS_UNIT));
    }
}

/// Sends a range of slots to a buffer that has so many `words` for each, which `write` gives.
pub fn write_range(
    buffer: &Buffer,
    slots: Range<usize>,
    words: usize,
    write: impl Fn(u32, &mut [u32]),
) {
    let mut gathered = vec![0; slots.len().min(CHUNK) * words];
    for first in slots.clone().step_by(CHUNK) {
        let gathered = &mut gathered[..(slots.end - first).min(CHUNK) * words];
        (first as u32..)
            .zip(gathered.chunks_exact_mut(words))
            .for_each(|(slot, it)| write(slot, it));
        buffer.write([(first * words, &*gathered)]);
    }
}

/// The same for scattered slots. Those that are close go in one upload, with the slots between them.
pub fn write_slots(
    buffer: &Buffer,
    mut slots: Vec<u32>,
    words: usize,
    write: impl Fn(u32, &mut [u32]),
) {
    slots.sort_unstable();
    let runs = || {
        let runs = slots.chunk_by(|last, next| next - last <= MAX_GAP + 1);
        runs.map(|run| run[0]..run[run.len() - 1] + 1)
    };
    let mut gathered = vec![0; runs().map(|run| run.len()).sum::<usize>() * words];
    let mut targets = gathered.chunks_exact_mut(words);
    runs().for_each(|run| run.zip(&mut targets).for_each(|(slot, words)| write(slot, words)));
    let mut unsent = &gathered[..];
    buffer.write(runs().map(|run| {
        (run.start as usize * words, unsent.split_off(..run.len() * words).unwrap_or_default())
    }));
}
