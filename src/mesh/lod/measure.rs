//! Compares a mesh's levels with it, view by view, and turns the outcome into their errors.

use super::{
    DEFAULT_PIXEL_ERROR,
    error::{BlockErrors, Limits, Reference, max_radius, spread_direction},
    raster::Piece,
    scene::{BoundedMesh, Context},
};
use crate::mesh::data::Mesh;
use glam::Affine3A;
use std::borrow::Borrow;

/// The limit on drift equals a white outline on black that moves by an eighth of a pixel. The rule
/// would allow near copies much more, but those are few and so cheap to draw well. It is fitted for
/// an overall error of under 0.5 in the meadow benchmark.
const LIMITS: Limits = Limits { mean: 2.2, bias: 2.5, whole_copies: 11.0, drift: 64.0 };
/// The samples in one view of every mesh of a model, which bounds the time that measuring takes.
const SAMPLE_BUDGET: usize = 1 << 19;
const SIDES: std::ops::RangeInclusive<usize> = 32..=512;
/// A level is compared on at least this many samples a side, if the full mesh is.
const MIN_LEVEL_SIDE: usize = 64;
/// With this many samples for each triangle, few triangles fall between them.
pub const SAMPLES_PER_TRIANGLE: usize = 12;

/// How finely a model's levels are spaced, and from how many directions they are measured.
pub struct Effort {
    /// The share of the triangles that each level keeps of the one before.
    #[cfg(feature = "levels")]
    pub keep_ratio: f32,
    pub directions: usize,
}

impl Effort {
    /// A small model is likely to be copied many times, and is quick to work on.
    pub fn for_triangles(triangles: usize) -> Self {
        let is_small = triangles < 50_000;
        Self {
            #[cfg(feature = "levels")]
            keep_ratio: if is_small { 0.75 } else { 0.5 },
            directions: if is_small { 18 } else { 9 },
        }
    }
}

/// One of the `count` views of a mesh.
pub struct View {
    pub number: usize,
    pub count: usize,
    pub side: usize,
}

impl View {
    /// The side for a mesh with so many of the `total` triangles that are measured.
    pub fn side_for(triangles: usize, total: usize) -> usize {
        let needed = (SAMPLES_PER_TRIANGLE * triangles).max(128 * 128);
        let samples = (SAMPLE_BUDGET * triangles / total).min(needed);
        (1 << samples.isqrt().max(1).ilog2()).clamp(*SIDES.start(), *SIDES.end())
    }

    /// Each level comes with the samples a side that it needs, which is a power of two. The result
    /// ends before the first level that would look wrong at every size.
    pub fn compare(
        &self,
        full: &BoundedMesh,
        (surface, neighbours): &Context,
        levels: impl Iterator<Item = (impl Borrow<Mesh>, usize)>,
    ) -> Vec<BlockErrors> {
        let &Self { number, count, side } = self;
        let own = [Piece::new(full.mesh, Affine3A::IDENTITY, *surface)];
        let direction = (spread_direction(number, count), number);
        let reference = Reference::new([&own, neighbours], full.sphere, side, direction);
        levels
            .map(|(mesh, needed_side)| {
                let piece = Piece::new(mesh.borrow(), Affine3A::IDENTITY, *surface);
                reference.compare_mesh(
                    &[piece],
                    side / needed_side.clamp(side.min(MIN_LEVEL_SIDE), side),
                )
            })
            .take_while(|errors| !errors.fails_at_every_size(&LIMITS))
            .collect()
    }
}

/// The greatest radius in pixels at which a level keeps the picture in all of `views`, or 0.
pub fn level_radius(views: &[Vec<BlockErrors>], level: usize) -> f32 {
    let errors: Option<Vec<_>> = views.iter().map(|view| view.get(level)).collect();
    errors.map_or(0.0, |errors| max_radius(&errors, &LIMITS))
}

/// The error of a level of a mesh with this `radius`, if it serves up to a radius of `pixels`.
pub fn level_error(radius: f32, pixels: f32) -> f32 {
    // A pose that overflows has an infinite radius, and `min` replaces the NaN that it gives.
    (DEFAULT_PIXEL_ERROR * radius / pixels).min(f32::INFINITY)
}
