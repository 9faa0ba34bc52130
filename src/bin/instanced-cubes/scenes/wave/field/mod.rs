//! The grid of cubes, the camera, and which cubes the camera can see.

mod camera;
mod grid;
mod tiles;
mod view;

pub use camera::Camera;
pub use grid::{HALF_SIDE, MAX_GRID, PITCH, TUTORIAL_GRID, last_cell};
pub use tiles::{Order, Tiles};
pub use view::View;
