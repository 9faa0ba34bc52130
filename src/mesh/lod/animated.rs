//! The errors that levels of detail have while a clip plays. They are measured as at rest, but each
//! view shows another moment of the clip.

use super::{
    error::BlockErrors,
    measure::{Effort, SAMPLES_PER_TRIANGLE, View, level_error, level_radius},
    moments,
    scene::{BoundedMesh, Scene},
    surface::Surface,
};
use crate::mesh::{
    animation::rig::{Binding, Pose, Rig},
    data::Mesh,
};
use glam::Affine3A;
use rayon::prelude::*;
use std::collections::HashMap;

/// One placement of a mesh in an animated model.
pub struct AnimatedPart<'a> {
    /// The full mesh first.
    pub levels: &'a [Mesh],
    pub surface: Surface<'a>,
    pub transform: Affine3A,
    /// It must fit every level.
    pub binding: Option<u32>,
}

/// For each part that deforms, the error of each level after the full one, with the meaning of
/// [`Level::error`](crate::mesh::Level::error). It is infinite for a level that never keeps the
/// picture. Other parts get none.
pub fn level_errors(parts: &[AnimatedPart], rig: &Rig, clip: usize) -> Vec<Vec<f32>> {
    let model = AnimatedModel::new(parts, rig);
    let measured: Vec<_> = model.meshes.iter().filter_map(DistinctMesh::measured).collect();
    if measured.is_empty() {
        return vec![Vec::new(); parts.len()];
    }
    let total = measured.iter().map(|(levels, _)| levels[0].triangles().len()).sum();
    let count = Effort::for_triangles(total).directions;
    let view = |(number, time)| model.compare(&rig.pose(clip, time), (number, count), total);
    let times = moments::choose(&measured, rig, clip, count);
    let mut views: Vec<_> = times.into_par_iter().enumerate().map(view).collect();

    let errors_of = |(index, mesh): (usize, &DistinctMesh)| {
        let (radii, views): (Vec<f32>, Vec<_>) =
            views.iter_mut().map(|view| std::mem::take(&mut view[index])).unzip();
        // Each view is scaled to its own pose. The largest radius is the safe one for turning an
        // error in radii into a length.
        let radius = radii.into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let levels = mesh.measured().map_or(0, |(levels, _)| levels.len() - 1);
        (0..levels).map(|level| level_error(radius, level_radius(&views, level))).collect()
    };
    let errors: Vec<Vec<f32>> = model.meshes.iter().enumerate().map(errors_of).collect();
    model.mesh_of_part.iter().map(|&mesh| errors[mesh].clone()).collect()
}

/// A mesh with its binding. Parts that have the same of both share one, since they always have the
/// same shape.
struct DistinctMesh<'a> {
    levels: &'a [Mesh],
    at_rest: BoundedMesh<'a>,
    deformed_by: Option<&'a Binding>,
}

impl<'a> DistinctMesh<'a> {
    /// Its levels and its binding, if it has levels that deform.
    fn measured(&self) -> Option<(&'a [Mesh], &'a Binding)> {
        Some((self.levels, self.deformed_by.filter(|_| self.levels.len() > 1)?))
    }
}

struct AnimatedModel<'a> {
    parts: &'a [AnimatedPart<'a>],
    bindings: &'a [Binding],
    meshes: Vec<DistinctMesh<'a>>,
    mesh_of_part: Vec<usize>,
}

