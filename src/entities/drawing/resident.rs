//! Every instance's record, kept on the GPU, so that a moving camera need only send their slots.

use super::slot_table::SlotTable;
use crate::{
    Gpu, Result,
    entities::storage::{Edits, Instances, Item, Record},
};

pub const RECORDS_UNIT: u8 = 1;

/// A view of under one in this many instances is not worth the memory for them all.
const MIN_SHARE: usize = 32;
/// After a mass edit, this many renders must pass without another before records are sent here. It
/// is more than one frame is likely to have, so a world that keeps moving never pays for that.
const QUIET_RENDERS: u32 = 9;
/// The same after the edit that fills the world, which says nothing of how busy it will be. One
/// render goes without, since a world that is drawn only once would gain nothing.
const FIRST_QUIET_RENDERS: u32 = 2;
/// A frame sends at least this many of the records that are still missing.
const MIN_SENT: usize = 4096;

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
    /// The renders still to come before the last mass edit counts as past. `None` until the first.
    wait: Option<u32>,
    table: Option<SlotTable>,
    /// The slots below this have been sent.
    sent: usize,
}

impl ResidentRecords {
    pub fn note_edits(&mut self, edits: &Edits, slots: usize) {
        self.edits.append(edits, slots);
        if matches!(edits, Edits::Many) {
            self.wait = Some(self.wait.map_or(FIRST_QUIET_RENDERS, |_| QUIET_RENDERS));
        }
    }

    /// Call as each render starts.
    pub fn count_render(&mut self) {
        self.wait = self.wait.map(|wait| wait.saturating_sub(1));
    }

    /// Whether most instances have moved of late.
    pub fn is_busy(&self) -> bool {
        self.wait >= Some(FIRST_QUIET_RENDERS)
    }

    /// Works toward holding every record, for a view that would draw `wanted` of them from here,
    /// and says whether it now does. A frame sends about as much as it would have to without it,
    /// so that none stalls.
    pub fn sync(&mut self, gpu: &Gpu, instances: &Instances, wanted: usize) -> Result<bool> {
        if self.wait > Some(0) {
            return Ok(false);
        }
        let (slots, words) = (instances.spheres().len(), record_words(instances));
        if wanted == 0
            || !SlotTable::fits(gpu, slots, words)
            || (self.sent == 0 && wanted * MIN_SHARE < slots)
        {
            return Ok(false);
        }
        let table = match &mut self.table {
            Some(table) => table,
            none => none.insert(SlotTable::new(gpu, "resident records", RECORDS_UNIT)?),
        };
        // If this fails, no record is left.
        let mut sent = std::mem::take(&mut self.sent);
        let is_kept = table.reserve(gpu, slots, words)?;
        let write = |slot, words: &mut [u32]| write_record(instances, Item::whole(slot), words);
        match std::mem::take(&mut self.edits) {
            Edits::Few(mut edited) if is_kept => {
                edited.retain(|&slot| (slot as usize) < sent);
                table.write_slots(edited, write);
            }
            _ => sent = 0,
        }
        self.sent = slots.min(sent + wanted.max(MIN_SENT));
        table.write_range(sent..self.sent, write);
        Ok(self.sent == slots)
    }

    pub(super) fn bind(&self) {
        self.table.iter().for_each(SlotTable::bind);
    }
}
