//! Which casters can shade something that is in view.
//!
//! A window is a box, and holds about twice the casters that matter. Leaving out the rest changes
//! no pixel, but the map then serves one frame only. So this is for maps that go stale anyway, and
//! pays on a software renderer, in the forest and in the `shadows` benchmark's rows with an edit.

use super::{
    extent::{Extent, scale_of},
    receivers::{Summary, SunSpace},
};
use glam::{UVec4, Vec3A, Vec4, Vec4Swizzles};
use std::ops::RangeInclusive;

const CELL_TEXELS: f32 = 32.0;
/// A grid wraps around after this many cells, which only makes it keep more casters.
const SIDE: u32 = 64;

/// Across the sun's view, with the depth of the farthest receiver in each cell.
#[derive(Clone)]
struct Grid {
    cells_per_unit: f32,
    depths: [f32; (SIDE * SIDE) as usize],
}

impl Grid {
    /// Calls `visit` with each cell that `extent` touches, perhaps more than once.
    #[inline(always)]
    fn for_each_cell(cells_per_unit: f32, extent: Extent, mut visit: impl FnMut(usize)) {
        /// Adding this leaves a number's nearest integer in its lowest bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        let corners = Vec4::from((extent.min.xy(), extent.max.xy())) * cells_per_unit;
        let [left, bottom, right, top] = bytemuck::cast::<_, UVec4>(corners + ROUNDER).to_array();
        let (width, height) = (right.wrapping_sub(left), top.wrapping_sub(bottom));
        let mut visit = |x: u32, y: u32| visit((y % SIDE * SIDE + x % SIDE) as usize);
        // Nearly all are this small, and then take no branch that is hard to predict.
        if width | height <= 1 {
            visit(left, bottom);
            visit(right, bottom);
            visit(left, top);
            return visit(right, top);
        }
        for y in 0..=height.min(SIDE) {
            (0..=width.min(SIDE)).for_each(|x| visit(left.wrapping_add(x), bottom.wrapping_add(y)));
        }
    }
}

#[derive(Clone)]
pub struct ReceiverMask {
    space: SunSpace,
    /// That of the first grid. Nearer levels share its cascade, and those past the last are left out.
    first_level: usize,
    grids: Vec<Grid>,
}

impl ReceiverMask {
    pub fn new(space: SunSpace, levels: RangeInclusive<usize>) -> Self {
        let grid = |level| Grid {
            cells_per_unit: (CELL_TEXELS * space.texel * scale_of(level)).recip(),
            depths: [f32::MIN; (SIDE * SIDE) as usize],
        };
        Self { space, first_level: *levels.start(), grids: levels.map(grid).collect() }
    }

    /// Returns a test for spheres, whose centres are taken from the view's origin.
    pub fn may_be_shaded_by(&self, level: usize) -> Option<impl Fn(Vec3A, f32) -> bool> {
        let (grid, to_sun) = (self.grids.get(level - self.first_level)?, self.space.from_view);
        Some(move |centre: Vec3A, radius| {
            let extent = Extent::around(to_sun * centre.extend(1.0), Vec4::splat(radius));
            let mut is_behind = false;
            Grid::for_each_cell(grid.cells_per_unit, extent, |cell| {
                is_behind |= grid.depths[cell] > extent.min.z
            });
            is_behind
        })
    }
}

impl Summary for ReceiverMask {
    const IS_DETAILED: bool = true;

    #[inline(always)]
    fn add_at(&mut self, level: usize, extent: Extent) {
        if let Some(grid) = self.grids.get_mut(level.saturating_sub(self.first_level)) {
            Grid::for_each_cell(grid.cells_per_unit, extent, |cell| {
                let depth = &mut grid.depths[cell];
                *depth = if *depth > extent.max.z { *depth } else { extent.max.z };
            });
        }
    }

    fn merge(&mut self, other: Self) {
        for (own, other) in self.grids.iter_mut().zip(&other.grids) {
            own.depths.iter_mut().zip(&other.depths).for_each(|(own, &it)| *own = own.max(it));
        }
    }
}
