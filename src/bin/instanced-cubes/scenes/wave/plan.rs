//! Everything about a frame that stays the same until the camera or the settings change.

use super::{Settings, camera::Camera, choice, grid::Tiles, technique::Rung};
use glam::UVec2;
use instanced_cubes::gl::Capabilities;

/// What a [`Plan`] follows from.
#[derive(Clone, Copy, PartialEq)]
pub struct Brief {
    pub settings: Settings,
    pub frame: UVec2,
    /// How far a cube can rise or sink.
    pub reach: f64,
}

pub struct Plan {
    pub brief: Brief,
    pub camera: Camera,
    pub rung: Rung,
    pub tile_side: u32,
    /// What the instanced path draws.
    pub tiles: Tiles,
    /// What the individual path draws.
    pub cubes: Tiles,
    pub cube_count: u64,
}

impl Plan {
    pub fn new(brief: Brief, capabilities: &Capabilities) -> Self {
        let Settings { view, technique, .. } = brief.settings;
        let camera = Camera::new(&view, brief.frame);
        let in_view = |side| match technique.rung() {
            Some(Rung::Tutorial) => Tiles::all_cubes(view.grid),
            _ => Tiles::in_view(view.grid, side, &camera, brief.reach),
        };
        let cubes = in_view(1);
        let cube_count = cubes.count() as u64;
        let situation = choice::Situation {
            camera: &camera,
            grid: view.grid,
            reach: brief.reach,
            cubes: cube_count as f64,
            capabilities,
        };
        let rung = situation.choose(technique);
        let tile_side = rung.tile_side(view.grid);
        let tiles = in_view(tile_side);
        Self { brief, camera, rung, tile_side, tiles, cubes, cube_count }
    }
}
