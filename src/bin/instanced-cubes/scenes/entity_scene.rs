//! What the scenes that are built on the library have in common.

use super::{
    input::{Input, Key},
    scene::{DrawRequest, Drawn, Mode},
};
use crate::text::{counted, table};
use anyhow::Result;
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

pub struct EntityScene {
    gpu: Gpu,
    background: [u8; 3],
    detail: Detail,
    levels_are_off: bool,
    pub world: World,
}

impl EntityScene {
    pub fn new(gpu: &Gpu, background: [u8; 3], detail: Detail) -> Self {
        Self { gpu: gpu.clone(), background, detail, levels_are_off: false, world: World::new(gpu) }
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
        self.world.settings.grouping = request.mode == Mode::Instanced;
        self.world.settings.culling = self.detail.culling;
        self.world.settings.lod_error = self.lod_error() * request.scale as f32;
        self.world.time = request.time;
        self.gpu.clear(self.background);
        self.world.draw(frame, camera, (request.size * request.scale).into())?;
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
