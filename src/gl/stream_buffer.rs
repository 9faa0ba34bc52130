use super::{Buffer, Gpu, Usage};
use crate::Result;

/// From this many words on, mapping a buffer is quicker than `glBufferSubData`, whose copy is on one
/// core: for a million records on an NVIDIA GPU, that copy takes 20 ms.
const MIN_STAGED: usize = 1 << 15;
/// A staging buffer of up to this many bytes is kept while it is not needed. Making even a small
/// one takes NVIDIA's driver 3 ms, which would stall a light frame.
const MAX_IDLE_STAGING: usize = 1 << 22;

/// A vertex buffer whose whole contents are replaced from frame to frame.
pub struct StreamBuffer {
    gpu: Gpu,
    buffer: Buffer,
    is_read_once: bool,
    /// Where a few words are gathered.
    gathered: Vec<u32>,
    /// Where many are written, for the GPU to copy. A driver keeps a buffer that is mapped in the
    /// host's memory, which is slow to draw from.
    staging: Option<Buffer>,
}

impl StreamBuffer {
    /// What the GPU reads once and in order is quickest left in the host's memory.
    pub fn new(gpu: &Gpu, label: &str, is_read_once: bool) -> Result<Self> {
        let buffer = Buffer::new(gpu, label)?;
        Ok(Self { gpu: gpu.clone(), buffer, is_read_once, gathered: Vec::new(), staging: None })
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// `fill` writes so many `words`. What the CPU writes to is orphaned first, so this never waits
    /// for a draw that still reads the last contents.
    pub fn replace(&mut self, words: usize, fill: impl FnOnce(&mut [u32])) -> Result<()> {
        let (bytes, held) = (words.saturating_mul(4), self.buffer.bytes());
        if bytes > held || bytes.max(4096) < held / 8 {
            self.buffer.allocate(bytes.saturating_add(bytes / 4), Usage::Dynamic)?;
            let needed = self.buffer.bytes();
            self.staging.take_if(|it| it.bytes() > needed.max(MAX_IDLE_STAGING));
        }
        if words == 0 {
            return Ok(());
        }
        // A software renderer has only the host's memory.
        if self.is_read_once || self.gpu.capabilities().software {
            return self.buffer.write_mapped(words, fill);
        }
        if words < MIN_STAGED {
            self.gathered.resize(words, 0);
            fill(&mut self.gathered);
            self.buffer.allocate(self.buffer.bytes(), Usage::Dynamic)?;
            self.buffer.write([(0, &self.gathered[..])]);
            return Ok(());
        }
        let staging = match &mut self.staging {
            Some(staging) => staging,
            none => none.insert(Buffer::new(&self.gpu, "staging")?),
        };
        if staging.bytes() < bytes {
            staging.allocate_as(glow::ARRAY_BUFFER, self.buffer.bytes(), glow::STREAM_DRAW)?;
        }
        staging.write_mapped(words, fill)?;
        self.buffer.copy_from(staging, 0..bytes, 0);
        Ok(())
    }
}
