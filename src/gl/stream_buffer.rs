use super::{Buffer, Gpu, Usage};
use crate::Result;

/// A vertex buffer whose whole contents are replaced from frame to frame.
pub struct StreamBuffer {
    buffer: Buffer,
    /// Where the words are gathered for `glBufferSubData`. `None` if the buffer is mapped instead.
    gathered: Option<Vec<u32>>,
}

impl StreamBuffer {
    /// A mapped one spares the driver's copy, which is on one core: for a million records on an
    /// NVIDIA GPU, that is 20 ms. But the driver then keeps it in the host's memory, which suits
    /// only data that the GPU reads once and in order.
    pub fn new(gpu: &Gpu, label: &str, is_mapped: bool) -> Result<Self> {
        // A software renderer has no other memory.
        let is_mapped = is_mapped || gpu.capabilities().software;
        Ok(Self { buffer: Buffer::new(gpu, label)?, gathered: (!is_mapped).then(Vec::new) })
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// `fill` writes so many `words`. The old store is orphaned, so this never waits for a draw
    /// that still reads it.
    pub fn replace(&mut self, words: usize, fill: impl FnOnce(&mut [u32])) -> Result<()> {
        let (bytes, held) = (words.saturating_mul(4), self.buffer.bytes());
        let fits = bytes <= held && bytes.max(4096) >= held / 8;
        if !fits || (words > 0 && self.gathered.is_some()) {
            self.buffer.allocate(
                if fits { held } else { bytes.saturating_add(bytes / 4) },
                Usage::Dynamic,
            )?;
        }
        match &mut self.gathered {
            None if words == 0 => Ok(()),
            None => self.buffer.write_mapped(words, fill),
            Some(gathered) => {
                gathered.resize(words, 0);
                gathered.shrink_to(self.buffer.bytes() / 4);
                fill(gathered);
                self.buffer.write((words > 0).then_some((0, &gathered[..])));
                Ok(())
            }
        }
    }
}
