//! Cuts every triangle of a mesh into smaller ones, which leaves its surface as it is.

use crate::mesh::{Mesh, Vertex};
use glam::{U8Vec4, Vec3};

/// The same pattern for each triangle. Its vertices are not shared with its neighbours'.
pub struct Subdivision {
    /// The barycentric weights of each of its vertices.
    weights: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Subdivision {
    /// It cuts each edge into so many `steps`.
    pub fn new(steps: u32) -> Self {
        let points: Vec<_> =
            (0..=steps).flat_map(|v| (0..=steps - v).map(move |u| [u, v])).collect();
        let index = |point: [u32; 2]| points.iter().position(|&it| it == point).map(|it| it as u32);
        let cells = points.iter().flat_map(|&[u, v]| {
            [[[u, v], [u + 1, v], [u, v + 1]], [[u + 1, v], [u + 1, v + 1], [u, v + 1]]]
        });
        let weights = |&[u, v]: &[u32; 2]| {
            Vec3::new((steps - u - v) as f32, u as f32, v as f32) / steps as f32
        };
        Self {
            triangles: cells
                .filter_map(|[a, b, c]| Some([index(a)?, index(b)?, index(c)?]))
                .collect(),
            weights: points.iter().map(weights).collect(),
        }
    }

    /// The triangle that a new vertex is in, and the weights of that one's corners.
    pub fn source(&self, vertex: u32) -> (usize, Vec3) {
        (vertex as usize / self.weights.len(), self.weights[vertex as usize % self.weights.len()])
    }

    pub fn apply(&self, mesh: &Mesh) -> Mesh {
        let (mut vertices, mut emissive_uvs) = (Vec::new(), Vec::new());
        for corners in mesh.triangles().iter().map(|corners| corners.map(|it| it as usize)) {
            let [a, b, c] = corners.map(|corner| mesh.vertices()[corner]);
            let colors = [a, b, c].map(|it| U8Vec4::from(it.color).as_vec4());
            for &Vec3 { x, y, z } in &self.weights {
                vertices.push(Vertex {
                    position: a.position * x + b.position * y + c.position * z,
                    normal: a.normal * x + b.normal * y + c.normal * z,
                    uv: a.uv * x + b.uv * y + c.uv * z,
                    color: (colors[0] * x + colors[1] * y + colors[2] * z + 0.5).as_u8vec4().into(),
                });
                let [a, b, c] = corners.map(|corner| mesh.emissive_uv(corner));
                emissive_uvs.push(a * x + b * y + c * z);
            }
        }
        let firsts = (0..vertices.len() as u32).step_by(self.weights.len());
        let triangles = firsts
            .flat_map(|first| {
                self.triangles.iter().map(move |corners| corners.map(|it| first + it))
            })
            .collect();
        // The blended normals must keep their length, as those of a level do.
        Mesh { emissive_uvs, is_simplified: true, ..Mesh::unchecked(vertices, triangles) }
    }
}
