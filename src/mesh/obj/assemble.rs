//! Turns faces into one indexed mesh for each material of each object.

use super::{normals::Normals, parse::Obj, triangulate::Triangulator};
use crate::{
    Cause,
    mesh::{Vertex, memory::try_collect, weld::VertexWelder},
};
use glam::Vec3;
use std::{cell::LazyCell, collections::HashSet};

/// Some exporters make a group of every face. Each surface takes a draw, so a file that would have
/// more than this is divided by material alone.
const MAX_OBJECT_SURFACES: usize = 4096;

/// An object's faces of one material. Texture coordinates are still the file's.
pub struct Surface<'a> {
    /// The object's, or the material's where there is no object.
    pub name: &'a str,
    pub material: &'a str,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn assemble(obj: &Obj) -> Result<Vec<Surface<'_>>, Cause> {
    let mut faces = try_collect(0..obj.faces.len() as u32)?;
    let key = |face: &u32, by_object: bool| {
        let face = &obj.faces[*face as usize];
        (face.material, if by_object { face.object } else { 0 })
    };
    let mut keys = HashSet::new();
    let by_object = faces.chunk_by(|a, b| key(a, true) == key(b, true)).all(|run| {
        keys.insert(key(&run[0], true));
        keys.len() <= MAX_OBJECT_SURFACES
    });
    let surface_of = |face: &u32| key(face, by_object);
    faces.sort_by_key(surface_of);

    let computed = LazyCell::new(|| Normals::new(obj));
    let mut triangulator = Triangulator::default();
    let mut welder = VertexWelder::new(obj.positions.len())?;
    let mut face_vertices = Vec::new();

    let parts = faces.chunk_by(|a, b| surface_of(a) == surface_of(b)).map(|faces| {
        let mut triangles = Vec::new();
        for &face in faces {
            let corners = &obj.corners[obj.faces[face as usize].corners()];
            welder.reserve(corners.len())?;
            triangles.try_reserve(corners.len() - 2)?;
            face_vertices.clear();
            face_vertices.extend(corners.iter().map(|corner| {
                let position = corner.position as usize;
                let given =
                    obj.normals.get(corner.normal as usize).filter(|&&normal| normal != Vec3::ZERO);
                welder.index_of(
                    position,
                    Vertex {
                        position: obj.positions[position].as_vec3(),
                        normal: given
                            .copied()
                            .unwrap_or_else(|| computed.at(face as usize, position)),
                        uv: obj.uvs.get(corner.uv as usize).copied().unwrap_or_default(),
                        color: obj.colors.get(position).copied().unwrap_or([255; 4]),
                    },
                )
            }));
            let points = corners.iter().map(|corner| obj.positions[corner.position as usize]);
            let cut = triangulator.triangulate(points).iter();
            triangles
                .extend(cut.map(|triangle| triangle.map(|corner| face_vertices[corner as usize])));
        }
        let (material, object) = surface_of(&faces[0]);
        let (material, object) = (&obj.materials[material as usize], &obj.objects[object as usize]);
        let name = if object.is_empty() { material } else { object };
        triangles.shrink_to_fit();
        Ok(Surface { name, material, vertices: welder.take(), triangles })
    });
    parts.collect()
}
