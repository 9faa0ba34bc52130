//! Finds a model's walk and run, and measures them from its poses.

use crate::scenes::copies::{ClipChoice, ModelFile};
use anyhow::Result;
use glam::{Vec2, Vec3, Vec3Swizzles};
use instanced_cubes::mesh::Model;
use std::ops::RangeInclusive;

/// The poses of a clip that are compared.
const SAMPLES: usize = 24;
/// A measured speed outside this range is not that of a walk or a run on the spot.
const PLAUSIBLE_SPEEDS: RangeInclusive<f32> = 0.3..=12.0;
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
    // Each pose would copy them.
    let textures = std::mem::take(&mut model.textures);
    let gaits = clips.into_iter().map(|clip| Gait::measure(model, clip)).collect();
    model.textures = textures;
    gaits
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
    fn measure(model: &Model, clip: Option<usize>) -> Result<Self> {
        let Some(index) = clip else { return Ok(Self::gliding(model.bounds(), None)) };
        let step = model.clips()[index].duration() / SAMPLES as f64;
        let (mut bounds, mut before) = ([Vec3::MAX, Vec3::MIN], Vec::<Vec3>::new());
        // For each step, where the lowest vertex was and how fast it went along Z.
        let mut contacts = Vec::new();
        for sample in 0..=SAMPLES {
            let now = positions(&model.posed(index, step * sample as f64)?);
            bounds = now.iter().fold(bounds, |[min, max], &point| [min.min(point), max.max(point)]);
            if before.len() == now.len() {
                let lowest = before
                    .iter()
                    .zip(&now)
                    .min_by(|a, b| (a.0.y + a.1.y).total_cmp(&(b.0.y + b.1.y)));
                contacts.extend(
                    lowest.map(|(from, to)| (from.y.midpoint(to.y), (to.z - from.z) / step as f32)),
                );
            }
            before = now;
        }
        if contacts.is_empty() {
            return Ok(Self::gliding(model.bounds(), clip));
        }
        // A runner is in the air for much of the time.
        contacts.sort_by(|a, b| a.0.total_cmp(&b.0));
        contacts.truncate(contacts.len().div_ceil(2));
        let floor = contacts[contacts.len() / 2].0;
        contacts.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (velocity, gliding) = (-contacts[contacts.len() / 2].1, Self::gliding(bounds, clip));
        Ok(if PLAUSIBLE_SPEEDS.contains(&velocity.abs()) {
            Self { velocity, floor, ..gliding }
        } else {
            gliding
        })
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

fn positions(model: &Model) -> Vec<Vec3> {
    let placed = model.placements.iter().flat_map(|placement| {
        let vertices = model.parts[placement.part as usize].mesh.vertices().iter();
        vertices.map(|vertex| placement.transform.transform_point3(vertex.position))
    });
    placed.collect()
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
