//! What the scenes that show many copies of a model have in common.

use super::entity_scene::Detail;
use crate::{output::console, text::grouped};
use anyhow::{Result, ensure};
use instanced_cubes::{Entity, World, mesh::Model};
use std::path::{Path, PathBuf};

pub const MAX_ENTITIES: u32 = 4_000_000;

#[derive(Clone, Debug)]
pub struct CopiesSettings {
    /// Without one, the scene generates its shapes.
    pub file: Option<PathBuf>,
    pub count: u32,
    /// A generated shape may be as fine as suits this many copies.
    pub shaped_for: u32,
    pub detail: Detail,
}

/// One model, ready to be copied.
#[derive(Default)]
pub struct Template {
    /// One for each material.
    pub parts: Vec<Entity>,
    /// How far below its middle it reaches.
    pub depth: f32,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Template {
    /// Centres the model, and fits it to a sphere of radius 1. Fails if `count` copies are too many.
    pub fn load(world: &mut World, path: &Path, count: u32) -> Result<Self> {
        const STEPS: u64 = 100;
        let model = Model::load_fitted(path)?;
        let most = MAX_ENTITIES as usize / model.parts.len();
        ensure!(
            count as usize <= most,
            "the model has {} materials, so --count can be at most {most}: the limit is {} entities",
            model.parts.len(),
            grouped(MAX_ENTITIES.into())
        );
        let progress = console::progress(Some(STEPS)).with_message("making levels of detail");
        progress.tick();
        let levels = model.levels(|done| progress.set_position((done * STEPS as f32) as u64));
        let parts = world.add_model_with_levels(&model, &levels)?;
        let depth = model.parts.iter().map(|part| -part.mesh.bounds()[0].y).fold(0.0, f32::max);
        Ok(Self { parts, depth, files: model.files, warnings: model.warnings })
    }

    pub fn part_name(&self, entity: &Entity) -> Option<String> {
        let index = self.parts.iter().position(|part| part.mesh == entity.mesh)?;
        Some(format!("part {} of {}", index + 1, self.parts.len()))
    }
}
