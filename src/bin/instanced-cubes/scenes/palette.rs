//! Colours that several scenes use.

use glam::Vec3;
use instanced_cubes::{Mesh, Result, mesh::Vertex};

/// The original's.
pub const BACKGROUND: [u8; 3] = [0x0b, 0x10, 0x20];

/// A bright colour for generated models and textures. It comes round again after one turn.
pub fn rainbow(turns: f32) -> [u8; 3] {
    [0.0, 1.0, 2.0]
        .map(|third| (165.0 + 90.0 * (std::f32::consts::TAU * (turns - third / 3.0)).cos()) as u8)
}

pub fn mix(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    let levels = |color: [u8; 3]| Vec3::from(color.map(f32::from));
    levels(from).lerp(levels(to), share.clamp(0.0, 1.0)).to_array().map(|level| level.round() as u8)
}

pub fn painted(mesh: &Mesh, paint: impl Fn(&Vertex) -> [u8; 3]) -> Result<Mesh> {
    let vertices = mesh.vertices().iter().map(|vertex| {
        let [red, green, blue] = paint(vertex);
        Vertex { color: [red, green, blue, 255], ..*vertex }
    });
    Mesh::new(vertices.collect(), mesh.triangles().to_vec())
}
