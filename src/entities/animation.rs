//! Playing the clips of a model.

use super::{
    entity::Entity,
    handles::{ModelId, RigId},
    storage::{Fade, Playhead, Playing},
    world::World,
};
use crate::{Error, Result, spatial::Aabb};
use glam::Vec3;
use smallvec::SmallVec;

/// A clip's number in its rig, and its duration.
type FoundClip = (u32, f64);

/// A clip, and how to play it. A clip's name converts into one that loops from now on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback<'a> {
    /// Its name in the model's file.
    pub clip: &'a str,
    /// The [`World::time`] at which it begins. `None`, the default, is now, unless the model plays
    /// this clip already: it then goes on from where it is.
    pub start: Option<f64>,
    /// 1 by default. 0 holds a pose, and less plays from the end backward.
    pub speed: f32,
    /// On by default. Off, the first pose is held before the clip, and the last after it.
    pub looping: bool,
    /// The seconds, from now on, over which the pose passes to this clip from the one that was
    /// playing. 0 by default.
    pub fade: f32,
}

impl<'a> Playback<'a> {
    /// It loops at its own speed, from now on.
    pub fn new(clip: &'a str) -> Self {
        Self { clip, start: None, speed: 1.0, looping: true, fade: 0.0 }
    }

    /// What an instance plays once this playback is applied at the time `now`. Until then it played
    /// `before`.
    fn after(self, before: Option<&Playing>, (clip, duration): FoundClip, now: f64) -> Playing {
        let (Self { speed, looping, .. }, rate) = (self, f64::from(self.speed));
        if let Some(before) = before.filter(|it| it.playhead.clip == clip && self.start.is_none()) {
            let origin = before.playhead.position_at(now, duration) - rate * now;
            let is_same = (before.playhead.speed, before.playhead.looping) == (speed, looping);
            let playhead =
                if is_same { before.playhead } else { Playhead { clip, origin, speed, looping } };
            return Playing { playhead, ..before.clone() };
        }
        let origin = if speed < 0.0 { duration } else { 0.0 } - rate * self.start.unwrap_or(now);
        let end = now + f64::from(self.fade);
        let fade = before.filter(|_| end > now).map(|it| Fade {
            from: it.main_playhead(now),
            start: now,
            end,
        });
        Playing { playhead: Playhead { clip, origin, speed, looping }, fade: fade.map(Box::new) }
    }
}

impl<'a> From<&'a str> for Playback<'a> {
    fn from(clip: &'a str) -> Self {
        Self::new(clip)
    }
}

/// # Animation
///
/// A model's pose follows from what it plays and from [`World::time`], on the GPU. Its shadow, its
/// levels of detail and picks follow the pose.
impl World {
    /// Makes a model play one of its file's clips. The first play of a clip bakes it, on all cores.
    /// Fails if the model has no clip of that name, and then lists those that it has.
    ///
    /// ```
    /// # use instanced_cubes::{World, context, entities::Playback, glam::*, mesh::Model};
    /// # let mut world = World::new(&context::headless(Default::default())?);
    /// # let path = "tests/library/data/walker.gltf";
    /// let parts = world.add_model(&Model::load(path)?)?;
    /// let fox = world.spawn_model(&parts, Affine3A::IDENTITY)?;
    /// world.play(fox, "Walk")?;
    ///
    /// world.time = 2.0;
    /// world.play(fox, Playback { speed: 1.5, fade: 0.25, ..Playback::new("Run") })?;
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn play<'a>(&mut self, model: ModelId, playback: impl Into<Playback<'a>>) -> Result<()> {
        let (playback, now) = (playback.into(), self.time);
        let Playback { start, speed, fade, .. } = playback;
        if !((now + start.unwrap_or(0.0) + f64::from(speed + fade)).is_finite() && fade >= 0.0) {
            return Err(Error::Invalid(
                "a clip's start and speed and the time must be finite, and its fade 0 or more"
                    .into(),
            ));
        }
        let slots = self.storage.model_slots(model)?;
        let rigs: SmallVec<[_; 4]> =
            slots.iter().map(|&slot| self.storage.instances.prefab(slot).rig).collect();
        for (slot, found) in slots.into_iter().zip(self.prepare_clips(&rigs, playback.clip)?) {
            if let Some(clip) = found {
                let playing = playback.after(self.storage.instances.playbacks.get(slot), clip, now);
                self.storage.instances.set_playing(slot, Some(playing), &self.assets)?;
            }
        }
        Ok(())
    }

    /// Puts a model back in its rest pose.
    pub fn stop(&mut self, model: ModelId) -> Result<()> {
        let mut slots = self.storage.model_slots(model)?.into_iter();
        slots.try_for_each(|slot| self.storage.instances.set_playing(slot, None, &self.assets))
    }

    /// The minimum and maximum corners of a box that holds `parts`, such as those of `add_model`,
    /// all through a clip. It may be a little loose, and leaves out the levels of detail. This
    /// bakes the clip, as [`Self::play`] would.
    pub fn clip_bounds(&mut self, parts: &[Entity], clip: &str) -> Result<[Vec3; 2]> {
        let rigs: Vec<_> = parts.iter().map(|part| Some(part.binding?.rig)).collect();
        let mut all = Aabb::EMPTY;
        for (part, found) in parts.iter().zip(self.prepare_clips(&rigs, clip)?) {
            let mesh = self.assets.meshes.get(part.mesh)?;
            let moved = part.binding.zip(found).and_then(|(binding, (clip, _))| {
                self.assets.rigs.stored.get(binding.rig).ok()?.full_aabb(mesh, binding.index, clip)
            });
            all = all.union(moved.unwrap_or(mesh.full_aabb).transformed(&part.transform));
        }
        Ok([all.min.into(), all.max.into()])
    }

    /// Finds the named clip in each of `rigs`, and bakes it if need be. Fails if none has it.
    fn prepare_clips(
        &mut self,
        rigs: &[Option<RigId>],
        name: &str,
    ) -> Result<SmallVec<[Option<FoundClip>; 4]>> {
        let mut found = SmallVec::<[_; 4]>::new();
        for &rig in rigs {
            let clip = rig.and_then(|rig| self.assets.rigs.stored.get(rig).ok()?.clip_named(name));
            if let Some((rig, clip)) = rig.zip(clip) {
                self.assets.prepare_clip(&self.gpu, rig, clip)?;
            }
            found.push(rig.zip(clip).and_then(|(rig, clip)| {
                Some((clip, self.assets.rigs.played(rig, clip)?.duration))
            }));
        }
        if found.iter().any(Option::is_some) {
            return Ok(found);
        }
        let stored = rigs.iter().find_map(|&rig| self.assets.rigs.stored.get(rig?).ok());
        let names: Vec<_> = stored
            .iter()
            .flat_map(|it| it.rig.clips())
            .map(|it| format!("{:?}", it.name()))
            .collect();
        Err(Error::Invalid(match names.is_empty() {
            true => format!("the model has no clip {name:?}, nor any other"),
            false => format!("the model has no clip {name:?}. Its clips are {}", names.join(", ")),
        }))
    }
}
