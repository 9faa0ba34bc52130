//! What each instance plays, as a function of the world's time.

use super::edits::Edits;
use std::collections::BTreeSet;

/// A position in a clip, as a function of the time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    /// An index into the clips of the instance's rig.
    pub clip: u32,
    /// The seconds into the clip at a time of 0, before they are wrapped or clamped.
    pub origin: f64,
    pub speed: f32,
    pub looping: bool,
}

impl Playhead {
    /// The seconds into the clip, before they are wrapped or clamped.
    pub fn seconds_at(self, time: f64) -> f64 {
        self.origin + f64::from(self.speed) * time
    }

    /// From 0 to the clip's `duration`.
    pub fn position_at(self, time: f64, duration: f64) -> f64 {
        match self.seconds_at(time) {
            seconds if self.looping && duration > 0.0 => seconds.rem_euclid(duration),
            seconds => seconds.clamp(0.0, duration),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fade {
    pub from: Playhead,
    /// These two are in the world's time, and `start` is the earlier.
    pub start: f64,
    pub end: f64,
}

impl Fade {
    /// The new clip's share of the pose.
    pub fn progress_at(&self, time: f64) -> f64 {
        ((time - self.start) / (self.end - self.start)).clamp(0.0, 1.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Playing {
    pub playhead: Playhead,
    /// It is kept once it is over, since the time may go back.
    pub fade: Option<Box<Fade>>,
}

impl Playing {
    /// The one that has the greater share of the pose.
    pub fn main_playhead(&self, time: f64) -> Playhead {
        self.fade
            .as_ref()
            .filter(|it| it.progress_at(time) < 0.5)
            .map_or(self.playhead, |it| it.from)
    }
}

/// The clips that an instance's bounds and levels of detail must allow for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clips {
    pub current: u32,
    pub fading_from: Option<u32>,
}

#[derive(Default)]
pub struct Playbacks {
    /// By slot, up to the last that has ever played.
    slots: Vec<Option<Playing>>,
    /// The time for which the instances' prefabs were chosen.
    time: f64,
    /// The end and the slot of each fade that is not over at that time.
    fading: BTreeSet<(i64, u32)>,
    /// Every fade that is not in `fading` has ended by this time.
    faded_by: Option<f64>,
    edits: Edits,
}

/// A sort key for a time, since floats are not `Ord`.
fn time_key(time: f64) -> i64 {
    let magnitude = time.abs().to_bits() as i64;
    if time < 0.0 { -magnitude } else { magnitude }
}

impl Playbacks {
    pub fn get(&self, slot: u32) -> Option<&Playing> {
        self.slots.get(slot as usize)?.as_ref()
    }

    /// No slot from here on plays.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn has_fades(&self) -> bool {
        !self.fading.is_empty()
    }

    pub fn clips_of(&self, Playing { playhead, fade }: &Playing) -> Clips {
        let fade = fade.as_ref().filter(|fade| fade.end > self.time);
        Clips { current: playhead.clip, fading_from: fade.map(|fade| fade.from.clip) }
    }

    #[inline]
    pub fn set(&mut self, slot: u32, playing: Option<Playing>) {
        if playing.is_none() && self.get(slot).is_none() {
            return;
        }
        let end = |playing: &Option<Playing>| Some(playing.as_ref()?.fade.as_ref()?.end);
        self.slots.resize(self.slots.len().max(slot as usize + 1), None);
        if let Some(end) = end(&self.slots[slot as usize]) {
            self.fading.remove(&(time_key(end), slot));
        }
        match end(&playing) {
            Some(end) if end > self.time => _ = self.fading.insert((time_key(end), slot)),
            Some(end) => self.faded_by = Some(self.faded_by.map_or(end, |it| it.max(end))),
            None => {}
        }
        self.slots[slot as usize] = playing;
        self.mark_edited(slot);
    }

    /// Moves to a new time. Returns the slots whose [`Clips`] that changes, which must be set
    /// again.
    pub fn advance(&mut self, time: f64) -> Vec<u32> {
        let before = std::mem::replace(&mut self.time, time);
        if self.faded_by.is_none_or(|end| end <= time) {
            return self
                .fading
                .range(..=(time_key(time), u32::MAX))
                .map(|&(_, slot)| slot)
                .collect();
        }
        self.faded_by = Some(time);
        let resumes = |slot: &u32| {
            let fade = self.get(*slot).and_then(|playing| playing.fade.as_ref());
            fade.is_some_and(|fade| time < fade.end && fade.end <= before)
        };
        (0..self.slots.len() as u32).filter(resumes).collect()
    }

    /// Call this when a slot's colour changes too, since the playback table holds the colour.
    #[inline]
    pub fn mark_edited(&mut self, slot: u32) {
        /// Uploading one playback costs an eighth of what applying an instance's edit does, so this
        /// many times as many edits count as few.
        const COST_RATIO: usize = 8;
        if (slot as usize) < self.slots.len() {
            self.edits.push(slot, COST_RATIO * self.slots.len());
        }
    }

    pub fn take_edits(&mut self) -> Edits {
        std::mem::take(&mut self.edits)
    }
}
