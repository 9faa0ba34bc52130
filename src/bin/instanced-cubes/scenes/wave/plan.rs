//! Everything about a frame that stays the same until the camera or the settings change.

use super::{
    Settings,
    camera::Camera,
    choice::Situation,
    grid::{Order, Tiles},
    technique::Rung,
};
use glam::UVec2;
use instanced_cubes::gl::Capabilities;

/// What a [`Plan`] follows from.
#[derive(Clone, Copy, PartialEq)]
pub struct Brief {
    pub settings: Settings,
    pub frame: UVec2,
    /// The wave's greatest height, in amplitudes.
    pub wave_reach: f64,
}

pub struct Plan {
    pub brief: Brief,
    pub camera: Camera,
    pub rung: Rung,
    pub order: Order,
    pub tile_side: u32,
    pub defines: Vec<&'static str>,
    /// What the instanced path draws.
    pub tiles: Tiles,
    /// What the individual path draws.
    pub cubes: Tiles,
}

impl Plan {
    pub fn new(brief: Brief, driver: &Capabilities) -> Self {
        let Settings { view, amplitude, technique } = brief.settings;
        let camera = Camera::new(&view, brief.frame);
        let reach = brief.wave_reach * amplitude.abs();
        let situation = Situation { camera: &camera, grid: view.grid, reach, driver };
        let rung = situation.choose(technique);
        let order = rung.order(driver);
        let to_draw = |side| match rung {
            Rung::Tutorial => Tiles::all_cubes(view.grid),
            _ => Tiles::in_view(view.grid, side, &camera, reach, order),
        };
        let (tile_side, defines) = (rung.tile_side(view.grid), situation.defines(rung));
        Self {
            brief,
            rung,
            order,
            tile_side,
            defines,
            tiles: to_draw(tile_side),
            cubes: to_draw(1),
            camera,
        }
    }
}
