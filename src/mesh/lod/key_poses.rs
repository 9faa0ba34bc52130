//! The impostor of a model that plays a clip: pictures of a few key poses, and a timeline that says
//! which to show at each moment, and where.

use super::{
    impostor::{Impostor, Key},
    raster::Piece,
};
use crate::{
    mesh::{Mesh, Rig, animation::rig::Pose},
    spatial::Aabb,
};
use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

pub const MAX_KEY_POSES: usize = 16;
/// Along an edge of the cube map of directions. With a quarter of a still model's directions, a
/// clip takes four times as many pictures.
pub const CELLS: u32 = 6;
/// A key pose stands for those whose vertices are this close on average, in radii.
const CLOSE_ENOUGH: f32 = 0.015;
/// The timeline has a step for each frame at this rate, within these bounds.
const STEPS_PER_SECOND: f64 = 60.0;
const STEPS: [f64; 2] = [32.0, 4096.0];
/// Poses are compared by about this many of their vertices.
const PROBES: usize = 256;

/// A model at rest, and the clip that moves it.
pub struct Animated<'a> {
    pub pieces: &'a [Piece<'a>],
    /// For each piece.
    pub bindings: Vec<Option<u32>>,
    pub rig: &'a Rig,
    pub clip: usize,
}

impl<'a> Animated<'a> {
    /// `takes_tint` is as for [`Impostor::bake`].
    pub fn bake(&self, takes_tint: &[bool], side: usize) -> Impostor {
        let seconds = self.rig.clips()[self.clip].duration();
        let steps = (seconds * STEPS_PER_SECOND).clamp(STEPS[0], STEPS[1]) as usize;
        let phase_of = |step: usize| (step as f32 + 0.5) / steps as f32;
        let shapes: Vec<_> =
            (0..steps).into_par_iter().map(|step| self.shape(phase_of(step))).collect();
        let (key_steps, nearest) = choose(&shapes);
        let key = |(shape, pose): (&Shape, usize)| Key {
            pose,
            shift: shape.centre - shapes[key_steps[pose]].centre,
        };
        let timeline = shapes.iter().zip(nearest).map(key).collect();
        let meshes: Vec<_> =
            key_steps.par_iter().map(|&step| self.meshes(phase_of(step))).collect();
        let poses: Vec<_> = meshes.iter().map(|meshes| self.pieces_of(meshes)).collect();
        let poses: Vec<_> = poses.iter().map(Vec::as_slice).collect();
        Impostor::bake_poses(&poses, takes_tint, (side, CELLS), timeline)
    }

    /// As [`Impostor::max_radius`], with each view at another moment.
    pub fn max_radius(&self, impostor: &Impostor) -> f32 {
        impostor.max_radius_by(|view @ (_, number)| {
            // Steps of the golden ratio fall anywhere between the key poses.
            let phase = (number as f32 * 0.618_034 + 0.1).fract();
            let meshes = self.meshes(phase);
            impostor.compare([&self.pieces_of(&meshes), &[]], [255; 3], phase, view)
        })
    }

    fn pose(&self, phase: f32) -> Pose {
        self.rig.pose(self.clip, f64::from(phase) * self.rig.clips()[self.clip].duration())
    }

    /// Each piece, with its joints and weights if it moves.
    fn bound<'b>(
        &'b self,
        pose: &'b Pose,
    ) -> impl Iterator<Item = (&'b Piece<'a>, Option<(&'b [Affine3A], &'b [f32])>)> {
        let of =
            |binding: &Option<u32>| binding.map(|it| pose.of(&self.rig.bindings()[it as usize]));
        self.pieces.iter().zip(self.bindings.iter().map(of))
    }

    fn meshes(&self, phase: f32) -> Vec<Mesh> {
        let posed = |(piece, bound): (&Piece, Option<_>)| match bound {
            Some((joints, weights)) => piece.mesh.posed(joints, weights),
            None => piece.mesh.clone(),
        };
        self.bound(&self.pose(phase)).map(posed).collect()
    }

    fn pieces_of<'b>(&'b self, meshes: &'b [Mesh]) -> Vec<Piece<'b>> {
        let piece =
            |(mesh, at_rest): (_, &Piece<'a>)| Piece::new(mesh, at_rest.transform, at_rest.surface);
        meshes.iter().zip(self.pieces).map(piece).collect()
    }

    fn shape(&self, phase: f32) -> Shape {
        let step =
            self.pieces.iter().map(|it| it.mesh.vertices().len()).sum::<usize>().div_ceil(PROBES);
        let mut probes = Vec::new();
        for (Piece { mesh, transform, .. }, bound) in self.bound(&self.pose(phase)) {
            probes.extend((0..mesh.vertices().len()).step_by(step).map(|vertex| {
                transform.transform_point3a(match bound {
                    Some((joints, weights)) => mesh.posed_position(vertex, joints, weights),
                    None => mesh.vertices()[vertex].position.into(),
                })
            }));
        }
        let centre = probes.iter().sum::<Vec3A>() / probes.len() as f32;
        probes.iter_mut().for_each(|probe| *probe -= centre);
        Shape { centre, probes }
    }
}

/// Some vertices of one pose, taken from their mean.
struct Shape {
    centre: Vec3A,
    probes: Vec<Vec3A>,
}

impl Shape {
    /// The mean squared distance between their probes.
    fn distance(&self, other: &Self) -> f32 {
        let squares = self.probes.iter().zip(&other.probes).map(|(a, b)| a.distance_squared(*b));
        squares.sum::<f32>() / self.probes.len() as f32
    }
}

/// The indices of the key poses, and for each of `shapes` which of those is nearest. Each next one
/// is the shape that is farthest from those so far.
fn choose(shapes: &[Shape]) -> (Vec<usize>, Vec<usize>) {
    let radius =
        Aabb::of_points(shapes.iter().flat_map(|it| &it.probes).copied()).half_size().length();
    let (mut keys, mut nearest) = (Vec::new(), vec![(f32::INFINITY, 0); shapes.len()]);
    let mut farthest = Some(0);
    while let Some(key) = farthest.filter(|_| keys.len() < MAX_KEY_POSES) {
        for (shape, nearest) in shapes.iter().zip(&mut nearest) {
            let distance = shape.distance(&shapes[key]);
            *nearest = if distance < nearest.0 { (distance, keys.len()) } else { *nearest };
        }
        keys.push(key);
        farthest = (0..shapes.len())
            .max_by(|&a, &b| nearest[a].0.total_cmp(&nearest[b].0))
            .filter(|&index| nearest[index].0 > (CLOSE_ENOUGH * radius).powi(2));
    }
    (keys, nearest.into_iter().map(|(_, key)| key).collect())
}
