use glam::{UVec2, Vec2, Vec3};
use instanced_cubes::Mesh;
use std::f32::consts::TAU;

/// A trefoil knot of radius 1, the finer the fewer of them share the screen.
pub fn knot(copies: u32) -> Mesh {
    const TUBE: f32 = 0.19;
    let around = (90.0 / (copies as f32).powf(0.4)).clamp(3.0, 32.0) as u32;
    let path = |turns: f32| {
        let angle = TAU * turns;
        (Vec2::from_angle(2.0 * angle) * (2.0 + (3.0 * angle).cos())).extend((3.0 * angle).sin())
            * (1.0 - TUBE)
            / 3.0
    };
    Mesh::surface(UVec2::new(around, 8 * around), |uv| {
        let along = (path(uv.y + 0.001) - path(uv.y - 0.001)).normalize();
        let side = along.cross(Vec3::Z).normalize();
        let (sin, cos) = (TAU * uv.x).sin_cos();
        let normal = side * cos + side.cross(along) * sin;
        (path(uv.y) + normal * TUBE, normal)
    })
}
