//! Quick tests of a ray, which may say that it hits where it only just misses.

use crate::entities::storage::Bounds;
use glam::{DVec3, Vec3A, Vec4};

/// A float's rounding, as a share of the numbers involved, with room to spare.
const ROUNDING: f32 = 1e-6;

pub struct Ray {
    origin: Vec3A,
    direction: Vec3A,
    inverse: Vec3A,
}

impl Ray {
    /// Distances along it are in lengths of `direction`.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        let direction = direction.as_vec3a();
        let inverse = direction.recip().clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
        Self { origin: origin.as_vec3a(), direction, inverse }
    }

    /// The slab test: how far along it enters the box, or infinity if it misses.
    pub fn entry_into(&self, Bounds { centre, half_size }: Bounds) -> f32 {
        let half_size = half_size + self.slack(centre);
        let [a, b] =
            [-half_size, half_size].map(|side| (centre - self.origin + side) * self.inverse);
        let entry = a.min(b).max_element().max(0.0);
        if entry <= a.max(b).min_element() { entry } else { f32::INFINITY }
    }

    /// Whether it passes through the sphere before `limit`.
    pub fn may_hit(&self, sphere: Vec4, limit: f32) -> bool {
        let centre = Vec3A::from_vec4(sphere);
        let along = ((centre - self.origin).dot(self.direction) / self.direction.length_squared())
            .clamp(0.0, limit);
        (centre - self.origin - self.direction * along).length() <= sphere.w + self.slack(centre)
    }

    fn slack(&self, centre: Vec3A) -> f32 {
        ROUNDING * (centre.abs() + self.origin.abs()).max_element()
    }
}
