//! The rigs of loaded models, and those of their clips that have been played.

use super::stored_mesh::StoredMesh;
use crate::{
    Error, Gpu, Result,
    entities::{
        entity::Entity,
        handles::{Binding, MeshId, RigId, Store},
        storage::{Batch, Clips, MeshInfo, Motion, Playhead, Playing},
    },
    gl::{BoundProgram, PooledTexels, TexelPool, texel_pool::ADDRESS_BITS},
    mesh::{
        Rig,
        animation::{
            baked::{BakedClip, row_texels},
            envelope::Envelope,
            rig::{self, Pose},
        },
    },
    spatial::{Aabb, max_scale},
};
use rustc_hash::FxHashMap;
use std::{cell::RefCell, sync::Arc};

const POSES_UNIT: u8 = 5;
/// What a vertex may stray by between two baked poses, in radii. That is a fifth of a pixel on a
/// model that fills the height of the default frame.
const TOLERANCE: f32 = 5e-4;
/// A clip's size is judged from this many moments.
const SIZING_MOMENTS: u32 = 8;

type Meshes = Store<MeshId, StoredMesh>;

pub struct PlayedClip {
    pub duration: f64,
    baked: BakedClip,
    texels: PooledTexels,
    /// For each level of each mesh that deforms, in the mesh's units.
    pub errors: FxHashMap<MeshId, Vec<f32>>,
    infos: RefCell<FxHashMap<(MeshId, u32), Arc<MeshInfo>>>,
}

impl PlayedClip {
    /// Its address, and the bits of its cells, as `animation.glsl` takes them.
    pub fn header(&self) -> u32 {
        self.texels.address() | self.baked.cell_bits() << ADDRESS_BITS
    }
}

pub struct StoredRig {
    pub rig: Arc<Rig>,
    /// The model's placements that it moves, and in a small model the others too.
    pub parts: Vec<Entity>,
    rank: u32,
    may_mirror: bool,
    clip_numbers: FxHashMap<Box<str>, u32>,
    played: FxHashMap<u32, PlayedClip>,
}

impl StoredRig {
    /// Fails if a part cannot follow its binding, as in a model that the caller has edited.
    #[cfg(feature = "files")]
    pub fn set_parts(&mut self, parts: &[Entity], meshes: &Meshes) -> Result<()> {
        /// In a larger model, what stands still is scenery.
        const MAX_STILL_PARTS: usize = 256;
        for (mesh, binding) in parts.iter().filter_map(|part| Some((part.mesh, part.binding?))) {
            if self.binding_for(meshes.get(mesh)?, binding.index).is_none() {
                return Err(Error::Invalid(format!(
                    "a part cannot follow the model's binding {}",
                    binding.index
                )));
            }
        }
        self.parts = parts
            .iter()
            .filter(|part| part.binding.is_some() || parts.len() <= MAX_STILL_PARTS)
            .copied()
            .collect();
        Ok(())
    }

    pub fn clip_named(&self, name: &str) -> Option<u32> {
        self.clip_numbers.get(name).copied()
    }

    /// The exact pose. In a fade it is the blend that the shaders make.
    pub fn pose(&self, Playing { playhead, fade }: &Playing, time: f64) -> Pose {
        let pose_of = |playhead: &Playhead| {
            let clip = playhead.clip as usize;
            self.rig.pose(clip, playhead.position_at(time, self.rig.clips()[clip].duration()))
        };
        let mut pose = pose_of(playhead);
        if let Some(fade) = fade.as_ref().filter(|fade| time < fade.end) {
            let (from, share) = (pose_of(&fade.from), 1.0 - fade.progress_at(time) as f32);
            for (joint, from) in pose.joints.iter_mut().zip(from.joints) {
                joint.matrix3 += (from.matrix3 - joint.matrix3) * share;
                joint.translation = joint.translation.lerp(from.translation, share);
            }
            pose.weights
                .iter_mut()
                .zip(from.weights)
                .for_each(|(it, from)| *it += (from - *it) * share);
        }
        pose
    }

    /// `None` unless the mesh can follow it.
    fn binding_for(&self, mesh: &StoredMesh, index: u32) -> Option<&rig::Binding> {
        let levels = mesh.deformable.as_ref().map_or(&[][..], |it| &it.levels);
        self.rig
            .bindings()
            .get(index as usize)
            .filter(|binding| levels.iter().all(|level| binding.fits(level)))
    }

