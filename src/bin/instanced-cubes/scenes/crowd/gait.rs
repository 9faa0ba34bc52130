//! Finds a model's walk and run, and measures them from its poses.

use crate::scenes::copies::{ClipChoice, ModelFile, POSE_STEPS, sample_poses};
use anyhow::Result;
use glam::{Vec2, Vec3, Vec3Swizzles};
use instanced_cubes::mesh::Model;
use std::ops::RangeInclusive;

/// A model faces -Z only if this share of its steps say so, since some clips kick both ways.
const MIN_BACKWARD_SHARE: f32 = 0.8;
/// A measured speed outside this range is not that of a walk or a run on the spot.
const PLAUSIBLE_SPEEDS: RangeInclusive<f32> = 0.4..=12.0;
/// For a model that shows no speed of its own.
const GLIDING_SPEED: f32 = 1.3;

/// A way for a model to move over the ground.
#[derive(Clone, Copy, Debug)]
pub struct Gait {
    /// `None` is the rest pose.
    pub clip: Option<usize>,
    /// Along the model's Z, for the clip at its own speed.
    pub velocity: f32,
    /// The Y of its soles.
    pub floor: f32,
    /// The least and greatest X and Z that it reaches.
    pub footprint: [Vec2; 2],
}

/// The lowest vertex between two poses, and the velocity of the model that would keep it in place.
struct Contact {
    height: f32,
    velocity: f32,
}

/// The model's walk and run, or whichever it has, or else the clip that `file` chooses.
pub fn gaits(model: &mut Model, file: Option<&ModelFile>) -> Result<Vec<Gait>> {
    let mut clips = Vec::new();
    if file.is_none_or(|file| file.clip == ClipChoice::Default) {
        clips.extend(
            ["walk", "run"].map(|word| find_clip(model, word)).into_iter().flatten().map(Some),
        );
    }
    if let (true, Some(file)) = (clips.is_empty(), file) {
        clips.push(file.chosen_clip(model.clips())?);
    }
    clips.into_iter().map(|clip| Gait::measure(model, clip)).collect()
}

/// Of the names that contain `word`, the shortest: "Walk" rather than "Walk_Backwards".
fn find_clip(model: &Model, word: &str) -> Option<usize> {
    let names = model.clips().iter().map(|clip| clip.name().to_lowercase()).enumerate();
    let matching = names.filter(|(_, name)| name.contains(word));
    matching.min_by_key(|(_, name)| name.len()).map(|(index, _)| index)
}

impl Gait {
    fn gliding([min, max]: [Vec3; 2], clip: Option<usize>) -> Self {
        Self { clip, velocity: GLIDING_SPEED, floor: min.y, footprint: [min.xz(), max.xz()] }
    }

    /// In a clip that walks on the spot, a planted foot moves back as fast as the ground would.
    fn measure(model: &mut Model, clip: Option<usize>) -> Result<Self> {
        let Some(index) = clip else { return Ok(Self::gliding(model.bounds(), None)) };
        let step = (model.clips()[index].duration() / f64::from(POSE_STEPS)) as f32;
        let (mut contacts, mut before) = (Vec::new(), Vec::<Vec3>::new());
        let bounds = sample_poses(model, index, |now| {
            // A pose leaves out what is scaled to nothing, and then its vertices do not pair up.
            if before.len() == now.len() {
                let moves = before.iter().zip(&now).map(|(from, to)| Contact {
                    height: from.y.midpoint(to.y),
                    velocity: (from.z - to.z) / step,
                });
                contacts.extend(moves.min_by(|a, b| a.height.total_cmp(&b.height)));
            }
            before = now;
        })?;
        let gliding = Self::gliding(bounds, clip);
        Ok(typical(contacts)
            .filter(|contact| PLAUSIBLE_SPEEDS.contains(&contact.velocity.abs()))
            .map_or(gliding, |Contact { height, velocity }| Self {
                velocity,
                floor: height,
                ..gliding
            }))
    }

    /// Its width and length.
    pub fn size(&self) -> Vec2 {
        self.footprint[1] - self.footprint[0]
    }

    /// The point of the model that keeps to the lane: on the floor, amid the footprint.
    pub fn anchor(&self) -> Vec3 {
        let middle = self.footprint[0].midpoint(self.footprint[1]);
        Vec3::new(middle.x, self.floor, middle.y)
    }
}

/// The medians of the contacts that are on the ground, and that go the model's way.
fn typical(mut contacts: Vec<Contact>) -> Option<Contact> {
    // A runner is in the air for much of the time.
    contacts.sort_by(|a, b| a.height.total_cmp(&b.height));
    contacts.truncate(contacts.len().div_ceil(2));
    let height = contacts.get(contacts.len() / 2)?.height;
    let (backward, forward): (Vec<_>, _) =
        contacts.iter().map(|it| it.velocity).partition(|&it| it < 0.0);
    let is_backward = backward.len() as f32 >= MIN_BACKWARD_SHARE * contacts.len() as f32;
    let mut velocities = if is_backward { backward } else { forward };
    velocities.sort_by(f32::total_cmp);
    Some(Contact { height, velocity: velocities[velocities.len() / 2] })
}

#[cfg(test)]
mod tests {
    use super::{super::person, *};

    #[test]
    fn the_persons_speeds_are_found_from_its_feet() {
        let gaits = gaits(&mut person::model().unwrap(), None).unwrap();
        assert_eq!(gaits.len(), 2);
        for (gait, stride_over_seconds) in gaits.iter().zip([1.35 / 1.05, 2.25 / 0.7]) {
            assert!((gait.velocity / stride_over_seconds - 1.0).abs() < 0.02, "{gait:?}");
            assert!(gait.floor.abs() < 0.005, "{gait:?}");
        }
    }
}
