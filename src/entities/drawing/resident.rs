//! All of a batch's records, kept on the GPU, so that a moving camera need only send their numbers.

use super::{
    instance_buffer::{reserve, write_records},
    list_diff::coalesce,
};
use crate::{
    Gpu, Result,
    entities::storage::{Batch, Version},
    gl::{Buffer, BufferTexture},
};

pub const RECORDS_UNIT: u8 = 1;

/// Whole texels for each entity.
fn words(batch: &Batch) -> usize {
    batch.record_words().next_multiple_of(4)
}

pub struct ResidentRecords {
    texture: BufferTexture,
    version: Version,
}

impl ResidentRecords {
    pub fn can_hold(gpu: &Gpu, batch: &Batch) -> bool {
        let limit = (gpu.capabilities().max_buffer_texels as usize * BufferTexture::TEXEL_BYTES)
            .min(1 << 30);
        batch.records().len() * 4 * words(batch) <= limit
    }

    pub fn new(gpu: &Gpu, label: &str) -> Result<Self> {
        let texture = BufferTexture::new(gpu, label, Buffer::new(gpu, label)?, RECORDS_UNIT)?;
        Ok(Self { texture, version: Version::default() })
    }

    pub fn follow(&mut self, gpu: &Gpu, batch: &Batch) -> Result<()> {
        let (records, buffer) = (batch.records(), self.texture.buffer());
        // If this fails half way, all are sent next time.
        let edited = batch.log().since(std::mem::take(&mut self.version));
        reserve(gpu, buffer, records.len() * 4 * words(batch), edited.is_some())?;
        let stretches = match edited {
            Some(slots) => {
                coalesce(slots.into_iter().map(|slot| slot as usize..slot as usize + 1).collect())
            }
            None => std::iter::once(0..records.len()).collect(),
        };
        write_records(buffer, batch, words(batch), stretches, |slot| slot);
        self.version = batch.log().version();
        Ok(())
    }

    pub fn bind(&self) {
        self.texture.bind(RECORDS_UNIT);
    }
}
