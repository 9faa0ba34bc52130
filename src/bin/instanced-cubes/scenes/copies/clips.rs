//! Which clip plays, and how it is timed so that a scene repeats without a jump.

use super::settings::{ClipChoice, ModelFile};
use crate::text::{grouped, quoted};
use anyhow::{Result, bail};
use instanced_cubes::{entities::Playback, mesh::Clip};

/// The share by which a clip's speed may change, so that whole cycles fill a period.
const MAX_SPEED_CHANGE: f64 = 0.05;
/// An error lists names up to about this many bytes.
const MAX_LIST_LENGTH: usize = 400;

impl ModelFile {
    /// An index into the file's `clips`, or `None` for the rest pose. The default is the first.
    pub fn chosen_clip(&self, clips: &[Clip]) -> Result<Option<usize>> {
        match &self.clip {
            ClipChoice::Default => Ok((!clips.is_empty()).then_some(0)),
            ClipChoice::RestPose => Ok(None),
            ClipChoice::Named(name) => match find(clips, name) {
                Some(index) => Ok(Some(index)),
                None => bail!(
                    "{}: there is no clip {}; it has {}",
                    self.path.display(),
                    quoted(name),
                    list(clips)
                ),
            },
        }
    }
}

impl ClipChoice {
    /// The value of `--clip` for the rest pose.
    pub const REST_POSE: &str = "none";
}

/// By name, or else as `#N`, counted from 1.
fn find(clips: &[Clip], name: &str) -> Option<usize> {
    clips.iter().position(|clip| clip.name() == name).or_else(|| {
        let number: usize = name.strip_prefix('#')?.parse().ok()?;
        number.checked_sub(1).filter(|&index| index < clips.len())
    })
}

/// The value of `--clip` that chooses this one: its name, unless that is hard to type.
pub fn clip_argument(clips: &[Clip], clip: Option<usize>) -> String {
    const MAX_NAME_LENGTH: usize = 200;
    let Some(index) = clip else { return ClipChoice::REST_POSE.into() };
    let name = clips[index].name();
    let is_awkward = name == ClipChoice::REST_POSE
        || name.len() > MAX_NAME_LENGTH
        || name.contains(char::is_control);
    if is_awkward { format!("#{}", index + 1) } else { name.into() }
}

fn list(clips: &[Clip]) -> String {
    let Some((first, others)) = clips.split_first() else { return "none".into() };
    let mut list = quoted(first.name());
    for (index, clip) in others.iter().enumerate() {
        if list.len() > MAX_LIST_LENGTH {
            return format!("{list} and {} more", grouped((others.len() - index) as u64));
        }
        list = format!("{list}, {}", quoted(clip.name()));
    }
    list
}

/// The least multiple of `period` that is nearly a whole number of cycles of this `duration`.
pub fn common_period(period: f64, duration: f64) -> f64 {
    let mut multiple = period;
    // This ends at the latest when half a cycle is within the limit.
    while duration > 0.0
        && (whole_cycles(multiple / duration) * duration / multiple - 1.0).abs() > MAX_SPEED_CHANGE
    {
        multiple += period;
    }
    multiple
}

/// Loops `clip` at the speed nearest to `speed` at which whole cycles fill `period`. At time 0 it
/// is at `phase`, from 0 to 1.
pub fn looped_playback(clip: &Clip, speed: f64, period: f64, phase: f64) -> Playback<'_> {
    if clip.duration() == 0.0 {
        return Playback::new(clip.name());
    }
    let cycle_seconds = period / whole_cycles(period * speed / clip.duration());
    let (start, speed) = (Some(-phase * cycle_seconds), (clip.duration() / cycle_seconds) as f32);
    Playback { start, speed, ..Playback::new(clip.name()) }
}

fn whole_cycles(cycles: f64) -> f64 {
    cycles.round().max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_grows_only_where_a_clip_would_change_speed_noticeably() {
        let durations = [0.0, 1e-30, 0.7, 3.4, 4.0, 6.8, 30.0, 1000.0];
        let periods = [10.0, 10.0, 10.0, 10.0, 20.0, 20.0, 30.0, 960.0];
        assert_eq!(durations.map(|duration| common_period(10.0, duration)), periods);
    }
}
