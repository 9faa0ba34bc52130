//! The list of scenes.

use super::{
    groups::{self, Groups},
    models::{self, Models},
    scene::Scene,
    squares::{self, Squares},
    wave::{self, Wave},
};
use anyhow::Result;
use instanced_cubes::Gpu;
use std::path::PathBuf;

/// Which scene, and all that it is built from.
#[derive(Clone, Debug)]
pub enum SceneSettings {
    Wave(wave::Settings),
    Groups { particles: u32 },
    Models(models::Settings),
    Squares { texture: Option<PathBuf> },
}

impl SceneSettings {
    pub fn build(&self, gpu: &Gpu) -> Result<Box<dyn Scene>> {
        Ok(match self {
            Self::Wave(settings) => Box::new(Wave::new(gpu, *settings)?),
            Self::Groups { particles } => Box::new(Groups::new(gpu, *particles)?),
            Self::Models(settings) => Box::new(Models::new(gpu, settings)?),
            Self::Squares { texture } => Box::new(Squares::new(gpu, texture.as_deref())?),
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Wave(_) => "wave",
            Self::Groups { .. } => "groups",
            Self::Models(_) => "models",
            Self::Squares { .. } => "squares",
        }
    }

    /// What the scene is made of, and how many.
    pub fn objects(&self) -> (&'static str, u64) {
        match self {
            Self::Wave(settings) => ("cubes", settings.cube_count()),
            Self::Groups { .. } => ("entities", groups::ENTITY_COUNT),
            Self::Models(settings) => ("models", settings.count.into()),
            Self::Squares { .. } => ("squares", squares::COUNT.into()),
        }
    }
}
