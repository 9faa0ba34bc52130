//! Finds the main part of a model whose bounds a few far objects have blown up.

use glam::{Affine3A, Vec3};
use instanced_cubes::{Mesh, mesh::Model};

/// A part that is this many times smaller than the model leaves the frame nearly blank.
const BLANK_RATIO: f32 = 10.0;
/// A stray is this many times as far from the main part's middle as anything in that part.
const GAP_RATIO: f32 = 4.0;
/// The main part has at least this share of the surface. It may be one of two or three alike.
const MAIN_SHARE: f32 = 0.3;
/// Triangles are taken in runs, so that a large model has about this many to sort.
const MAX_RUNS: usize = 1 << 16;

/// A run of triangles.
#[derive(Clone, Copy)]
struct Run {
    bounds: [Vec3; 2],
    area: f32,
}

/// The box around the main part, if a view of the whole model would show next to nothing.
pub fn main_bounds(model: &Model) -> Option<[Vec3; 2]> {
    let mut runs = placed_runs(model);
    let [min, max] = model.bounds();
    let (size, total_area) = (max - min, runs.iter().map(|run| run.area).sum::<f32>());

    // The median by area lies on a surface, where the mean would lie in the gap.
    let axis = size.max_position();
    runs.sort_by(|a, b| a.centre()[axis].total_cmp(&b.centre()[axis]));
    let mut area = 0.0;
    let median = runs.iter().find(|run| {
        area += run.area;
        2.0 * area > total_area
    });
    let middle = median?.centre();

    let reach =
        |run: &Run| (run.bounds[0] - middle).abs().max((run.bounds[1] - middle).abs()).length();
    runs.sort_by(|a, b| reach(a).total_cmp(&reach(b)));
    let (mut inner, mut main) = (Run::EMPTY, None);
    for pair in runs.windows(2) {
        inner = inner.union(pair[0]);
        if BLANK_RATIO * inner.bounds[0].distance(inner.bounds[1]) > size.length() {
            break;
        }
        if inner.area >= MAIN_SHARE * total_area && reach(&pair[1]) > GAP_RATIO * reach(&pair[0]) {
            main = Some(inner.bounds);
        }
    }
    main
}

fn placed_runs(model: &Model) -> Vec<Run> {
    let length = model.triangle_count().div_ceil(MAX_RUNS).max(1);
    let of_parts: Vec<_> = model.parts.iter().map(|part| runs_of(&part.mesh, length)).collect();
    // Of very many placements a sample will do, with the whole for the strays that it misses.
    let sample = model.placements.iter().step_by(model.placements.len().div_ceil(MAX_RUNS));
    let placed = sample.flat_map(|placement| {
        of_parts[placement.part as usize].iter().map(|run| run.transformed(placement.transform))
    });
    placed.chain([Run { bounds: model.bounds(), area: 0.0 }]).collect()
}

fn runs_of(mesh: &Mesh, length: usize) -> Vec<Run> {
    let of_triangle = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize].position);
        Run {
            bounds: [a.min(b).min(c), a.max(b).max(c)],
            area: (b - a).cross(c - a).length() / 2.0,
        }
    };
    let runs = mesh.triangles().chunks(length);
    runs.map(|run| run.iter().map(of_triangle).fold(Run::EMPTY, Run::union)).collect()
}

impl Run {
    const EMPTY: Self = Self { bounds: [Vec3::MAX, Vec3::MIN], area: 0.0 };

    fn centre(&self) -> Vec3 {
        self.bounds[0].midpoint(self.bounds[1])
    }

    fn union(self, other: Self) -> Self {
        let bounds = [self.bounds[0].min(other.bounds[0]), self.bounds[1].max(other.bounds[1])];
        Self { bounds, area: self.area + other.area }
    }

    /// The area is exact under a uniform scale, and near enough under others.
    fn transformed(self, transform: Affine3A) -> Self {
        let (matrix, centre) = (transform.matrix3, transform.transform_point3(self.centre()));
        let half_size = matrix.abs() * (self.bounds[1] - self.centre());
        let area = self.area * matrix.x_axis.length() * matrix.z_axis.length();
        Self { bounds: [centre - half_size, centre + half_size], area }
    }
}
