//! Generated trees and stones, of a few thousand triangles each. They stand on y = 0.

use super::terrain::{mix, painted};
use glam::{UVec2, Vec2, Vec3};
use instanced_cubes::{Mesh, Result};
use std::f32::consts::{PI, TAU};

const BARK: [u8; 3] = [92, 66, 48];

/// A surface of revolution. `outline` gives the radius and the height at each (turn, way down).
fn turned(patches: UVec2, outline: impl Fn(Vec2) -> Vec2) -> Mesh {
    let point = |uv: Vec2| {
        // The seam must close exactly, or simplifying would open it.
        let uv = Vec2::new(uv.x.rem_euclid(1.0), uv.y.clamp(0.0, 1.0));
        let ((x, z), Vec2 { x: radius, y: height }) = ((uv.x * TAU).sin_cos(), outline(uv));
        Vec3::new(radius * x, height, radius * z)
    };
    let mesh = Mesh::surface(patches, |uv| {
        let slope = |step: Vec2| {
            point(uv + step / patches.as_vec2() / 2.0) - point(uv - step / patches.as_vec2() / 2.0)
        };
        (point(uv), slope(Vec2::Y).cross(slope(Vec2::X)).normalize_or(Vec3::Y))
    });
    // Nothing here is textured, and texture coordinates would only hold the simplifier back.
    let vertices = mesh
        .vertices()
        .iter()
        .map(|&vertex| instanced_cubes::mesh::Vertex { uv: Vec2::ZERO, ..vertex });
    Mesh::new(vertices.collect(), mesh.triangles().to_vec()).unwrap_or(mesh)
}

/// The trunk below a crown, as `down` goes from 0 to 1.
fn trunk(down: f32, top: f32) -> Vec2 {
    Vec2::new(0.07 + 0.06 * down * down, top - down * (top + 0.15))
}

pub fn spruce() -> Result<Mesh> {
    const CROWN: f32 = 0.9;
    let mesh = turned(UVec2::new(28, 60), |Vec2 { x: turn, y: down }| {
        if down >= CROWN {
            return trunk((down - CROWN) / (1.0 - CROWN), 0.5);
        }
        let along = down / CROWN;
        let tier = (along * 6.0 + 1e-4).fract();
        let boughs = 1.0 + 0.1 * tier * (TAU * 7.0 * turn + 2.0 * (along * 6.0).floor()).sin();
        Vec2::new(
            0.85 * along.powf(0.9) * (0.55 + 0.45 * tier) * boughs,
            3.0 - 2.5 * along - 0.14 * tier,
        )
    });
    painted(&mesh, |vertex| {
        let out = vertex.position.with_y(0.0).length();
        let needles = mix([26, 74, 58], [70, 132, 82], 2.6 * out / (3.2 - vertex.position.y) - 0.2);
        if out < 0.14 && vertex.position.y < 0.52 { BARK } else { needles }
    })
}

/// Its leaves are pale, for each copy to tint.
pub fn broadleaf() -> Result<Mesh> {
    const CROWN: f32 = 0.875;
    let mesh = turned(UVec2::new(36, 48), |Vec2 { x: turn, y: down }| {
        if down >= CROWN {
            return trunk((down - CROWN) / (1.0 - CROWN), 0.72);
        }
        let (ring, height) = (PI * down / CROWN).sin_cos();
        let lumps = 1.0
            + 0.13
                * ring
                * (TAU * 4.0 * turn + 3.0 * height).sin()
                * (7.0 * height + (TAU * turn).sin()).cos();
        Vec2::new(0.82 * ring * lumps, 1.45 + 0.76 * height * lumps)
    });
    painted(&mesh, |vertex| {
        let is_trunk = vertex.position.with_y(0.0).length() < 0.14 && vertex.position.y < 0.73;
        if is_trunk {
            [120, 104, 150]
        } else {
            mix([150, 160, 150], [255; 3], (vertex.position.y - 0.8) / 1.2)
        }
    })
}

pub fn boulder() -> Result<Mesh> {
    let mesh = turned(UVec2::new(32, 24), |Vec2 { x: turn, y: down }| {
        let (ring, height) = (PI * down).sin_cos();
        let bulge = |waves: f32, phase: f32| (TAU * waves * turn + phase * height).sin();
        let rough = 1.0
            + ring * (0.16 * bulge(2.0, 2.0) + 0.09 * bulge(3.0, -5.0) + 0.04 * bulge(7.0, 9.0));
        Vec2::new(0.5 * ring * rough, 0.1 + 0.36 * height * rough)
    });
    painted(&mesh, |vertex| mix([104, 104, 112], [178, 172, 168], vertex.position.y * 2.2))
}