    fn envelope(&self, mesh: &StoredMesh, binding: u32, poses: &[Pose]) -> Option<Envelope> {
        self.envelope_of((mesh, mesh.info.aabb, mesh.levels.len()), binding, poses)
    }

    /// For a mesh's first so many `levels`, which lie within `aabb` at rest.
    fn envelope_of(
        &self,
        (mesh, aabb, levels): (&StoredMesh, Aabb, usize),
        binding: u32,
        poses: &[Pose],
    ) -> Option<Envelope> {
        let binding = self.binding_for(mesh, binding)?;
        Some(match &mesh.deformable {
            Some(deformable) => Envelope::of_levels(&deformable.levels[..levels], binding, poses),
            None => Envelope::of_box(aabb, binding),
        })
    }

    /// Each moving part's, with how far it may stray. A small part of a large model is seen both
    /// alone and with the rest, so it takes the geometric mean of the two sizes.
    fn tolerances(&self, meshes: &Meshes, clip: usize) -> Vec<(Envelope, f32)> {
        let step = self.rig.clips()[clip].duration() / f64::from(SIZING_MOMENTS - 1);
        let poses: Vec<_> =
            (0..SIZING_MOMENTS).map(|it| self.rig.pose(clip, step * f64::from(it))).collect();
        let moving = self.parts.iter().filter_map(|part| {
            Some((
                self.envelope(meshes.get(part.mesh).ok()?, part.binding?.index, &poses)?,
                part.transform,
            ))
        });
        let moving: Vec<_> = moving.collect();
        let largest = |aabb_in: &dyn Fn(&Pose) -> Aabb| {
            poses.iter().map(|pose| aabb_in(pose).half_size().length()).fold(0.0, f32::max)
        };
        let whole = largest(&|pose| {
            moving.iter().map(|(it, place)| it.aabb(pose).transformed(place)).collect()
        });
        let allowed = moving.into_iter().map(|(envelope, place)| {
            let size =
                (largest(&|pose| envelope.aabb(pose)) * whole / max_scale(&place.matrix3)).sqrt();
            (envelope, TOLERANCE * size)
        });
        allowed.filter(|(_, allowed)| allowed.is_normal()).collect()
    }

    /// The full mesh's box over a played clip. Unlike the box for culling, it leaves the levels out.
    pub fn full_aabb(&self, mesh: &StoredMesh, binding: u32, clip: u32) -> Option<Aabb> {
        let poses = &self.played.get(&clip)?.baked.poses;
        let envelope = self.envelope_of((mesh, mesh.full_aabb, 1), binding, poses)?;
        Some(poses.iter().map(|pose| envelope.aabb(pose)).collect())
    }

    /// A mesh's bounds over a whole clip, and the errors of its levels there.
    fn info(
        &self,
        (id, mesh): (MeshId, &StoredMesh),
        binding: u32,
        clip: u32,
    ) -> Option<Arc<MeshInfo>> {
        let played = self.played.get(&clip)?;
        if let Some(known) = played.infos.borrow().get(&(id, binding)) {
            return Some(known.clone());
        }
        let poses = &played.baked.poses;
        let envelope = self.envelope(mesh, binding, poses)?;
        let (aabb, sphere) = envelope.bounding_volumes(poses);
        let errors = match played.errors.get(&id) {
            Some(measured) => {
                mesh.info.lengths().zip(measured).map(|(rest, &it)| rest.max(it)).collect()
            }
            None => {
                let scales =
                    poses.iter().map(|pose| max_scale(&pose.joints[envelope.0[0].0].matrix3));
                let scale =
                    if mesh.deformable.is_some() { 1.0 } else { scales.fold(0.0, f32::max) };
                mesh.info.lengths().map(|length| length * scale).collect()
            }
        };
        let info = Arc::new(mesh.info.with_bounds(aabb, sphere, errors));
        played.infos.borrow_mut().insert((id, binding), info.clone());
        Some(info)
    }
}

pub struct Rigs {
    pub stored: Store<RigId, StoredRig>,
    /// Every played clip, and the morph targets of their meshes.
    pub poses: TexelPool,
}

