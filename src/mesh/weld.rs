//! Keeps a mesh's vertices few: each distinct one once, and none that is not used.

use super::{
    data::{Mesh, Vertex},
    memory::try_collect,
};
use crate::Cause;
use glam::Vec3;
use std::iter::repeat_n;

const NONE: u32 = u32::MAX;

/// How many of a source's vertices are searched for an equal one. This bounds the time spent
/// at the tip of a cone, where at worst some are stored twice.
const MAX_VERTICES_SEARCHED: usize = 16;

/// Stores each distinct vertex once. Vertices come from numbered sources, such as an OBJ file's
/// positions, and those of one source differ only in normal and UV. A source has few, so a list for
/// each beats hashing.
pub struct VertexWelder {
    vertices: Vec<Vertex>,
    /// For each source, its newest vertex.
    latest: Vec<u32>,
    /// For each vertex, its source and that source's vertex before it.
    links: Vec<(u32, u32)>,
}

impl VertexWelder {
    pub fn new(sources: usize) -> Result<Self, Cause> {
        let latest = try_collect(repeat_n(NONE, sources))?;
        Ok(Self { vertices: Vec::new(), latest, links: Vec::new() })
    }

    /// Call before so many calls of [`Self::index_of`].
    pub fn reserve(&mut self, vertices: usize) -> Result<(), Cause> {
        self.vertices.try_reserve(vertices)?;
        Ok(self.links.try_reserve(vertices)?)
    }

    pub fn index_of(&mut self, source: usize, vertex: Vertex) -> u32 {
        let mut candidate = self.latest[source];
        for _ in 0..MAX_VERTICES_SEARCHED {
            match self.vertices.get(candidate as usize) {
                None => break,
                Some(known) if known.normal == vertex.normal && known.uv == vertex.uv => {
                    return candidate;
                }
                Some(_) => candidate = self.links[candidate as usize].1,
            }
        }
        self.links.push((source as u32, self.latest[source]));
        self.latest[source] = self.vertices.len() as u32;
        self.vertices.push(vertex);
        self.latest[source]
    }

    /// The vertices so far. It then starts afresh.
    pub fn take(&mut self) -> Vec<Vertex> {
        self.links.drain(..).for_each(|(source, _)| self.latest[source as usize] = NONE);
        self.vertices.shrink_to_fit();
        std::mem::take(&mut self.vertices)
    }
}

/// Zero for a triangle with no area.
pub fn flat_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3()
}

/// Gives each triangle its own normal. Triangles in one plane go on sharing their vertices.
pub fn flat_shaded(mut mesh: Mesh) -> Result<Mesh, Cause> {
    // A mesh without indices repeats its vertices.
    let sources = match mesh.emissive_uvs.is_empty() {
        true => meshopt::generate_vertex_remap(&mesh.vertices, None).1,
        false => try_collect(0..mesh.vertices.len() as u32)?,
    };
    let mut welder = VertexWelder::new(mesh.vertices.len())?;
    for triangle in &mut mesh.triangles {
        let normal = flat_normal(triangle.map(|index| mesh.vertices[index as usize].position));
        welder.reserve(3)?;
        *triangle = triangle.map(|index| {
            let vertex = Vertex { normal, ..mesh.vertices[index as usize] };
            welder.index_of(sources[index as usize] as usize, vertex)
        });
    }
    if !mesh.emissive_uvs.is_empty() {
        let uvs = welder.links.iter().map(|&(source, _)| mesh.emissive_uvs[source as usize]);
        mesh.emissive_uvs = try_collect(uvs)?;
    }
    mesh.vertices = welder.take();
    Ok(mesh)
}

/// Renumbers triangles so that they use every vertex from 0 up. Its table is kept between calls,
/// so a call's time follows its triangles, however many vertices they leave out.
#[derive(Default)]
pub struct Compactor {
    /// All [`NONE`] between calls.
    new_indices: Vec<u32>,
}

impl Compactor {
    /// Returns the old index of each new vertex, in rising order.
    pub fn compact(
        &mut self,
        triangles: &mut [[u32; 3]],
        vertex_count: usize,
    ) -> Result<Vec<u32>, Cause> {
        let indices = triangles.as_flattened_mut();
        let needed = indices.iter().max().map_or(0, |&highest| highest as usize + 1);
        if needed > vertex_count {
            let highest = needed - 1;
            return Err(format!(
                "a triangle uses vertex {highest}, but the mesh has {vertex_count}"
            )
            .into());
        }
        let table = &mut self.new_indices;
        table.try_reserve(needed.saturating_sub(table.len()))?;
        table.resize(needed.max(table.len()), NONE);
        let mut used = Vec::new();
        used.try_reserve_exact(needed.min(indices.len()))?;
        used.extend(
            indices
                .iter()
                .filter(|&&index| std::mem::replace(&mut table[index as usize], 0) == NONE),
        );
        used.sort_unstable();
        used.iter().zip(0..).for_each(|(&old, new)| table[old as usize] = new);
        indices.iter_mut().for_each(|index| *index = table[*index as usize]);
        used.iter().for_each(|&old| table[old as usize] = NONE);
        Ok(used)
    }
}
