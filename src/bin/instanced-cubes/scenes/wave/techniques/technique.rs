use super::shapes;
use crate::scenes::wave::field::{Camera, Order, TUTORIAL_GRID};
use instanced_cubes::{
    Gpu, Result,
    gl::{Geometry, Primitive},
};

/// Each removes one more kind of work than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Technique {
    Tutorial,
    Culled,
    Faces,
    Points,
    Rays,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TechniqueChoice {
    Auto,
    Named(Technique),
}

impl TechniqueChoice {
    pub const ALL: [Self; 6] = [
        Self::Named(Technique::Tutorial),
        Self::Named(Technique::Culled),
        Self::Named(Technique::Faces),
        Self::Named(Technique::Points),
        Self::Named(Technique::Rays),
        Self::Auto,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Named(technique) => technique.name(),
        }
    }

    pub fn summary(self) -> &'static str {
        let Self::Named(technique) = self else {
            return "The one that suits this camera, size and driver";
        };
        match technique {
            Technique::Tutorial => "The original's GL work: whole cubes, all uploaded every frame",
            Technique::Culled => {
                "Whole cubes, but only those in view, nearest first, uploaded once"
            }
            Technique::Faces => "Only the three faces that show, farthest first, no depth buffer",
            Technique::Points => "One point for each cube, and a ray cast for each of its pixels",
            Technique::Rays => "One box for each tile of cubes, and a ray cast through its cells",
        }
    }

    pub fn next(self) -> Self {
        let mut later = Self::ALL.into_iter().skip_while(|&choice| choice != self).skip(1);
        later.next().unwrap_or(Self::ALL[0])
    }
}

impl Technique {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tutorial => "tutorial",
            Self::Culled => "culled",
            Self::Faces => "faces",
            Self::Points => "points",
            Self::Rays => "rays",
        }
    }

    pub fn draws_whole_cubes(self) -> bool {
        matches!(self, Self::Tutorial | Self::Culled)
    }

    /// The name of its files in `shaders/wave/`.
    pub fn shaders(self) -> &'static str {
        if self.draws_whole_cubes() { "cubes" } else { self.name() }
    }

    pub fn order(self, is_software: bool) -> Order {
        match self {
            Self::Tutorial | Self::Culled => Order::NearestFirst,
            // On a CPU, the ray tests that a depth buffer spares cost more than the buffer does.
            Self::Points if is_software => Order::NearestFirst,
            Self::Faces | Self::Points | Self::Rays => Order::FarthestFirst,
        }
    }

    /// How many cubes a side one record places. Every instance has a cost of its own, which a
    /// tile shares out. `reach` is how far a cube can rise or sink.
    pub fn tile_side(self, grid: u32, camera: &Camera, reach: f64) -> u32 {
        match self {
            _ if grid <= TUTORIAL_GRID => 1,
            Self::Tutorial | Self::Culled => 1,
            Self::Faces => 4,
            Self::Points => 8,
            Self::Rays => {
                // A ray is cast anew in each tile that it meets, so a tile is many times as wide
                // as a ray's run through the wave.
                ((16.0 * camera.cells_crossed(reach)) as u32).max(256).min(grid).next_power_of_two()
            }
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
    camera.cube_outline() + 0.125
}
