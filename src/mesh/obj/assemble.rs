//! Turns faces into one indexed mesh for each material.

use super::{normals::Normals, parse::Obj, triangulate::Triangulator};
use crate::{
    Cause,
    mesh::{Vertex, memory::try_collect, weld::VertexWelder},
};
use glam::Vec3;
use std::cell::LazyCell;

/// The faces of one material. Texture coordinates are still the file's.
pub struct Surface<'a> {
    pub material: &'a str,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// The first triangle of each run of one object's, and that object.
    pub objects: Vec<[u32; 2]>,
}

pub fn assemble(obj: &Obj) -> Result<Vec<Surface<'_>>, Cause> {
    let mut faces = try_collect(0..obj.faces.len() as u32)?;
    let material_of = |face: &u32| obj.faces[*face as usize].material;
    faces.sort_by_key(material_of);

    let computed = LazyCell::new(|| Normals::new(obj));
    let mut triangulator = Triangulator::default();
    let mut welder = VertexWelder::new(obj.positions.len())?;
    let mut face_vertices = Vec::new();

    let parts = faces.chunk_by(|a, b| material_of(a) == material_of(b)).map(|faces| {
        let (mut triangles, mut objects) = (Vec::new(), Vec::<[u32; 2]>::new());
        for &face in faces {
            let object = obj.faces[face as usize].object;
            if objects.last().map_or(0, |&[_, last]| last) != object {
                objects.try_reserve(1)?;
                objects.push([triangles.len() as u32, object]);
            }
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
        let material = &obj.materials[material_of(&faces[0]) as usize];
        triangles.shrink_to_fit();
        Ok(Surface { material, vertices: welder.take(), triangles, objects })
    });
    parts.collect()
}
