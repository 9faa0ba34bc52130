//! Exact poses of a clip, for standing a model on the ground. `World::clip_bounds` is loose
//! enough to leave it hovering.

use anyhow::Result;
use glam::{Affine3A, Vec3};
use instanced_cubes::mesh::{Model, Placement};

/// The equal steps in which a clip is sampled.
pub const POSE_STEPS: u32 = 24;
/// About the most vertices that are taken from a pose. Its instances may multiply them to billions.
const MAX_POINTS: usize = 1 << 20;

/// Gives `visit` the positions of the vertices at each step, from the clip's start to its end.
/// Returns the box around them all, or around the rest pose if the clip shows nothing.
pub fn sample_poses(
    model: &mut Model,
    clip: usize,
    mut visit: impl FnMut(Vec<Vec3>),
) -> Result<[Vec3; 2]> {
    // Each pose would copy them.
    let textures = std::mem::take(&mut model.textures);
    let (duration, mut min, mut max) = (model.clips()[clip].duration(), Vec3::MAX, Vec3::MIN);
    for step in 0..=POSE_STEPS {
        let points =
            positions(&model.posed(clip, duration * f64::from(step) / f64::from(POSE_STEPS))?);
        points.iter().for_each(|&point| (min, max) = (min.min(point), max.max(point)));
        visit(points);
    }
    model.textures = textures;
    Ok(if min.x <= max.x { [min, max] } else { model.bounds() })
}

/// Centres the model on all that a clip covers, and scales that to its size at rest. Returns the
/// clip's new bounds.
pub fn fit_to_clip(model: &mut Model, clip: usize) -> Result<[Vec3; 2]> {
    let ([min, max], rest) = (sample_poses(model, clip, drop)?, model.bounds());
    let ratio = Some(rest[0].distance(rest[1]) / min.distance(max)).filter(|it| it.is_normal());
    let fit = Affine3A::from_scale(Vec3::splat(ratio.unwrap_or(1.0)))
        * Affine3A::from_translation(-min.midpoint(max));
    model.placements.iter_mut().for_each(|it| it.transform = fit * it.transform);
    Ok([min, max].map(|corner| fit.transform_point3(corner)))
}

fn positions(model: &Model) -> Vec<Vec3> {
    let vertices_of = |placement: &Placement| model.parts[placement.part as usize].mesh.vertices();
    let count: usize = model.placements.iter().map(|it| vertices_of(it).len()).sum();
    let placed = model.placements.iter().flat_map(|placement| {
        let vertices = vertices_of(placement).iter().step_by(count.div_ceil(MAX_POINTS).max(1));
        vertices.map(|vertex| placement.transform.transform_point3(vertex.position))
    });
    placed.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pose_of_many_instances_is_sampled() {
        let mut model = Model::from_bytes(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
        model.parts[0].mesh = instanced_cubes::Mesh::sphere(1.0);
        assert_eq!(positions(&model).len(), model.parts[0].mesh.vertices().len());
        model.placements = vec![model.placements[0]; 100_000];
        assert!((MAX_POINTS / 2..2 * MAX_POINTS).contains(&positions(&model).len()));
    }
}
