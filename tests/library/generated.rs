//! Meshes and random numbers for generated scenes.

use fastrand::Rng;
use instanced_cubes::{
    Mesh,
    glam::{Affine3A, Quat, UVec2, Vec2, Vec3},
    mesh::Vertex,
};
use std::f32::consts::{PI, TAU};

pub fn log_uniform(random: &mut Rng, from: f32, to: f32) -> f32 {
    from * (to / from).powf(random.f32())
}

/// A point in a cube of this side around the origin.
pub fn point_in_cube(random: &mut Rng, side: f32) -> Vec3 {
    (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * side
}

pub fn merged(meshes: impl IntoIterator<Item = (Mesh, Affine3A)>) -> Mesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (mesh, transform) in meshes {
        let first = vertices.len() as u32;
        triangles.extend(mesh.triangles().iter().map(|corners| corners.map(|it| first + it)));
        vertices.extend(mesh.vertices().iter().map(|&vertex| Vertex {
            position: transform.transform_point3(vertex.position),
            normal: (transform.matrix3.inverse().transpose() * vertex.normal).normalize(),
            ..vertex
        }));
    }
    Mesh::new(vertices, triangles).unwrap()
}

pub fn map_vertices(mesh: &Mesh, map: impl Fn(&Vertex) -> Vertex) -> Mesh {
    Mesh::new(mesh.vertices().iter().map(map).collect(), mesh.triangles().to_vec()).unwrap()
}

pub fn with_uvs(mesh: &Mesh, uv: impl Fn(&Vertex) -> Vec2) -> Mesh {
    map_vertices(mesh, |vertex| Vertex { uv: uv(vertex), ..*vertex })
}

pub fn ball(patches: u32, radius: f32) -> Mesh {
    Mesh::surface(UVec2::new(2 * patches, patches), |uv| {
        let normal =
            Quat::from_rotation_y(TAU * uv.x.fract()) * Quat::from_rotation_x(PI * uv.y) * Vec3::Y;
        (normal * radius, normal)
    })
}

pub fn tube(sides: u32, radius: f32, height: f32) -> Mesh {
    Mesh::surface(UVec2::new(sides, 2), |uv| {
        let normal = Quat::from_rotation_y(TAU * uv.x.fract()) * Vec3::Z;
        (normal * radius + Vec3::Y * height * (0.5 - uv.y), normal)
    })
}
