//! View culling: which cells of the grid a camera can see, in the order in which they are drawn.

use super::{
    camera::Camera,
    grid::{PITCH, last_cell},
};
use glam::{DVec2, DVec3, Vec3Swizzles, Vec4};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The depth test then spares the shading of whatever is hidden.
    NearestFirst,
    /// The painter's algorithm: nearer cubes cover farther ones, with no depth buffer.
    FarthestFirst,
}

impl Order {
    /// On x and z, the sign of the step from one cell to the next.
    pub fn step_signs(self, camera: &Camera) -> DVec2 {
        camera.away().xz() * if self == Self::NearestFirst { 1.0 } else { -1.0 }
    }
}

/// A set of square tiles on the grid, as one run of columns in each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Tiles {
    /// The cell that the first tile starts from.
    corner: DVec2,
    /// From one tile to the next, in cells.
    stride: DVec2,
    rows: Vec<Range<u32>>,
}

impl Tiles {
    /// Every cube, in the original's order.
    pub fn all_cubes(grid: u32) -> Self {
        let corner = DVec2::splat(-last_cell(grid));
        Self { corner, stride: DVec2::ONE, rows: vec![0..grid; grid as usize] }
    }

    /// The tiles of `side` cubes a side that may show. `reach` bounds the wave's height.
    ///
    /// The view is convex, so what it takes from a row is one run. Solving for the run's ends
    /// costs the same however many cubes are off screen.
    pub fn in_view(grid: u32, side: u32, camera: &Camera, reach: f64, order: Order) -> Self {
        let step_signs = order.step_signs(camera);
        let (corner, stride) = (-step_signs * last_cell(grid), step_signs * f64::from(side));
        let first_centre = (corner + step_signs * f64::from(side - 1) / 2.0) * PITCH;
        // A tile may reach a whole half pitch past its outer centres: the surplus covers rounding.
        let across = f64::from(side) * PITCH / 2.0;
        let half_size = DVec3::new(across, reach + PITCH / 2.0, across);
        let count = grid.div_ceil(side);

        let columns_of = |row: u32| {
            let row_start = first_centre + DVec2::Y * f64::from(row) * stride * PITCH;
            let (mut first, mut last) = (0.0, f64::from(count - 1));
            for (index, axis) in [camera.right, camera.up].into_iter().enumerate() {
                let (centre, extent) = (camera.centre[index], camera.cull_extent[index]);
                let limit = extent + axis.abs().dot(half_size);
                let (start, step) = (axis.xz().dot(row_start) - centre, axis.x * stride.x * PITCH);
                // With no step these are infinite, and keep all of the row or none of it.
                let (one_end, other_end) = ((-limit - start) / step, (limit - start) / step);
                first = one_end.min(other_end).ceil().max(first);
                last = one_end.max(other_end).floor().min(last);
            }
            if first <= last { first as u32..last as u32 + 1 } else { 0..0 }
        };
        Self { corner, stride, rows: (0..count).map(columns_of).collect() }
    }

    pub fn count(&self) -> usize {
        self.rows.iter().map(ExactSizeIterator::len).sum()
    }

    /// Row by row, each tile's record: where its first cube stands, as (x, y, z, unused).
    pub fn records(&self) -> impl Iterator<Item = impl Iterator<Item = Vec4>> {
        let (corner, stride) = (self.corner.as_vec2(), self.stride.as_vec2());
        self.rows.iter().zip(0u32..).map(move |(columns, row)| {
            let z = (corner.y + row as f32 * stride.y) * PITCH as f32;
            columns.clone().map(move |column| {
                Vec4::new((corner.x + column as f32 * stride.x) * PITCH as f32, 0.0, z, 0.0)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenes::wave::field::view::View;
    use glam::UVec2;

    fn camera(grid: u32, zoom: f64) -> Camera {
        Camera::new(&View { grid, zoom, ..View::TUTORIAL }, UVec2::new(1280, 800), 1)
    }

    #[test]
    fn the_tutorials_records_are_in_its_order() {
        let records: Vec<_> = Tiles::all_cubes(25).records().flatten().collect();
        assert_eq!(records.len(), 625);
        assert_eq!(records[3 * 25 + 14], Vec4::new(2.0 * 1.12, 0.0, -9.0 * 1.12, 0.0));
    }

    #[test]
    fn the_same_view_keeps_the_same_cubes_of_any_grid() {
        let count = |grid, zoom| {
            Tiles::in_view(grid, 1, &camera(grid, zoom), 1.8, Order::NearestFirst).count()
        };
        assert_eq!(count(25, 1.0), 625);
        assert_eq!(count(4096, 40.0), count(512, 5.0));
        assert!(count(4096, 40.0) < 256 * 256);
    }
}