impl Default for Rigs {
    fn default() -> Self {
        Self { stored: Store::default(), poses: TexelPool::new("poses", POSES_UNIT) }
    }
}

impl Rigs {
    /// It has no parts yet.
    #[cfg(feature = "files")]
    pub fn add(&mut self, rig: &Arc<Rig>, rank: u32) -> RigId {
        self.stored.insert(StoredRig {
            rig: rig.clone(),
            parts: Vec::new(),
            rank,
            may_mirror: rig.may_mirror(),
            clip_numbers: rig.clips().iter().map(|clip| clip.name().into()).zip(0..).collect(),
            played: FxHashMap::default(),
        })
    }

    pub fn played(&self, id: RigId, clip: u32) -> Option<&PlayedClip> {
        self.stored.get(id).ok()?.played.get(&clip)
    }

    /// Samples a clip on all cores, and uploads it with the meshes' `errors` in it.
    pub fn bake(
        &mut self,
        gpu: &Gpu,
        meshes: &Meshes,
        (id, clip): (RigId, u32),
        errors: FxHashMap<MeshId, Vec<f32>>,
    ) -> Result<()> {
        let (stored, number, limit) =
            (self.stored.get_mut(id)?, clip as usize, TexelPool::capacity(gpu));
        let source = &stored.rig.clips()[number];
        let baked = BakedClip::new(&stored.rig, number, &stored.tolerances(meshes, number), limit)
            .map_err(|texels| {
                let (name, [needed, limit]) =
                    (source.name(), [texels, limit].map(|it| it.div_ceil(1 << 16)));
                Error::Invalid(format!(
                    "the poses of the clip {name:?} take {needed} MiB, and the limit is {limit}"
                ))
            })?;
        if !baked.poses.iter().all(|pose| pose.joints.iter().all(|joint| joint.is_finite())) {
            return Err(Error::Invalid(format!(
                "the clip {:?} moves a node beyond a float's range",
                source.name()
            )));
        }
        let (texels, duration) =
            (self.poses.add(gpu, &baked.texels(&stored.rig))?, source.duration());
        stored.played.insert(
            clip,
            PlayedClip { duration, baked, texels, errors, infos: RefCell::default() },
        );
        Ok(())
    }

    /// `batch` as it follows `binding` through `clips`, if it can.
    pub fn animate(
        &self,
        meshes: &Meshes,
        batch: &Batch,
        binding: Binding,
        clips: Clips,
    ) -> Option<Batch> {
        let (stored, mesh) = (self.stored.get(binding.rig).ok()?, meshes.get(batch.mesh_id).ok()?);
        // A mesh that deforms is uploaded with the first clip of its own rig.
        if batch.material.raw || mesh.deformable.as_ref().is_some_and(|it| it.uploaded.is_none()) {
            return None;
        }
        let info = |clip| stored.info((batch.mesh_id, mesh), binding.index, clip);
        let info = match clips.fading_from {
            Some(other) => info(clips.current)?.union(&*info(other)?).into(),
            None => info(clips.current)?,
        };
        let (ranges, pose) = (
            &stored.rig.bindings()[binding.index as usize],
            &stored.played[&clips.current].baked.poses[0],
        );
        let motion = Motion {
            binding,
            rig_rank: stored.rank,
            row_texels: row_texels(pose) as u32,
            first_joint: 3 * ranges.joints.start as u32,
            first_weight: (3 * pose.joints.len() + ranges.weights.start) as u32,
            is_rigid: mesh.deformable.is_none(),
            may_mirror: stored.may_mirror,
        };
        Some(Batch { mesh: info, motion: Some(motion), ..batch.clone() })
    }

    /// Call once a mesh has been removed. A rig goes with the last mesh of its model, unless it plays.
    pub fn forget_removed(&mut self, meshes: &Meshes, mut is_playing: impl FnMut(u32) -> bool) {
        self.stored.retain(|stored| {
            for played in stored.played.values_mut() {
                played.infos.get_mut().retain(|&(mesh, _), _| meshes.get(mesh).is_ok());
            }
            is_playing(stored.rank) || stored.parts.iter().any(|part| meshes.get(part.mesh).is_ok())
        });
        self.poses.trim();
    }

    pub fn set_uniforms(&self, program: &BoundProgram) {
        self.poses.bind();
        program.set("ic_poses", i32::from(POSES_UNIT));
    }
}
