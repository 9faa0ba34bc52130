//! What the scenes that are built on the library have in common.

use super::{
    input::{Input, Key},
    scene::{DrawRequest, Drawn, Mode},
};
use crate::text::{counted, table};
use anyhow::Result;
use glam::Vec3;
use instanced_cubes::{Camera, Gpu, World, entities, gl::query::Frame};
use std::collections::BTreeMap;

/// How much work the library may leave out.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub culling: bool,
    /// In pixels. 0 is full detail.
    pub lod_error: f32,
}

impl Default for Detail {
    fn default() -> Self {
        Self { culling: true, lod_error: entities::Settings::default().lod_error }
    }
}

/// What the user asked of the light, in place of the scene's own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Light {
    pub shadows: Option<bool>,
    pub toward_sun: Option<Vec3>,
    pub fog_distance: Option<f32>,
}

pub struct EntityScene {
    gpu: Gpu,
    background: [u8; 3],
    detail: Detail,
    light: Light,
    /// Whether it has shadows unless the user says.
    pub has_shadows: bool,
    /// With several samples, its shadow maps have twice the resolution. That suits a close model.
    pub has_fine_shadows: bool,
    levels_are_off: bool,
    pub world: World,
}

impl EntityScene {
    pub fn new(gpu: &Gpu, background: [u8; 3], detail: Detail, light: Light) -> Self {
        Self {
            gpu: gpu.clone(),
            background,
            detail,
            light,
            has_shadows: false,
            has_fine_shadows: false,
            levels_are_off: false,
            world: World::new(gpu),
        }
    }

    pub fn input(&mut self, input: Input) {
        let show_levels = &mut self.world.settings.show_levels;
        match input {
            Input::Press(Key::Levels) => self.levels_are_off ^= true,
            Input::Press(Key::LevelColors) => *show_levels ^= true,
            Input::Press(Key::Reset) => (self.levels_are_off, *show_levels) = (false, false),
            _ => {}
        }
    }

    /// In pixels.
    pub fn lod_error(&self) -> f32 {
        if self.levels_are_off { 0.0 } else { self.detail.lod_error }
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        request: &DrawRequest,
        camera: &Camera,
    ) -> Result<Option<Drawn>> {
        let (lod_error, settings) = (self.lod_error(), &mut self.world.settings);
        let Light { shadows, toward_sun, fog_distance } = self.light;
        settings.grouping = request.mode == Mode::Instanced;
        settings.culling = self.detail.culling;
        // The library sizes shadow texels and level errors by the final pixel. Reporting less
        // supersampling makes both finer, so the error is scaled back up.
        let shadow_scale = if self.has_fine_shadows { request.scale.min(2) } else { 1 };
        settings.lod_error = lod_error * shadow_scale as f32;
        settings.supersampling = (request.scale / shadow_scale).try_into()?;
        settings.shadows = request.allows_shadows && shadows.unwrap_or(self.has_shadows);
        settings.light_direction = toward_sun.map_or(settings.light_direction, |toward| -toward);
        settings.fog_distance = fog_distance.unwrap_or(settings.fog_distance);
        settings.fog_color = self.background;
        self.world.time = request.time;
        match request.is_transparent {
            true => self.gpu.clear_transparent(),
            false => self.gpu.clear(self.background),
        }
        let camera = Camera { projection: request.crop() * camera.projection, ..*camera };
        self.world.draw(frame, &camera, (request.tile.size * request.scale).into())?;
        Ok(Some(Drawn { mode: request.mode, technique: None, objects_per_instance: 1 }))
    }

    /// One line for each kind of entity and reason. `name` says what kind an entity is.
    pub fn explanation(&self, name: impl Fn(&instanced_cubes::Entity) -> String) -> Result<String> {
        let singles = self.world.explain();
        let mut tally = BTreeMap::<_, u64>::new();
        for single in &singles {
            *tally
                .entry((name(&self.world.get(single.entity)?), single.reason.to_string()))
                .or_default() += 1;
        }
        let row = |((name, reason), count)| {
            vec![String::new(), name, counted(count, "draw", "draws"), reason]
        };
        let heading = format!(
            "{} of the last frame carried a single entity",
            counted(singles.len() as u64, "draw", "draws")
        );
        let rows: Vec<_> = tally.into_iter().map(row).collect();
        Ok(format!("{heading}\n{}", table(&rows, 4)).trim_end().into())
    }
}
