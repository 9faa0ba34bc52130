//! Asks the world what is around the camera.

use glam::{BVec2, DVec3, UVec2, Vec2};
use instanced_cubes::{Camera, World, entities::Hit};

/// Of the six directions along the axes, so many meet a surface indoors. That allows for a door and
/// a window, or for a missing roof.
const MIN_ENCLOSING_SIDES: usize = 4;
/// How far a wall may stray from a plane, as a share of its distance.
const WALL_ROUGHNESS: f64 = 0.05;

/// What a frame showed.
#[derive(Clone, Copy)]
pub struct Shown {
    pub camera: Camera,
    pub size: UVec2,
}

impl Shown {
    pub fn pick(&self, world: &mut World, pixel: Vec2) -> Option<Hit> {
        world.pick(&self.camera, self.size, pixel).ok()?
    }

    /// A pixel's height at a distance of 1.
    pub fn pixel_size(&self) -> f64 {
        2.0 / f64::from(self.camera.projection.y_axis.y * self.size.y as f32)
    }

    /// The point under `pixel` that is as deep as `other`.
    pub fn point_level_with(&self, other: DVec3, pixel: Vec2) -> DVec3 {
        let depth = self.camera.precise_view_projection().project_point3(other).z;
        self.camera.unproject(self.size, pixel, depth)
    }

    /// Whether one flat surface fills the frame, and holds `point`, which is this `distance` away.
    pub fn is_filled_by_wall(&self, world: &mut World, point: DVec3, distance: f64) -> bool {
        let corners = [(false, false), (true, false), (false, true), (true, true)].map(|(x, y)| {
            let pixel = Vec2::select(BVec2::new(x, y), self.size.as_vec2(), Vec2::ZERO);
            self.pick(world, pixel).map(|hit| hit.point)
        });
        let [Some(a), Some(b), Some(c), Some(d)] = corners else { return false };
        let normal = (b - a).cross(c - a).normalize();
        [d, point].iter().all(|&other| normal.dot(other - a).abs() < WALL_ROUGHNESS * distance)
    }
}

pub fn is_indoors(world: &mut World, eye: DVec3) -> bool {
    let directions = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    directions.filter_map(|it| distance_to_surface(world, eye, it)).count() >= MIN_ENCLOSING_SIDES
}

pub fn distance_to_surface(world: &mut World, origin: DVec3, direction: DVec3) -> Option<f64> {
    Some(world.cast_ray(origin, direction).ok()??.distance)
}
