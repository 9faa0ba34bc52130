//! What each instance plays, kept on the GPU by slot, so that playing uploads nothing.

use super::{rigs::Rigs, slot_table::SlotTable};
use crate::{
    Error, Gpu, Result,
    entities::storage::{Edits, Instances, Item, Playhead},
    gl::BoundProgram,
};

const PLAYBACKS_UNIT: u8 = 6;
/// Three texels, as in `playback.glsl`.
const WORDS: usize = 12;
/// Shaders take the time from the nearest multiple of this many seconds, so a float holds it to a
/// tenth of a millisecond however long the run. The table is written again when that changes.
const EPOCH_SECONDS: f64 = 2048.0;

#[derive(Default)]
pub struct PlaybackTable {
    table: Option<SlotTable>,
    /// `None` unless the table holds every slot.
    epoch: Option<f64>,
}

impl PlaybackTable {
    pub fn sync(
        &mut self,
        gpu: &Gpu,
        instances: &mut Instances,
        rigs: &Rigs,
        time: f64,
    ) -> Result<()> {
        let slots = instances.playbacks.slot_count();
        if slots == 0 {
            return Ok(());
        }
        let (epoch, known) = ((time / EPOCH_SECONDS).round() * EPOCH_SECONDS, self.epoch.take());
        if !SlotTable::fits(gpu, slots, WORDS) {
            return Err(Error::OutOfMemory(format!("the clips of {slots} entities")));
        }
        let table = match &mut self.table {
            Some(table) => table,
            none => none.insert(SlotTable::new(gpu, "playbacks", PLAYBACKS_UNIT)?),
        };
        let is_kept = table.reserve(gpu, slots, WORDS)? && known == Some(epoch);
        let edits = instances.playbacks.take_edits();
        let write = |slot, words: &mut [u32]| {
            words.copy_from_slice(&entry(instances, rigs, slot, epoch).unwrap_or_default())
        };
        match edits {
            Edits::Few(edited) if is_kept => table.write_slots(edited, write),
            _ => table.write_range(0..slots, write),
        }
        self.epoch = Some(epoch);
        Ok(())
    }

    pub fn set_uniforms(&self, program: &BoundProgram, time: f64) {
        self.table.iter().for_each(SlotTable::bind);
        program.set("ic_playbacks", i32::from(PLAYBACKS_UNIT));
        program.set("ic_since_epoch", (time - self.epoch.unwrap_or(0.0)) as f32);
    }
}

/// `None` if the slot plays nothing.
fn entry(instances: &Instances, rigs: &Rigs, slot: u32, epoch: f64) -> Option<[u32; WORDS]> {
    let (playing, prefab) = (instances.playbacks.get(slot)?, instances.prefab(slot));
    let texel = |playhead: Playhead, last: u32| {
        let played = rigs.played(prefab.rig?, playhead.clip)?;
        let per_second = if played.duration > 0.0 { played.duration.recip() } else { 0.0 };
        let cycles = playhead.seconds_at(epoch) * per_second;
        let cycles = if playhead.looping { cycles.rem_euclid(1.0) } else { cycles };
        let [cycles, rate] =
            [cycles, f64::from(playhead.speed) * per_second].map(|it| (it as f32).to_bits());
        Some([played.header() | u32::from(playhead.looping) << 31, cycles, rate, last])
    };
    let color = u32::from_le_bytes(instances.record(Item::whole(slot)).color);
    let (from, progress) = match &playing.fade {
        Some(fade) => {
            let rate = (fade.end - fade.start).recip();
            (fade.from, [(fade.start - epoch) as f32, (rate as f32).min(1e6)])
        }
        None => (playing.playhead, [-1e9, 1.0]),
    };
    let fade = [progress[0].to_bits(), progress[1].to_bits(), 0, 0];
    let own_joint = prefab.own_joint().unwrap_or(0);
    Some(bytemuck::cast([texel(playing.playhead, color)?, texel(from, own_joint)?, fade]))
}
