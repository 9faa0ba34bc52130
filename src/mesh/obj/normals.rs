//! Normals for the corners that have none: smooth over gentle bends, and sharp at creases.

use super::{parse::Obj, triangulate::area_normal};
use glam::Vec3;

/// Faces that meet at more than 50° make a crease.
const COS_CREASE: f32 = 0.643;
/// Faces within half of that angle of their mean cannot make one.
const COS_HALF_CREASE: f32 = 0.906;
/// Comparing every pair of faces at the tip of a fine cone would take quadratic time.
const MAX_FACES_COMPARED: usize = 64;

pub struct Normals {
    of_face: Vec<Vec3>,
    /// The mean over the faces at each position.
    of_position: Vec<Vec3>,
    /// The faces at each position that may be on a crease. Those of position `p` are
    /// `crease_faces[crease_starts[p]..crease_starts[p + 1]]`.
    crease_starts: Vec<u32>,
    crease_faces: Vec<u32>,
}

impl Normals {
    pub fn new(obj: &Obj) -> Self {
        let positions_of = |face: usize| {
            obj.corners[obj.faces[face].corners()].iter().map(|corner| corner.position as usize)
        };
        let corners = || {
            (0..obj.faces.len())
                .flat_map(|face| positions_of(face).map(move |position| (face, position)))
        };
        let normal_of = |face| {
            area_normal(positions_of(face).map(|index| obj.positions[index]))
                .normalize_or_zero()
                .as_vec3()
        };
        let of_face: Vec<_> = (0..obj.faces.len()).map(normal_of).collect();

        let mut of_position = vec![Vec3::ZERO; obj.positions.len()];
        corners().for_each(|(face, position)| of_position[position] += of_face[face]);
        of_position.iter_mut().for_each(|sum| *sum = sum.normalize_or_zero());

        let mut creased = vec![false; obj.positions.len()];
        corners().for_each(|(face, position)| {
            creased[position] |= of_face[face].dot(of_position[position]) < COS_HALF_CREASE
        });

        // A counting sort of the creased corners by position.
        let mut crease_starts = vec![0; obj.positions.len() + 1];
        let creased_corners = || corners().filter(|&(_, position)| creased[position]);
        creased_corners().for_each(|(_, position)| crease_starts[position] += 1);
        let mut total = 0;
        for start in &mut crease_starts {
            total += *start;
            *start = total;
        }
        let mut crease_faces = vec![0; total as usize];
        creased_corners().for_each(|(face, position)| {
            crease_starts[position] -= 1;
            crease_faces[crease_starts[position] as usize] = face as u32;
        });
        Self { of_face, of_position, crease_starts, crease_faces }
    }

    pub fn at(&self, face: usize, position: usize) -> Vec3 {
        let neighbours = &self.crease_faces
            [self.crease_starts[position] as usize..self.crease_starts[position + 1] as usize];
        let own = self.of_face[face];
        match neighbours.len() {
            0 => self.of_position[position],
            1..=MAX_FACES_COMPARED => {
                let normals = neighbours.iter().map(|&neighbour| self.of_face[neighbour as usize]);
                normals
                    .filter(|normal| normal.dot(own) > COS_CREASE)
                    .sum::<Vec3>()
                    .normalize_or(Vec3::Y)
            }
            _ => own,
        }
    }
}
