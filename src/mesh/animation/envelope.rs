//! Bounds for a mesh in many poses, without posing its vertices.
//!
//! A skinned vertex is a weighted mean of where each of its joints would put it. So it stays within
//! whatever holds the box of each joint's vertices, as that joint moves it.

use super::rig::{Binding, Pose};
use crate::{mesh::data::Mesh, spatial::Aabb};
use glam::{Affine3A, BVec3A, Vec3A, Vec4};
use rayon::prelude::*;

/// For each joint of a rig that moves the mesh, its index and the box of the vertices that it
/// moves.
pub struct Envelope(pub Vec<(usize, Aabb)>);

impl Envelope {
    /// For a mesh that moves as a whole.
    pub fn of_box(aabb: Aabb, binding: &Binding) -> Self {
        Self(vec![(binding.joints.start, aabb)])
    }

    /// For the levels of a mesh that deforms, as any of `poses` morphs them.
    pub fn of_levels(levels: &[Mesh], binding: &Binding, poses: &[Pose]) -> Self {
        let deformations = || levels.iter().filter_map(|level| level.deformation.as_ref());
        let mut weights: Vec<_> = poses.iter().map(|pose| pose.of(binding).1).collect();
        weights.dedup();
        let morphs: Vec<Aabb> = deformations().next().map_or(Vec::new(), |full| {
            let rows = full.targets.deltas.len().checked_div(full.targets.count).unwrap_or(0);
            let reach = |row| {
                let moves = weights.iter().map(|it| full.targets.displacement(row, it)[0].into());
                Aabb::of_points(moves)
            };
            (0..rows as u32).into_par_iter().map(reach).collect()
        });
        let mut boxes = vec![Aabb::EMPTY; binding.joints.len()];
        for vertex in deformations().flat_map(|it| &it.vertices) {
            let (position, still) = (Vec3A::from(vertex.position), Aabb::of_points([Vec3A::ZERO]));
            let morph = morphs.get(vertex.morph_vertex as usize).unwrap_or(&still);
            let aabb = Aabb { min: position + morph.min, max: position + morph.max };
            vertex.influences().for_each(|(joint, _)| boxes[joint] = boxes[joint].union(aabb));
        }
        Self(binding.joints.clone().zip(boxes).filter(|(_, aabb)| *aabb != Aabb::EMPTY).collect())
    }

    pub fn aabb(&self, pose: &Pose) -> Aabb {
        self.0.iter().map(|&(joint, aabb)| aabb.transformed(&pose.joints[joint])).collect()
    }

    /// The box around all of `poses` and any blend of them, and the sphere with the same centre.
    pub fn bounding_volumes(&self, poses: &[Pose]) -> (Aabb, Vec4) {
        let all: Aabb = poses.iter().map(|pose| self.aabb(pose)).collect();
        let farthest = |aabb: Aabb, joint: &Affine3A| {
            let corner = |bits: u32| {
                let is_high = BVec3A::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
                joint.transform_point3a(Vec3A::select(is_high, aabb.max, aabb.min))
            };
            (0..8).map(|bits| corner(bits).distance_squared(all.centre())).fold(0.0, f32::max)
        };
        let squares = poses.iter().flat_map(|pose| {
            self.0.iter().map(|&(joint, aabb)| farthest(aabb, &pose.joints[joint]))
        });
        (all, all.centre().extend(squares.fold(0.0, f32::max).sqrt().max(f32::MIN_POSITIVE)))
    }

    /// A bound on how far any vertex is from its `exact` place in a blend of two poses.
    pub fn blend_error(&self, exact: &Pose, [from, to]: [&Pose; 2], fraction: f32) -> f32 {
        let of_joint = |&(joint, aabb): &(usize, Aabb)| {
            let [exact, from, to] = [exact, from, to].map(|pose| pose.joints[joint]);
            let off = exact.matrix3 - (from.matrix3 + (to.matrix3 - from.matrix3) * fraction);
            let shift = exact.translation - from.translation.lerp(to.translation, fraction);
            ((off * aabb.centre() + shift).abs() + off.abs() * aabb.half_size()).length()
        };
        self.0.iter().map(of_joint).fold(0.0, f32::max)
    }
}
