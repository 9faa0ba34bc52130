//! Bounding volumes, rays, and a hierarchy that searches them. A sphere is a `Vec4`: its centre,
//! and then its radius.

mod aabb;
mod bvh;
mod polygon;
mod ray;
mod sphere;

pub use aabb::Aabb;
pub use bvh::{Bvh, Overlap};
pub use polygon::{Polygon, clip_polygon};
pub use ray::Ray;
pub use sphere::{NO_SPHERE, Spheres4, max_scale, transform_sphere};
