use super::{Buffer, Gpu, Usage};
use crate::Result;

/// From this many words on, mapping a buffer is quicker than `glBufferSubData`, whose copy is on one
/// core: for a million records on an NVIDIA GPU, that copy takes 20 ms.
const MIN_STAGED: usize = 1 << 15;
/// A staging buffer of up to this many bytes is kept while it is not needed. Making even a small
/// one can take milliseconds, which would stall a light frame.
const MAX_IDLE_STAGING: usize = 1 << 22;

/// A vertex buffer whose whole contents are replaced from frame to frame.
pub struct StreamBuffer {
    gpu: Gpu,
    buffer: Buffer,
    /// It is written to directly, and so stays in the host's memory.
    is_mapped: bool,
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
        // A software renderer has only the host's memory.
        let is_mapped = is_read_once || gpu.capabilities().software;
        Ok(Self { gpu: gpu.clone(), buffer, is_mapped, gathered: Vec::new(), staging: None })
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
        if self.is_mapped {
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

#[cfg(all(test, feature = "headless"))]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_writing_gives_the_words_as_the_size_changes() {
        let gpu = crate::context::headless(Default::default()).unwrap();
        let sizes = [5, MIN_STAGED, 1 << 21, 7, MIN_STAGED + 1, 3, 2 * MIN_STAGED, MIN_STAGED - 1];
        for is_mapped in [false, true] {
            let mut stream = StreamBuffer::new(&gpu, "words", false).unwrap();
            stream.is_mapped = is_mapped;
            for (count, first) in sizes.into_iter().zip(0u32..) {
                let words = Vec::from_iter((first..).take(count));
                stream.replace(count, |target| target.copy_from_slice(&words)).unwrap();
                assert!(stream.buffer.read::<u32>(0..count).unwrap() == words, "{count}");
                let staged = stream.staging.as_ref().map_or(0, Buffer::bytes);
                assert!(staged <= MAX_IDLE_STAGING.max(stream.buffer.bytes()));
                assert_eq!(staged > 0, !is_mapped && first != 0 && first != 3);
            }
        }
        gpu.check().unwrap();
    }
}
