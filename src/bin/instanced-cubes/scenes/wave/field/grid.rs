/// The distance between neighbouring cubes. `shaders/wave/grid.glsl` has the same two figures.
pub const PITCH: f64 = 1.12;
pub const HALF_SIDE: f64 = 0.46;

/// The tutorial's grid. Up to this size, every technique keeps one record for each cube.
pub const TUTORIAL_GRID: u32 = 25;
pub const MAX_GRID: u32 = 4096;

/// The outermost cell, counted in pitches from the middle.
pub fn last_cell(grid: u32) -> f64 {
    f64::from(grid - 1) / 2.0
}
