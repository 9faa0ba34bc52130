//! A shallow bowl, so that far characters show over near ones. Each ring is level.

use crate::scenes::palette::{mix, painted};
use glam::{UVec2, Vec3};
use instanced_cubes::{Mesh, Result};
use std::f32::consts::TAU;

/// A small crowd still has ground out to the horizon.
const MIN_RADIUS: f32 = 300.0;
/// The rim's height over the radius.
const DEPTH: f32 = 0.07;
/// Around, and from the middle out. The flat patches are within a centimetre or two of the bowl.
const PATCHES: UVec2 = UVec2::new(128, 40);

#[derive(Clone, Copy)]
pub struct Bowl {
    pub radius: f32,
}

impl Bowl {
    pub fn around(crowd_radius: f32) -> Self {
        Self { radius: (1.01 * crowd_radius).max(MIN_RADIUS) }
    }

    /// At this distance from the middle.
    pub fn height(self, distance: f32) -> f32 {
        DEPTH * distance.min(self.radius).powi(2) / self.radius
    }

    pub fn mesh(self) -> Result<Mesh> {
        let sheet = Mesh::surface(PATCHES, |uv| {
            // Finer in the middle, where the camera is.
            let (share, (x, z)) = (uv.y * uv.y, (uv.x * TAU).sin_cos());
            let (outward, distance) = (Vec3::new(x, 0.0, z), share * self.radius);
            let normal = (Vec3::Y - outward * 2.0 * DEPTH * share).normalize();
            (outward * distance + Vec3::Y * self.height(distance), normal)
        });
        painted(&sheet, |vertex| {
            let Vec3 { x, z, .. } = vertex.position;
            mix([226, 208, 172], [204, 196, 164], 0.5 + 0.5 * (0.23 * x).sin() * (0.19 * z).cos())
        })
    }
}
