//! Cuts a face into triangles that cover it exactly, concave or not.

use earcut::Earcut;
use glam::{DVec2, DVec3};

/// Points out of the face's front, with a length of twice its area.
pub fn area_normal(mut points: impl Iterator<Item = DVec3>) -> DVec3 {
    let first = points.next().unwrap_or_default();
    let add = |(sum, last): (DVec3, DVec3), point: DVec3| {
        (sum + last.cross(point - first), point - first)
    };
    points.fold((DVec3::ZERO, DVec3::ZERO), add).0
}

/// Keeps its buffers from one face to the next.
#[derive(Default)]
pub struct Triangulator {
    outline: Vec<DVec2>,
    earcut: Earcut<f64>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// Triangles of indices into `points`, each wound as the face is.
    pub fn triangulate(
        &mut self,
        points: impl ExactSizeIterator<Item = DVec3> + Clone,
    ) -> &[[u32; 3]] {
        let count = points.len() as u32;
        if count == 3 {
            return &[[0, 1, 2]];
        }
        let normal = area_normal(points.clone()).normalize_or(DVec3::Z);
        let across = normal.any_orthonormal_vector();
        let (up, first) = (normal.cross(across), points.clone().next().unwrap_or_default());
        self.outline.clear();
        self.outline.extend(
            points.map(|point| DVec2::new(across.dot(point - first), up.dot(point - first))),
        );

        let outline = &self.outline;
        let turn = |[a, b, c]: [u32; 3]| {
            (outline[b as usize] - outline[a as usize])
                .perp_dot(outline[c as usize] - outline[a as usize])
        };
        let fan = (2..count).map(|corner| [0, corner - 1, corner]);
        // A fan covers the face if none of its triangles is turned over, as in any convex face.
        if fan.clone().any(|triangle| turn(triangle) < 0.0) {
            self.earcut.earcut(outline.iter().map(DVec2::to_array), &[], &mut self.corners);
            let triangles = self.corners.as_chunks_mut().0;
            triangles
                .iter_mut()
                .filter(|triangle| turn(**triangle) < 0.0)
                .for_each(|triangle| triangle.reverse());

            // A small face can be so twisted that its outline crosses itself. Ear clipping then
            // leaves a hole in the surface, and a fan does not.
            let covered: f64 = triangles.iter().copied().map(turn).sum();
            let crosses_itself =
                (covered - fan.clone().map(turn).sum::<f64>()).abs() > 1e-6 * covered;
            if !(crosses_itself && count <= 8) {
                return self.corners.as_chunks().0;
            }
        }
        self.corners.clear();
        self.corners.extend(fan.flatten());
        self.corners.as_chunks().0
    }
}
