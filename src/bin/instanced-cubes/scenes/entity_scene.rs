//! What the scenes that are built on the library have in common.

use super::scene::{DrawRequest, Drawn, Mode};
use crate::text::{counted, table};
use anyhow::Result;
use instanced_cubes::{Camera, Gpu, World, gl::query::Frame};
use std::collections::BTreeMap;

pub struct EntityScene {
    gpu: Gpu,
    background: [u8; 3],
    pub world: World,
}

impl EntityScene {
    pub fn new(gpu: &Gpu, background: [u8; 3]) -> Self {
        Self { gpu: gpu.clone(), background, world: World::new(gpu) }
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        request: &DrawRequest,
        camera: &Camera,
    ) -> Result<Option<Drawn>> {
        self.world.settings.grouping = request.mode == Mode::Instanced;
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
