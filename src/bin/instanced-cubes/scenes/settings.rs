//! The list of scenes.

use super::{
    copies::CopiesSettings,
    crowd::Crowd,
    entity_scene::Light,
    field::Field,
    groups::{self, Groups},
    models::Models,
    outdoors::HORIZON,
    palette::BACKGROUND,
    scene::Scene,
    squares::{self, Squares},
    viewer::{Turntable, Viewer},
    wave::{self, Wave},
};
use anyhow::Result;
use instanced_cubes::Gpu;
use std::path::PathBuf;

/// Which scene, and all that it is built from.
#[derive(Clone, Debug)]
pub enum SceneSettings {
    Wave(wave::Settings),
    Groups { particles: u32, light: Light },
    Models(CopiesSettings),
    Field(CopiesSettings),
    Crowd(CopiesSettings),
    Viewer(CopiesSettings, Turntable),
    Squares { texture: Option<PathBuf>, light: Light },
}

impl SceneSettings {
    pub fn build(&self, gpu: &Gpu) -> Result<Box<dyn Scene>> {
        Ok(match self {
            Self::Wave(settings) => Box::new(Wave::new(gpu, *settings)?),
            Self::Groups { particles, light } => Box::new(Groups::new(gpu, *particles, *light)?),
            Self::Models(settings) => Box::new(Models::scene(gpu, settings)?),
            Self::Field(settings) => Box::new(Field::scene(gpu, settings)?),
            Self::Crowd(settings) => Box::new(Crowd::scene(gpu, settings)?),
            Self::Viewer(settings, turntable) => {
                Box::new(Viewer::scene(gpu, settings, *turntable)?)
            }
            Self::Squares { texture, light } => {
                Box::new(Squares::new(gpu, texture.as_deref(), *light)?)
            }
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Wave(_) => "wave",
            Self::Groups { .. } => "groups",
            Self::Models(_) => "models",
            Self::Field(_) => "field",
            Self::Crowd(_) => "crowd",
            Self::Viewer(..) => "view",
            Self::Squares { .. } => "squares",
        }
    }

    /// Whether it may show thin layers from far away, which 24 bits of depth cannot keep apart.
    pub fn wants_reversed_depth(&self) -> bool {
        self.copies().is_some()
    }

    /// The settings of a scene that shows a model, or copies of one.
    pub fn copies(&self) -> Option<&CopiesSettings> {
        match self {
            Self::Models(settings)
            | Self::Field(settings)
            | Self::Crowd(settings)
            | Self::Viewer(settings, _) => Some(settings),
            _ => None,
        }
    }

    /// The colour that such a scene clears the frame to.
    pub fn background(&self) -> Option<[u8; 3]> {
        let usual =
            if matches!(self, Self::Field(_) | Self::Crowd(_)) { HORIZON } else { BACKGROUND };
        self.copies().map(|copies| copies.background.unwrap_or(usual))
    }

    /// The same scene, with those settings changed if it has them.
    pub fn with_copies(&self, change: impl FnOnce(&mut CopiesSettings)) -> Self {
        let mut changed = self.clone();
        if let Self::Models(settings)
        | Self::Field(settings)
        | Self::Crowd(settings)
        | Self::Viewer(settings, _) = &mut changed
        {
            change(settings);
        }
        changed
    }

    /// What the scene is made of, and how many.
    pub fn objects(&self) -> (&'static str, u64) {
        match self {
            Self::Wave(settings) => ("cubes", settings.cube_count()),
            Self::Groups { .. } => ("entities", groups::ENTITY_COUNT),
            Self::Models(settings)
            | Self::Field(settings)
            | Self::Crowd(settings)
            | Self::Viewer(settings, _) => ("models", settings.count.into()),
            Self::Squares { .. } => ("squares", squares::COUNT.into()),
        }
    }
}
