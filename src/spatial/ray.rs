//! Conservative tests of a ray against bounding volumes: a near miss may count as a hit.

use super::{aabb::Aabb, sphere::Spheres4};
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
    pub fn entry_into(&self, aabb: Aabb) -> f32 {
        let slack =
            ROUNDING * (aabb.min.abs().max(aabb.max.abs()) + self.origin.abs()).max_element();
        let [a, b] =
            [aabb.min - slack, aabb.max + slack].map(|at| (at - self.origin) * self.inverse);
        let entry = a.min(b).max_element().max(0.0);
        if entry <= a.max(b).min_element() { entry } else { f32::INFINITY }
    }

    /// A bit for each sphere that it passes through before `limit`.
    #[inline]
    pub fn hits(&self, spheres: [Vec4; 4], limit: f32) -> u32 {
        let (spheres, direction) = (Spheres4::new(spheres, self.origin), self.direction);
        let along = spheres.dot((direction / direction.length_squared()).extend(0.0));
        let along = along.max(Vec4::ZERO).min(Vec4::splat(limit));
        let Spheres4 { x, y, z, radius } = spheres;
        let slack = (x.abs() + y.abs() + z.abs() + self.origin.abs().max_element()) * ROUNDING;
        let [x, y, z] = [x - along * direction.x, y - along * direction.y, z - along * direction.z];
        let radius = radius + 2.0 * slack;
        (x * x + y * y + z * z).cmple(radius * radius.abs()).bitmask()
    }
}
