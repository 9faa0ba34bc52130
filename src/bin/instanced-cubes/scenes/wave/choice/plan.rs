//! Everything about a frame that stays the same until the camera or the settings change.

use super::auto::{Driver, ViewMetrics};
use crate::scenes::wave::{
    field::{Camera, Order, Tiles},
    settings::Settings,
    techniques::Technique,
};
use glam::UVec2;

/// What a [`Plan`] follows from.
#[derive(Clone, Copy, PartialEq)]
pub struct PlanInputs {
    pub settings: Settings,
    pub frame: UVec2,
    /// The framebuffer's size, in frames.
    pub scale: u32,
    /// The wave's greatest height, in amplitudes.
    pub wave_reach: f64,
    pub driver: Driver,
}

pub struct Plan {
    pub inputs: PlanInputs,
    pub camera: Camera,
    pub technique: Technique,
    pub order: Order,
    pub tile_side: u32,
    /// What the instanced path draws.
    pub tiles: Tiles,
    /// What the individual path draws.
    pub cubes: Tiles,
}

impl Plan {
    pub fn new(inputs: PlanInputs) -> Self {
        let PlanInputs { settings, frame, scale, wave_reach, driver } = inputs;
        let (grid, reach) = (settings.view.grid, wave_reach * settings.amplitude.abs());
        let camera = settings.camera(frame, scale);
        let technique =
            ViewMetrics { camera: &camera, grid, reach, driver }.choose(settings.technique);
        let order = technique.order(driver.is_software);
        let to_draw = |side| match technique {
            Technique::Tutorial => Tiles::all_cubes(grid),
            _ => Tiles::in_view(grid, side, &camera, reach, order),
        };
        let tile_side = technique.tile_side(grid, &camera, reach);
        let (tiles, cubes) = (to_draw(tile_side), to_draw(1));
        Self { inputs, technique, order, tile_side, tiles, cubes, camera }
    }
}
