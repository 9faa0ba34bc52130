//! A buffer texture with one entry for each slot, which shaders index by the slot.

use crate::{
    Gpu, Result,
    gl::{Buffer, BufferTexture, Usage},
};
use std::ops::Range;

/// Sending this many unchanged entries costs less than starting another upload.
const MAX_GAP: u32 = 4;
/// So many entries stay in the cache between gathering and sending.
const CHUNK: usize = 4096;
const TEXEL_WORDS: usize = BufferTexture::TEXEL_BYTES / 4;

pub struct SlotTable {
    texture: BufferTexture,
    unit: u8,
    /// Those of an entry. It starts at a texel, so padding may follow it.
    words: usize,
}

impl SlotTable {
    pub fn new(gpu: &Gpu, label: &str, unit: u8) -> Result<Self> {
        let texture = BufferTexture::new(gpu, label, Buffer::new(gpu, label)?, unit)?;
        Ok(Self { texture, unit, words: 0 })
    }

    /// Whether a shader could read so many entries of so many words.
    pub fn fits(gpu: &Gpu, slots: usize, words: usize) -> bool {
        bytes(slots, words) <= BufferTexture::max_bytes(gpu)
    }

    /// Makes room for entries that [fit](Self::fits). Returns whether the old ones are still there.
    pub fn reserve(&mut self, gpu: &Gpu, slots: usize, words: usize) -> Result<bool> {
        let (buffer, bytes) = (self.texture.buffer(), bytes(slots, words));
        let is_kept = std::mem::replace(&mut self.words, words) == words && buffer.bytes() >= bytes;
        if !is_kept {
            let with_room = (bytes + bytes / 4).min(BufferTexture::max_bytes(gpu));
            buffer.allocate(with_room, Usage::Dynamic)?;
        }
        Ok(is_kept)
    }

    /// Sends the entries of a range of slots, which `entry` writes.
    pub fn write_range(&self, slots: Range<usize>, entry: impl Fn(u32, &mut [u32])) {
        self.write(std::iter::once(slots), entry);
    }

    /// The same for scattered slots. Close ones go in one upload, with the slots between them.
    pub fn write_slots(&self, mut slots: Vec<u32>, entry: impl Fn(u32, &mut [u32])) {
        slots.sort_unstable();
        let runs = slots.chunk_by(|last, next| next - last <= MAX_GAP + 1);
        self.write(runs.map(|run| run[0] as usize..run[run.len() - 1] as usize + 1), entry);
    }

    pub fn bind(&self) {
        self.texture.bind(self.unit);
    }

    fn write(&self, runs: impl Iterator<Item = Range<usize>>, entry: impl Fn(u32, &mut [u32])) {
        let stride = self.words.next_multiple_of(TEXEL_WORDS);
        let (send, mut gathered) = (self.texture.buffer().writer(), Vec::new());
        for Range { mut start, end } in runs {
            while start < end {
                let count = (end - start).min(CHUNK);
                gathered.resize((count - 1) * stride + self.words, 0);
                for index in 0..count {
                    entry((start + index) as u32, &mut gathered[index * stride..][..self.words]);
                }
                send(start * stride, &gathered);
                start += count;
            }
        }
    }
}

fn bytes(slots: usize, words: usize) -> usize {
    slots * words.div_ceil(TEXEL_WORDS) * BufferTexture::TEXEL_BYTES
}