impl<'a> AnimatedModel<'a> {
    fn new(parts: &'a [AnimatedPart<'a>], rig: &'a Rig) -> Self {
        let (bindings, mut meshes, mut numbers) = (rig.bindings(), Vec::new(), HashMap::new());
        let number = |&AnimatedPart { levels, binding, .. }: &'a AnimatedPart| {
            let binding = binding.filter(|_| levels[0].deformation.is_some());
            *numbers.entry((std::ptr::from_ref(levels), binding)).or_insert_with(|| {
                let deformed_by = binding.map(|index| &bindings[index as usize]);
                meshes.push(DistinctMesh {
                    levels,
                    at_rest: BoundedMesh::new(&levels[0]),
                    deformed_by,
                });
                meshes.len() - 1
            })
        };
        let mesh_of_part = parts.iter().map(number).collect();
        Self { parts, bindings, meshes, mesh_of_part }
    }

    /// For each mesh, its radius in `pose` and how its levels compare there. `total` counts the
    /// triangles of all that are measured.
    fn compare(
        &self,
        pose: &Pose,
        (number, count): (usize, usize),
        total: usize,
    ) -> Vec<(f32, Vec<BlockErrors>)> {
        let posed = |mesh: &Mesh, binding| {
            let (joints, weights) = pose.of(binding);
            mesh.posed(joints, weights)
        };
        let deformed = |it: &DistinctMesh<'a>| Some(posed(&it.levels[0], it.deformed_by?));
        let deformed: Vec<_> = self.meshes.iter().map(deformed).collect();
        let deformed: Vec<_> =
            deformed.iter().map(|it| it.as_ref().map(BoundedMesh::new)).collect();
        let meshes = deformed.iter().zip(&self.meshes);
        let meshes = meshes.map(|(posed, mesh)| posed.as_ref().unwrap_or(&mesh.at_rest)).collect();
        let placed = |index: usize| {
            let (AnimatedPart { transform, binding, .. }, mesh) =
                (&self.parts[index], self.mesh_of_part[index]);
            match binding.filter(|_| deformed[mesh].is_none()) {
                Some(rigid) => (mesh, *transform * pose.of(&self.bindings[rigid as usize]).0[0]),
                None => (mesh, *transform),
            }
        };
        let surface = |index: usize| self.parts[index].surface;
        let has_levels = |mesh: usize| self.meshes[mesh].measured().is_some();
        let scene = Scene::new(meshes, self.parts.len(), &placed, &surface, has_levels);

        let compare = |(index, mesh): (usize, &DistinctMesh<'a>)| {
            let Some((levels, binding)) = mesh.measured() else { return Default::default() };
            let (full, side) =
                (scene.mesh(index), View::side_for(levels[0].triangles().len(), total));
            let levels = levels[1..].iter().map(|level| {
                let samples = SAMPLES_PER_TRIANGLE * level.triangles().len();
                (posed(level, binding), 1 << samples.isqrt().ilog2())
            });
            let context = scene.context(index, number % scene.context_count(index));
            (full.sphere.w, View { number, count, side }.compare(full, &context, levels))
        };
        self.meshes.par_iter().enumerate().map(compare).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::animation::{
        clip::{Channel, Clip, Interpolation, Property},
        deformation::{Deformation, DeformedVertex, MorphTargets},
        rig::Joint,
    };
    use glam::Vec3;

    /// A sphere whose one morph target raises its top by `height`.
    fn sphere(height: f32) -> Mesh {
        let mesh = Mesh::sphere(1.0);
        let vertices = mesh.vertices().iter().map(|vertex| DeformedVertex {
            morph_vertex: u32::from(vertex.position.y > 0.9),
            ..DeformedVertex::rigid(vertex)
        });
        let deltas = vec![[Vec3::ZERO; 2], [Vec3::Y * height, Vec3::ZERO]];
        let deformation = Deformation {
            vertices: vertices.collect(),
            turned_over: Vec::new(),
            targets: MorphTargets { count: 1, deltas }.into(),
            rest: Pose { joints: vec![Affine3A::IDENTITY], weights: vec![0.0] }.into(),
        };
        Mesh { deformation: Some(deformation), ..mesh }
    }

    #[test]
    fn a_level_that_strays_for_an_instant_has_that_error() {
        let clip = |peak: f32| Clip {
            name: peak.to_string(),
            duration: 10.0,
            channels: vec![Channel {
                target: 0,
                property: Property::Weights,
                interpolation: Interpolation::Linear,
                times: [3.0, 3.01, 3.02].into(),
                width: 1,
                values: vec![0.0, peak, 0.0],
            }],
        };
        let rig = Rig {
            nodes: Vec::new(),
            joints: vec![Joint::IDENTITY],
            rest_weights: vec![0.0],
            bindings: vec![Binding { joints: 0..1, weights: 0..1 }],
            clips: [0.0, 1.0, f32::MAX].map(clip).into(),
        };
        let (morphing, rigid) = ([2.0, 2.0, 0.0].map(sphere), [Mesh::cube(1.0), Mesh::cube(1.0)]);
        let parts = [&morphing[..], &rigid].map(|levels| AnimatedPart {
            levels,
            surface: Surface::default(),
            transform: Affine3A::IDENTITY,
            binding: Some(0),
        });
        let [still, spike, overflow] = [0, 1, 2].map(|clip| level_errors(&parts, &rig, clip));
        assert!(still[0].iter().all(|&error| error < 0.01) && still[1].is_empty(), "{still:?}");
        assert!(spike[0][0] < 0.02 && spike[0][1] > 0.2, "{spike:?}");
        assert!(!overflow[0].iter().any(|error| error.is_nan()), "{overflow:?}");
    }
}
