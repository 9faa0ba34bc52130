//! Finds the sphere around a scene, in double precision.

use crate::mesh::model::{Model, Placement};
use glam::{DVec3, Vec3};

/// Up to this many vertices are visited one by one. A larger scene is fitted by its parts' boxes.
const MAX_VERTICES: usize = 4_000_000;

/// The centre of the model, and the scale that fits it in a sphere of radius 1. `translations`
/// stand in for those of the placements.
pub fn to_unit_sphere(model: &Model, translations: &[DVec3]) -> (DVec3, f64) {
    let vertices_of = |placement: &Placement| model.parts[placement.part as usize].mesh.vertices();
    let vertex_count: usize = model.placements.iter().map(|it| vertices_of(it).len()).sum();
    let boxes: Option<Vec<_>> = (vertex_count > MAX_VERTICES)
        .then(|| model.parts.iter().map(|part| part.mesh.bounds()).collect());
    let for_each_point = |visit: &mut dyn FnMut(DVec3)| {
        for (placement, &translation) in model.placements.iter().zip(translations) {
            let place =
                |point: Vec3| visit((placement.transform.matrix3 * point).as_dvec3() + translation);
            match &boxes {
                None => vertices_of(placement).iter().map(|vertex| vertex.position).for_each(place),
                Some(boxes) => corners(boxes[placement.part as usize]).for_each(place),
            }
        }
    };
    let (mut min, mut max) = (DVec3::MAX, DVec3::MIN);
    for_each_point(&mut |point| (min, max) = (min.min(point), max.max(point)));
    let (centre, mut radius_squared) = (min.midpoint(max), 0.0f64);
    for_each_point(&mut |point| {
        radius_squared = radius_squared.max(point.distance_squared(centre))
    });
    (centre, if radius_squared > 0.0 { radius_squared.sqrt().recip() } else { 1.0 })
}

fn corners(bounds: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |corner| Vec3::from([0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis])))
}
