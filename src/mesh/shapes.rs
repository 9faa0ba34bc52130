//! Ready-made meshes, each centred on the origin.

use super::{Mesh, Vertex};
use glam::{UVec2, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

impl Mesh {
    /// A square that faces +Z, with a texture upright on it.
    pub fn square(side: f32) -> Self {
        let mut mesh = Self::empty();
        mesh.add_square(Vec3::ZERO, Vec3::Z, Vec3::Y, side);
        mesh
    }

    /// A cube with flat faces, and a whole texture on each.
    pub fn cube(side: f32) -> Self {
        let mut mesh = Self::empty();
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z };
            mesh.add_square(normal * side / 2.0, normal, up, side);
        }
        mesh
    }

    /// A smooth sphere of 24 by 16 patches.
    pub fn sphere(radius: f32) -> Self {
        Self::surface(UVec2::new(24, 16), |uv| {
            let (ring, height) = (uv.y * PI).sin_cos();
            let (x, z) = (uv.x * TAU).sin_cos();
            let normal = Vec3::new(ring * x, height, ring * z);
            (normal * radius, normal)
        })
    }

    /// A sheet of so many `patches` across and down, at least one each way. `shape` gives the
    /// position and normal at each (u, v) from 0 to 1. From the front, u runs right and v down.
    pub fn surface(patches: UVec2, shape: impl Fn(Vec2) -> (Vec3, Vec3)) -> Self {
        let mut mesh = Self::empty();
        mesh.add_surface(patches.max(UVec2::ONE), shape);
        mesh
    }

    fn empty() -> Self {
        Self::unchecked(Vec::new(), Vec::new())
    }

    fn add_square(&mut self, centre: Vec3, normal: Vec3, up: Vec3, side: f32) {
        let right = up.cross(normal);
        self.add_surface(UVec2::ONE, |uv| {
            (centre + side * ((uv.x - 0.5) * right + (0.5 - uv.y) * up), normal)
        });
    }

    fn add_surface(&mut self, patches: UVec2, shape: impl Fn(Vec2) -> (Vec3, Vec3)) {
        for row in 0..=patches.y {
            for column in 0..=patches.x {
                let uv = UVec2::new(column, row).as_vec2() / patches.as_vec2();
                let (position, normal) = shape(uv);
                let here = self.vertices.len() as u32;
                self.vertices.push(Vertex::new(position, normal, uv));
                if row < patches.y && column < patches.x {
                    let below = here + patches.x + 1;
                    self.triangles.extend([[here, below, here + 1], [here + 1, below, below + 1]]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_triangle_faces_the_way_its_normals_do() {
        for mesh in [Mesh::square(1.0), Mesh::cube(2.0), Mesh::sphere(0.6)] {
            for triangle in mesh.triangles() {
                let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
                let front = (b.position - a.position).cross(c.position - a.position);
                assert!(front.dot(a.normal) > 0.0 || front.length() < 1e-6);
            }
        }
        assert_eq!(Mesh::cube(2.0).bounds(), [Vec3::NEG_ONE, Vec3::ONE]);
    }
}
