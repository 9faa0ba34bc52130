//! Everything about a frame that stays the same until the camera or the settings change.

use super::auto::{Driver, ViewMetrics};
use crate::scenes::wave::{
    field::{Camera, Order, Tiles},
    settings::Settings,
    techniques::Technique,
};
use glam::UVec2;
use instanced_cubes::gl::Rect;

/// What a [`Plan`] follows from.
#[derive(Clone, Copy, PartialEq)]
pub struct PlanInputs {
    pub settings: Settings,
    pub frame: UVec2,
    /// The part of it that the framebuffer holds.
    pub tile: Rect,
    /// The samples along each side of a pixel.
    pub scale: u32,
    /// The wave's greatest height, in amplitudes.
    pub wave_reach: f64,
    pub driver: Driver,
}

impl PlanInputs {
    /// How far a cube can rise or sink.
    pub fn reach(&self) -> f64 {
        self.wave_reach * self.settings.amplitude.abs()
    }
}

pub struct Plan {
    pub inputs: PlanInputs,
    pub camera: Camera,
    pub technique: Technique,
    pub order: Order,
    pub tile_side: u32,
    /// The rays start from each column's horizon.
    pub has_horizon: bool,
    /// What the instanced path draws.
    pub tiles: Tiles,
    /// What the individual path draws.
    pub cubes: Tiles,
}

impl Plan {
    pub fn new(inputs: PlanInputs) -> Self {
        let PlanInputs { settings, frame, tile, scale, driver, .. } = inputs;
        let (grid, reach) = (settings.view.grid, inputs.reach());
        let camera = settings.camera(frame, scale);
        let metrics = ViewMetrics { camera: &camera, grid, reach, driver };
        let technique = metrics.choose(settings.technique);
        let has_horizon = technique == Technique::Rays && metrics.needs_horizon();
        // The whole view chooses the technique, so that its tiles match.
        let camera = camera.cropped(Rect { origin: tile.origin * scale, size: tile.size * scale });
        let order = technique.order(driver.is_software);
        let to_draw = |side| match technique {
            Technique::Tutorial => Tiles::all_cubes(grid),
            _ => Tiles::in_view(grid, side, &camera, reach, order),
        };
        let tile_side = technique.tile_side(grid, &camera, reach);
        let (tiles, cubes) = (to_draw(tile_side), to_draw(1));
        Self { inputs, technique, order, tile_side, has_horizon, tiles, cubes, camera }
    }

    /// The macros that its shaders are compiled with.
    pub fn defines(&self) -> Vec<&'static str> {
        let quick_trig = self.inputs.driver.is_software && !self.technique.draws_whole_cubes();
        let all = [("QUICK_TRIG", quick_trig), ("HORIZON", self.has_horizon)];
        all.into_iter().filter_map(|(name, is_on)| is_on.then_some(name)).collect()
    }
}
