//! Turns faces into one indexed mesh for each material.

use super::{
    normals::Normals,
    parse::{ABSENT, Obj},
    triangulate::Triangulator,
};
use crate::mesh::Vertex;
use glam::Vec3;
use std::cell::LazyCell;

/// How many of a position's vertices are searched for an equal one. This bounds the time spent
/// at the tip of a cone, where at worst some are stored twice.
const MOST_VERTICES_SEARCHED: usize = 16;

/// The faces of one material. Texture coordinates are still the file's.
pub struct Surface<'a> {
    pub material: &'a str,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn assemble(obj: &Obj) -> Vec<Surface<'_>> {
    let mut faces: Vec<u32> = (0..obj.faces.len() as u32).collect();
    let material_of = |face: &u32| obj.faces[*face as usize].material;
    faces.sort_by_key(material_of);

    let computed = LazyCell::new(|| Normals::new(obj));
    let mut triangulator = Triangulator::default();
    let mut welder =
        VertexWelder { latest: vec![ABSENT; obj.positions.len()], ..VertexWelder::default() };
    let mut face_vertices = Vec::new();

    let parts = faces.chunk_by(|a, b| material_of(a) == material_of(b)).map(|faces| {
        let mut triangles = Vec::with_capacity(faces.len());
        for &face in faces {
            let corners = &obj.corners[obj.faces[face as usize].corners()];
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
        Surface { material, vertices: welder.take(), triangles }
    });
    parts.collect()
}

/// Stores each distinct vertex once. A position has few, so a list for each beats hashing.
#[derive(Default)]
struct VertexWelder {
    vertices: Vec<Vertex>,
    /// For each position, its newest vertex.
    latest: Vec<u32>,
    /// For each vertex, its position and that position's vertex before it.
    links: Vec<(u32, u32)>,
}

impl VertexWelder {
    fn index_of(&mut self, position: usize, vertex: Vertex) -> u32 {
        let mut candidate = self.latest[position];
        for _ in 0..MOST_VERTICES_SEARCHED {
            match self.vertices.get(candidate as usize) {
                None => break,
                Some(known) if known.normal == vertex.normal && known.uv == vertex.uv => {
                    return candidate;
                }
                Some(_) => candidate = self.links[candidate as usize].1,
            }
        }
        self.links.push((position as u32, self.latest[position]));
        self.latest[position] = self.vertices.len() as u32;
        self.vertices.push(vertex);
        self.latest[position]
    }

    fn take(&mut self) -> Vec<Vertex> {
        self.links.drain(..).for_each(|(position, _)| self.latest[position as usize] = ABSENT);
        std::mem::take(&mut self.vertices)
    }
}
