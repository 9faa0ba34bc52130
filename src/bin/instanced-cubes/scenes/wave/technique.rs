//! The ladder of ways to draw the same picture, and the choice among them.

use super::{
    camera::Camera,
    grid::{HALF_SIDE, Order, TUTORIAL_GRID},
    shapes,
};
use glam::DVec3;
use instanced_cubes::{
    Gpu, Result,
    gl::{Capabilities, Geometry, Primitive},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Technique {
    /// The fastest that is right for this camera, size and driver
    Auto,
    /// The original's GL work: whole cubes, with every record uploaded every frame
    Tutorial,
    /// Whole cubes, but only those in view, nearest first, and uploaded once
    Culled,
    /// Only the three faces that the camera can see, farthest first, with no depth buffer
    Faces,
    /// One point for each cube, and a ray test for each of its pixels
    Points,
    /// One box for each tile of cubes, and a walk through its cells for each pixel
    Rays,
}

/// A technique that can be drawn: any but `auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rung {
    Tutorial,
    Culled,
    Faces,
    Points,
    Rays,
}

impl Technique {
    pub fn rung(self) -> Option<Rung> {
        match self {
            Self::Auto => None,
            Self::Tutorial => Some(Rung::Tutorial),
            Self::Culled => Some(Rung::Culled),
            Self::Faces => Some(Rung::Faces),
            Self::Points => Some(Rung::Points),
            Self::Rays => Some(Rung::Rays),
        }
    }

    pub fn name(self) -> &'static str {
        self.rung().map_or("auto", Rung::name)
    }

    pub fn next(self) -> Self {
        let all = <Self as clap::ValueEnum>::value_variants();
        all[(self as usize + 1) % all.len()]
    }
}

impl Rung {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tutorial => "tutorial",
            Self::Culled => "culled",
            Self::Faces => "faces",
            Self::Points => "points",
            Self::Rays => "rays",
        }
    }

    /// The name of its files in `shaders/`.
    pub fn shaders(self) -> &'static str {
        match self {
            Self::Tutorial | Self::Culled => "cubes",
            _ => self.name(),
        }
    }

    pub fn order(self, driver: &Capabilities) -> Order {
        match self {
            Self::Tutorial | Self::Culled => Order::NearestFirst,
            // On a CPU, the ray tests that a depth buffer spares cost more than the buffer does.
            Self::Points if driver.software => Order::NearestFirst,
            Self::Faces | Self::Points | Self::Rays => Order::FarthestFirst,
        }
    }

    /// How many cubes a side one record places. Every instance has a cost of its own, which a
    /// tile shares out.
    pub fn tile_side(self, grid: u32) -> u32 {
        match self {
            _ if grid <= TUTORIAL_GRID => 1,
            Self::Tutorial | Self::Culled => 1,
            Self::Faces => 4,
            Self::Points => 8,
            Self::Rays => 256,
        }
    }

    /// What one instance draws.
    pub fn geometry(self, gpu: &Gpu, tile_side: u32) -> Result<Geometry> {
        match self {
            Self::Tutorial | Self::Culled => shapes::whole_cube(gpu),
            Self::Faces => shapes::near_faces(gpu, tile_side),
            Self::Points => Ok(Geometry::generated(Primitive::Points, tile_side.pow(2))),
            Self::Rays => shapes::near_faces(gpu, 1),
        }
    }
}

/// The side of a point that holds a cube, in pixels. The surplus covers the rasteriser's rounding.
pub fn point_size(camera: &Camera) -> f64 {
    camera.outline(DVec3::splat(2.0 * HALF_SIDE)).max_element() + 0.125
}
