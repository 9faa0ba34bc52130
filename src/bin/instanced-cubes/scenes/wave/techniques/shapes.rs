//! What one instance is made of.

use crate::scenes::wave::field::HALF_SIDE;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use instanced_cubes::{
    Gpu, Result,
    gl::{Attribute::Floats, Geometry, Layout},
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    corner: Vec3,
    facing: Vec3,
    /// The cube's column and row within its tile.
    steps: Vec2,
}

const VERTEX: Layout = Layout { first_location: 0, attributes: &[Floats(3), Floats(3), Floats(2)] };

impl Vertex {
    fn new(corner: Vec3, facing: Vec3, steps: Vec2) -> Self {
        Self { corner: corner * HALF_SIDE as f32, facing, steps }
    }
}

/// The original's cube: 24 vertices and 36 indices.
pub fn whole_cube(gpu: &Gpu) -> Result<Geometry> {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for axis in 0..3 {
        let [normal, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        for facing in [normal, -normal] {
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| vertices.len() as u32 + corner));
            let corners = [-u - v, u - v, u + v, v - u];
            vertices.extend(corners.map(|corner| Vertex::new(facing + corner, facing, Vec2::ZERO)));
        }
    }
    Geometry::triangles(gpu, "cube", (&vertices, VERTEX), &indices)
}

/// A tile of cubes, each only its +x, +y and +z faces: 7 vertices and 18 indices.
pub fn near_faces(gpu: &Gpu, tile_side: u32) -> Result<Geometry> {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for cube in 0..tile_side * tile_side {
        let steps = Vec2::new((cube % tile_side) as f32, (cube / tile_side) as f32);
        // Vertex 0 is on all three faces, 1 to 3 are on two each, and 4 to 6 on one.
        vertices.push(Vertex::new(Vec3::ONE, Vec3::ZERO, steps));
        vertices.extend(Vec3::AXES.map(|axis| Vertex::new(1.0 - 2.0 * axis, Vec3::ZERO, steps)));
        vertices.extend(Vec3::AXES.map(|axis| Vertex::new(2.0 * axis - 1.0, axis, steps)));
        for axis in 0..3 {
            let (own, one_side, other_side) = (4 + axis, 1 + (axis + 1) % 3, 1 + (axis + 2) % 3);
            indices.extend([0, one_side, own, other_side, 0, own].map(|corner| 7 * cube + corner));
        }
    }
    Geometry::triangles(gpu, "near faces", (&vertices, VERTEX), &indices)
}
