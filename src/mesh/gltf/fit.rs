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
        .then(|| model.parts.iter().map(|part| corners(part.mesh.bounds())).collect());
    let points = || {
        model.placements.iter().zip(translations).flat_map(|(placement, &translation)| {
            let (vertices, corners) = match &boxes {
                None => (vertices_of(placement), &[][..]),
                Some(boxes) => (&[][..], &boxes[placement.part as usize][..]),
            };
            let points = vertices.iter().map(|vertex| &vertex.position).chain(corners);
            points.map(move |&point| (placement.transform.matrix3 * point).as_dvec3() + translation)
        })
    };
    let (min, max) = points()
        .fold((DVec3::MAX, DVec3::MIN), |(min, max), point| (min.min(point), max.max(point)));
    let centre = min.midpoint(max);
    let radius_squared = points().map(|point| point.distance_squared(centre)).fold(0.0, f64::max);
    (centre, if radius_squared > 0.0 { radius_squared.sqrt().recip() } else { 1.0 })
}

fn corners(bounds: [Vec3; 2]) -> [Vec3; 8] {
    std::array::from_fn(|corner| Vec3::from([0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis])))
}
