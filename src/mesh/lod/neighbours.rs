//! The other surfaces of a model that lie near a mesh, which a stand-in for it could poke through.

use super::raster::Piece;
use crate::spatial::{Aabb, Bvh};
use glam::Vec4;

/// Drawing the neighbours may take this many times as long as drawing the mesh itself.
const BUDGET_PER_TRIANGLE: usize = 8;

/// Of `others`, the triangles near the sphere of a mesh with so many `triangles`. All are in that
/// mesh's coordinates. Each comes with its box, and a way to get the hierarchy of its triangles.
///
/// Where there are too many, those with large triangles come first, since thin layers such as walls
/// and labels are made of those.
pub fn near<'a>(
    sphere: Vec4,
    triangles: usize,
    others: impl Iterator<Item = (Piece<'a>, Aabb, impl FnOnce() -> &'a Bvh)>,
) -> Vec<Piece<'a>> {
    let wanted = Aabb::of_sphere(sphere);
    let mut overlapping: Vec<_> = others
        .filter(|(piece, ..)| piece.transform.is_finite())
        .map(|(piece, aabb, tree)| (aabb.transformed(&piece.transform), piece, tree))
        .filter(|(aabb, ..)| aabb.overlaps(wanted))
        .map(|(aabb, piece, tree)| {
            let area = aabb.half_size().length_squared() / piece.triangles.len() as f32;
            (area, wanted.contains(aabb), piece, tree)
        })
        .collect();
    overlapping.sort_by(|a, b| b.0.total_cmp(&a.0));

    let (mut budget, mut pieces) = (BUDGET_PER_TRIANGLE * triangles.max(256), Vec::new());
    for (_, is_inside, mut piece, tree) in overlapping {
        if !is_inside && piece.triangles.len() > triangles {
            let is_near = |aabb: Aabb| aabb.transformed(&piece.transform).overlaps(wanted);
            let numbers = tree().search(is_near);
            piece.triangles =
                numbers.iter().map(|&number| piece.triangles[number as usize]).collect();
        }
        budget = budget.saturating_sub(piece.triangles.len());
        pieces.push(piece);
        if budget == 0 {
            break;
        }
    }
    pieces
}
